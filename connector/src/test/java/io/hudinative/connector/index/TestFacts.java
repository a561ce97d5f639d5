/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.index;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.hudinative.connector.testing.PlannedScans;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.split.fact.IndexAudit;
import io.hudinative.split.request.Index;
import io.trino.spi.predicate.TupleDomain;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Filters on tables whose rows break what their indexes, buckets or folders promise, in each state of the facts. */
@Tag("slow")
final class TestFacts {
    private static final int SOME_VALUES = 25;

    @TempDir
    private Path root;

    /** Every stored value is asked for, as a fault may concern a single row. */
    @ParameterizedTest
    @CsvSource({
        "v6_cow_repeated_in_one_commit, id, 0",
        "v9_cow_repeated_keys_index, id, 0",
        "v9_cow_repeated_keys_index, _hoodie_record_key, 0",
        "v9_cow_repeated_keys_secondary, name, 0",
        "v8_mor_secondary_late, owner, 0",
        "v9_mor_key_in_two_partitions, id, 0",
        "v9_mor_index_life, id, 0",
        "v9_cow_moved_key_lost, id, 0",
        "v9_cow_index_lost_by_overwrite, code, 0",
        "v6_cow_updated_key_record_index, id, 0",
        "v9_cow_merge_inserts_other_key, code, 0",
        "v9_cow_merged_key_bloom, code, 0",
        "v9_cow_merged_key_record_index, code, 0",
        "v9_mor_merged_key_record_index, code, 0",
        "v9_cow_early_time_keys, id since, 0",
        "v6_mor_updated_key_bucket, id, 4",
        "v9_cow_bucket_count_lowered, id, 8",
        "v6_cow_time_folder_left, at, 0",
    })
    void everyValueIsFoundBeforeAndAfterTheChecks(String table, String columns, int buckets) {
        PlannedScans scans = open(table, buckets, EnumSet.complementOf(EnumSet.of(Index.COLUMN_STATS)));
        Snapshot snapshot = scans.latest();
        List<TupleDomain<ColumnReference>> filters = scans.storedValues(snapshot, columns(snapshot, columns));
        List<String> all = scans.unpruned(snapshot, TupleDomain.all());
        List<List<String>> unchecked = filters.stream()
                .map(filter -> scans.scan(snapshot, filter).rows())
                .toList();
        // Each row has one value, so together the filters give the whole table.
        assertThat(unchecked.stream().flatMap(List::stream).sorted())
                .isNotEmpty()
                .isEqualTo(all);
        scans.runChecks();
        assertThat(filters.stream().map(filter -> scans.scan(snapshot, filter).rows()))
                .isEqualTo(unchecked);
    }

    @ParameterizedTest
    @CsvSource({
        "v9_mor_trips, uuid, RECORD_INDEX",
        "v9_cow_trips, uuid, RECORD_INDEX",
        "v6_mor_trips, _hoodie_record_key, RECORD_INDEX",
        "v8_mor_trips, uuid, RECORD_INDEX",
        "v9_cow_trips, uuid, BLOOM_FILTERS",
    })
    void afterTheChecksALookupHasOneSplitThatChecksNothing(String table, String column, Index index) {
        PlannedScans scans = open(table, 0, EnumSet.of(Index.FILES_INDEX, index));
        Snapshot snapshot = scans.latest();
        List<TupleDomain<ColumnReference>> filters = scans.storedValues(snapshot, columns(snapshot, column));
        assertThat(scans.scan(snapshot, filters.getFirst()).slices()).hasSizeGreaterThan(1);
        scans.runChecks();
        // Where the audit finds lost keys, the next lookups ask for those slices' own filters.
        filters.subList(0, SOME_VALUES).forEach(filter -> scans.scan(snapshot, filter));
        scans.runChecks();
        for (TupleDomain<ColumnReference> filter : filters.subList(0, SOME_VALUES)) {
            PlannedScans.Result result = scans.scan(snapshot, filter);
            assertThat(result.rows()).isEqualTo(scans.unpruned(snapshot, filter));
            assertThat(result.slices())
                    .hasSizeBetween(result.rows().size(), 1)
                    .noneMatch(slice -> slice.keys().orElseThrow().needsCheck());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "v9_cow_secondary_index, owner, 0",
        "v9_mor_partitioned_record_index, id, 0",
        "v6_mor_bucket, uuid, 4",
        "v6_cow_time_folder_left, at, 0",
        "v9_cow_bucket_count_lowered, id, 8",
    })
    void theChecksSpareSlicesEvenIfOthersBreakTheClaim(String table, String column, int buckets) {
        PlannedScans scans =
                open(table, buckets, EnumSet.complementOf(EnumSet.of(Index.COLUMN_STATS, Index.BLOOM_FILTERS)));
        Snapshot snapshot = scans.latest();
        TupleDomain<ColumnReference> filter =
                scans.storedValues(snapshot, columns(snapshot, column)).getFirst();
        PlannedScans.Result before = scans.scan(snapshot, filter);
        scans.runChecks();
        PlannedScans.Result after = scans.scan(snapshot, filter);
        assertThat(after.rows()).isEqualTo(before.rows());
        assertThat(after.slices()).hasSizeLessThan(before.slices().size());
    }

    @Test
    void anAuditWhoseIndexFilesAreGoneIsForgotten() throws IOException {
        PlannedScans scans = open("v9_mor_trips", 0, EnumSet.of(Index.FILES_INDEX, Index.RECORD_INDEX));
        Snapshot snapshot = scans.latest();
        TupleDomain<ColumnReference> filter =
                scans.storedValues(snapshot, columns(snapshot, "uuid")).getFirst();
        List<String> rows = scans.scan(snapshot, filter).rows();
        scans.runChecks();
        IndexAudit audit = IndexAudit.latest(snapshot).orElseThrow();
        MoreFiles.deleteDirectoryContents(
                root.resolve("v9_mor_trips/.hoodie/metadata/record_index"), RecursiveDeleteOption.ALLOW_INSECURE);
        Snapshot uncached = snapshot.withCache(new SharedCache(0));
        assertThat(audit.ask(uncached, index -> new RecordIndex(index).lookup(List.of("a key"))))
                .isEmpty();
        assertThat(scans.scan(uncached, filter).rows()).isEqualTo(rows);
    }

    private PlannedScans open(String table, int buckets, Set<Index> indexes) {
        return new PlannedScans(
                TestTables.unpack(table, root.resolve(table)),
                Optional.of(new BucketOptions(false, OptionalInt.of(buckets), "", List.of()))
                        .filter(_ -> buckets > 0),
                indexes);
    }

    private static List<ColumnReference> columns(Snapshot snapshot, String names) {
        return Splitter.on(' ')
                .splitToStream(names)
                .map(snapshot.definition()::column)
                .toList();
    }
}
