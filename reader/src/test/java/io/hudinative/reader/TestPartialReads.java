/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.type.IntegerType.INTEGER;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.history.HistoryRange;
import io.hudinative.metadata.history.IncrementalCommits;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.reader.changes.IncrementalReader;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Splits, predicates and keys must save work without losing a row or bringing a dead one back. */
final class TestPartialReads {
    private static final String MANY_PAGES = "v9_mor_many_pages";

    @ParameterizedTest
    @ValueSource(ints = {2, 5, 40})
    void splitsGiveEachRowOnce(int count) {
        TableReader reader = TableReader.of(MANY_PAGES).withMergeCache();
        // The first split, which has the logs' rows, need not be the one that resolves the slice.
        List<List<List<String>>> parts = IntStream.range(0, count)
                .mapToObj(index -> reader.part(count - 1 - index, count))
                .toList();

        SparkAnswer.of(MANY_PAGES)
                .assertSameAs(parts.stream().flatMap(List::stream).toList());
        assertThat(parts.stream().filter(part -> !part.isEmpty()).count()).isGreaterThan(1);
    }

    @Test
    void rowNumbersSurvivePruning() {
        SparkAnswer spark = SparkAnswer.of(MANY_PAGES);
        Domain range = Domain.create(ValueSet.ofRanges(Range.range(INTEGER, 100L, true, 200L, true)), false);
        Predicate<String> inRange = batch -> range.includesNullableValue(Long.valueOf(batch));

        List<List<String>> rows =
                TableReader.of(MANY_PAGES).where(TupleDomain.withColumnDomains(Map.of("batch", range)));

        assertOnlyLiveRows(spark, rows);
        spark.where("batch", inRange).assertSameAs(spark.matching(rows, "batch", inRange));
    }

    @ParameterizedTest
    @CsvSource({
        "v9_mor_many_pages, id, 401",
        "v9_mor_many_pages, id, 9",
        "v6_mor_trips, uuid, 7",
        "v9_mor_event_time, id, 4",
        "v9_mor_partial_merge, id, 4",
        "v9_mor_bucket_log_only, id, 4"
    })
    void findsLiveKeys(String table, String key, int step) {
        SparkAnswer spark = SparkAnswer.of(table);
        List<String> keys = IntStream.range(0, spark.rows().size())
                .filter(row -> row % step == 0)
                .mapToObj(row -> spark.rows().get(row).get(spark.columns().indexOf(key)))
                .toList();

        List<List<String>> rows = TableReader.of(table).withMergeCache().lookUp(keys);

        assertOnlyLiveRows(spark, rows);
        spark.where(key, keys::contains).assertSameAs(spark.matching(rows, key, keys::contains));
    }

    @ParameterizedTest
    @CsvSource({
        "v9_mor_many_pages, id, 401, 1",
        "v9_mor_many_pages, id, 3, 1",
        "v9_mor_many_pages, id, 17, 7",
        "v9_mor_many_pages, label, 1500, 2",
        "v6_mor_trips, uuid, 7, 1",
        "v9_mor_trips_no_positions, uuid, 5, 2"
    })
    void searchesForAFiltersValuesAndThenMapsThem(String table, String column, int step, int parts) {
        SparkAnswer spark = SparkAnswer.of(table);
        List<String> values = IntStream.range(0, spark.rows().size())
                .filter(row -> row % step == 0)
                .mapToObj(row -> spark.rows().get(row).get(spark.columns().indexOf(column)))
                .toList();
        TableReader reader = TableReader.of(table).withMergeCache();
        for (int run = 0; run < 3; run++) {
            List<List<String>> rows = reader.search(column, values, parts);

            assertOnlyLiveRows(spark, rows);
            spark.where(column, values::contains).assertSameAs(spark.matching(rows, column, values::contains));
            assertThat(rows).hasSizeLessThan(spark.rows().size());
        }
        assertThat(reader.count(SliceReader.FILES_SEARCHED)).isPositive();
    }

    @Test
    void incrementalReadKeepsTheSearch() {
        SparkAnswer spark = SparkAnswer.of(MANY_PAGES);
        List<String> ids = List.of("k00007", "k02000");
        TableReader reader = TableReader.of(MANY_PAGES);
        IncrementalCommits everyCommit = new IncrementalCommits(
                reader.snapshot().timeline().writes().stream()
                        .map(TimelineInstant::time)
                        .collect(toImmutableSet()),
                new HistoryRange.ArchivedCommits(Set.of(), InstantTime.BEGINNING, InstantTime.BEGINNING));

        List<List<String>> rows = reader.search(
                "id", ids, 1, (context, request) -> IncrementalReader.open(context, request, everyCommit));

        spark.where("id", ids::contains).assertSameAs(spark.matching(rows, "id", ids::contains));
        assertThat(reader.count(SliceReader.FILES_SEARCHED)).isPositive();
    }

    @Test
    void findsNoDeletedKey() {
        SparkAnswer spark = SparkAnswer.of(MANY_PAGES);
        Set<List<String>> live = Set.copyOf(spark.select(List.of("id")).rows());
        List<String> deleted = IntStream.range(0, live.size())
                .mapToObj("k%05d"::formatted)
                .filter(key -> !live.contains(List.of(key)))
                .toList();
        assertThat(deleted).isNotEmpty();

        assertOnlyLiveRows(spark, TableReader.of(MANY_PAGES).withMergeCache().lookUp(deleted));
    }

    /** A read may return more than was asked for, though not everything. */
    private static void assertOnlyLiveRows(SparkAnswer spark, List<List<String>> rows) {
        assertThat(rows).hasSizeLessThan(spark.rows().size()).allMatch(Set.copyOf(spark.rows())::contains);
    }
}
