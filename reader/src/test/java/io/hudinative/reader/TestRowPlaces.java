/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader;

import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Integer.parseInt;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.airlift.slice.Slices;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.testing.UnpackedTables;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks that the {@link RowPlace} of each merged row leads back to where the row is stored. */
final class TestRowPlaces {
    private static final String KEY = MetaColumns.RECORD_KEY;
    private static final List<String> PLACED =
            List.of(KEY, MetaColumns.SEQUENCE_NUMBER, "LOG_BLOCK", "NUMBER", "BASE_ROW");

    /** Hudi gives each version that it writes its own sequence number, so that tells a row from its other versions. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "v9_mor_many_pages",
                "v8_mor_trips",
                "v6_mor_trips",
                "v9_mor_trips_no_positions",
                "v9_mor_event_time",
                "v9_mor_bucket_log_only",
                "v9_mor_log_compaction"
            })
    void placeHoldsTheVersionThatWon(String table) {
        assertPlacesHold(table, List.of(KEY, MetaColumns.SEQUENCE_NUMBER));
    }

    @ParameterizedTest
    @ValueSource(strings = {"v9_mor_partial_merge", "v6_mor_partial_payload", "v9_mor_non_defaults"})
    void combinedRowHasThePlaceOfARecordOfItsKey(String table) {
        assertPlacesHold(table, List.of(KEY));
    }

    @Test
    void logRecordsHaveABaseRowOnlyWhereLogsHavePositions() {
        assertThat(placed("v9_mor_many_pages").rows())
                .noneMatch(row -> row.getLast().equals("null"));
        assertThat(placed("v9_mor_trips_no_positions").rows())
                .allMatch(row -> row.get(2).equals("null") != row.getLast().equals("null"));
    }

    @ParameterizedTest
    @CsvSource({"v9_mor_many_pages, 401", "v9_mor_many_pages, 7", "v6_mor_trips, 9", "v9_mor_partial_merge, 2"})
    void everyWayToReadARowGivesItTheSamePlace(String table, int step) {
        List<List<String>> all = placed(table).rows();
        List<List<String>> some = IntStream.range(0, all.size())
                .filter(row -> row % step == 0)
                .mapToObj(all::get)
                .toList();
        List<String> keys = Lists.transform(some, List::getFirst);
        Consumer<List<List<String>>> check = rows -> {
            assertThat(Set.copyOf(all).containsAll(rows)).isTrue();
            assertThat(rows).containsAll(some);
        };

        check.accept(placed(table).withMergeBytes(1024).rows());
        check.accept(IntStream.range(0, 3)
                .mapToObj(part -> placed(table).part(part, 3))
                .flatMap(List::stream)
                .toList());
        check.accept(placed(table)
                .where(TupleDomain.withColumnDomains(
                        Map.of(KEY, Domain.multipleValues(VARCHAR, Lists.transform(keys, Slices::utf8Slice))))));
        TableReader lookups = placed(table).withMergeCache();
        TableReader joins = placed(table).withMergeCache();
        // The first run searches the files, the second builds their key maps, and the third only uses those.
        for (int run = 0; run < 3; run++) {
            check.accept(lookups.lookUp(keys));
            check.accept(joins.search(KEY, keys, 2));
        }
    }

    private static TableReader placed(String table) {
        return TableReader.of(table).select(PLACED);
    }

    /** @param compared the first columns of {@link #PLACED}, which the stored record must share with the merged row */
    private static void assertPlacesHold(String table, List<String> compared) {
        TableReader merged = placed(table);
        TableReader stored = merged.select(compared);
        int rowsFromLogs = 0;
        for (FileSlice slice : UnpackedTables.slices(merged.snapshot())) {
            List<List<String>> base = slice.baseOnly().map(stored::rowsOf).orElse(List.of());
            List<List<List<String>>> blocks = stored.logRecordsOf(slice);
            List<List<String>> rows = merged.rowsOf(slice);
            assertThat(rows.stream().map(row -> row.subList(2, 4))).doesNotHaveDuplicates();
            for (List<String> row : rows) {
                boolean inLog = !row.get(2).equals("null");
                List<List<String>> holder = inLog ? blocks.get(parseInt(row.get(2))) : base;
                assertThat(holder.get(parseInt(row.get(3)))).isEqualTo(row.subList(0, compared.size()));
                if (!inLog || !row.getLast().equals("null")) {
                    assertThat(base.get(parseInt(row.getLast())).getFirst()).isEqualTo(row.getFirst());
                }
                rowsFromLogs += inLog ? 1 : 0;
            }
        }
        assertThat(rowsFromLogs).isPositive();
        assertThat(merged.select(List.of("NUMBER")).rows())
                .hasSameSizeAs(SparkAnswer.of(table).rows());
    }
}
