/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.index;

import static io.hudinative.connector.index.IndexedQueries.only;
import static io.hudinative.connector.index.IndexedQueries.traceWith;
import static io.hudinative.connector.index.IndexedQueries.withBuckets;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.split.request.Index;
import io.trino.Session;
import io.trino.testing.MaterializedRow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each index drops slices, and none changes an answer. */
final class TestIndexes {
    private static final String SELECTED = "plan.slicesSelected";

    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "v9_cow_secondary_index | owner = 'acct$7'",
                "v9_cow_secondary_index | owner IN ('acct$3', 'acct$70')",
                "v9_mor_trips | rider = 'rider-3'",
                "v8_mor_trips | rider = 'rider-3'",
                "v9_mor_trips_no_positions | driver IN ('driver-3-v0', 'driver-3-v1')"
            })
    void secondaryIndexNamesTheGroupsOfItsRows(String table, String filter) {
        String sql = "SELECT \"$path\", * FROM %s WHERE %s".formatted(lake.table(table), filter);
        QueryTrace indexed = traceWith(sql, Index.SECONDARY_INDEX, Index.RECORD_INDEX);

        assertThat(indexed.rows()).isNotEmpty();
        assertThat(indexed.count(SELECTED))
                .isEqualTo(groups(indexed))
                .isLessThan(traceWith(sql).count(SELECTED));
    }

    @Test
    void secondaryIndexAgreesWithAScanOnEveryValue() {
        String riders = IntStream.range(0, 23).mapToObj("'rider-%s'"::formatted).collect(joining(", "));
        for (String table : List.of("v9_mor_trips", "v8_mor_trips")) {
            assertThat(traceWith(
                                    "SELECT * FROM %s WHERE rider IN (%s)".formatted(lake.table(table), riders),
                                    Index.SECONDARY_INDEX,
                                    Index.RECORD_INDEX)
                            .rows())
                    .hasSameSizeAs(lake.query("SELECT uuid FROM " + table).getMaterializedRows());
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {"v9_cow_trips | uuid = 'trip-01500'", "v6_cow_archived | id = 7"})
    void bloomFiltersLeaveOneBaseFile(String table, String filter) {
        QueryTrace lookup =
                traceWith("SELECT * FROM %s WHERE %s".formatted(lake.table(table), filter), Index.BLOOM_FILTERS);

        assertThat(lookup.rows()).hasSize(1);
        assertThat(lookup.count(SELECTED)).isEqualTo(1);
        assertThat(lookup.count("plan.slicesDropped.bloom_filters")).isPositive();
    }

    @Test
    void partitionStatisticsSkipPartitionsBeforeTheyAreListed() {
        QueryTrace scan = traceWith(
                "SELECT * FROM %s WHERE epoch < 1700000001".formatted(lake.table("v9_cow_expression_index")),
                Index.PARTITION_STATS);

        assertThat(scan.rows()).hasSizeLessThanOrEqualTo(1);
        assertThat(scan.count("plan.partitionsDropped.partition_stats")).isGreaterThanOrEqualTo(5);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "substring(code, 2, 1) = '2' | 6",
                "substr(code, 2, 1) IN ('9', '7') | 1",
                "month(day) = 4 | 6",
                "month(day) > 8 | 1",
                "length(note) BETWEEN 3 AND 3 | 6",
                "length(note) >= 9 | 1"
            })
    void expressionIndexLeavesTheOneGroupThatMatches(String filter, int rows) {
        QueryTrace scan = traceWith(
                "SELECT * FROM %s WHERE %s".formatted(lake.table("v9_mor_expression_indexes"), filter),
                Index.EXPRESSION_INDEX);

        assertThat(scan.rows()).hasSize(rows);
        assertThat(scan.count(SELECTED)).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "substring(code, 1, 2) = 'x2'",
                "substring(code, 2) = '2'",
                "length(code) = 5",
                "length(note) = 3 OR id = 0"
            })
    void expressionIndexIsNotUsedForAnotherMeaning(String filter) {
        assertThat(traceWith(
                                "SELECT * FROM %s WHERE %s".formatted(lake.table("v9_mor_expression_indexes"), filter),
                                Index.EXPRESSION_INDEX)
                        .count(SELECTED))
                .isEqualTo(4);
    }

    @Test
    void bloomFiltersOfAnExpressionDropOtherGroups() {
        QueryTrace scan = traceWith(
                "SELECT * FROM %s WHERE upper(rider) = 'RIDER-3'".formatted(lake.table("v9_cow_expression_index")),
                Index.EXPRESSION_INDEX);

        assertThat(scan.rows()).isNotEmpty();
        assertThat(scan.count("plan.slicesDropped.expression_index")).isPositive();
    }

    @Test
    void rowsThatAwaitACompactionAreFoundThoughPartitionStatisticsOmitThem() {
        QueryTrace scan = traceWith(
                "SELECT meter FROM %s WHERE alarms = 14".formatted(lake.table("v8_mor_meters_upgraded")),
                Index.values());

        assertThat(scan.rows()).extracting(row -> row.getField(0)).containsExactly(-12999979L);
    }

    @Test
    void likePrefixPrunesByStatistics() {
        QueryTrace scan = traceWith(
                "SELECT \"$path\", fare FROM %s WHERE uuid LIKE 'trip-0299%%'".formatted(lake.table("v9_cow_trips")),
                Index.COLUMN_STATS);

        assertThat(scan.rows()).isNotEmpty();
        assertThat(scan.count("plan.slicesDropped.column_stats")).isGreaterThanOrEqualTo(12);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "v6_mor_bucket | uuid | hoodie.bucket.index.num.buckets=4",
                "v9_mor_bucket_log_only | id | hoodie.bucket.index.num.buckets=3",
                "v8_mor_consistent_bucket | id | hoodie.index.bucket.engine=CONSISTENT_HASHING",
                "v9_cow_partition_buckets | account | hoodie.bucket.index.hash.field=account hoodie.bucket.index.num.buckets=2 hoodie.bucket.index.partition.expressions=.*big.*,5"
            })
    void bucketIndexLeavesOneGroupInEachPartition(String source, String key, String options) {
        String table = withBuckets(source, source + "_pruned", options.split(" "));
        long partitions = (long) lake.query("SELECT count(DISTINCT \"$partition\") FROM " + table)
                .getOnlyValue();

        for (MaterializedRow row : lake.query("SELECT DISTINCT %s FROM %s ORDER BY 1 LIMIT 8".formatted(key, table))) {
            String literal = row.getField(0) instanceof String text
                    ? "'" + text + "'"
                    : row.getField(0).toString();
            QueryTrace lookup =
                    traceWith("SELECT * FROM %s WHERE %s = %s".formatted(table, key, literal), Index.BUCKET_INDEX);

            assertThat(lookup.rows()).isNotEmpty();
            assertThat(lookup.count(SELECTED)).isBetween(1L, partitions);
        }
    }

    @Test
    void recordedBucketRulesWinOverTheOptions() throws IOException {
        String table = withBuckets(
                "v9_cow_partition_buckets",
                "recorded_rules",
                "hoodie.bucket.index.hash.field=account",
                "hoodie.bucket.index.num.buckets=64");
        Path configs = Files.createDirectories(
                lake.folder(table).resolve(".hoodie/.bucket_index/partition_bucket_index_meta/configs"));
        Files.writeString(configs.resolve("00000000000000.hashing_config"), """
                {"expressions": ".*big.*,5", "defaultBucketNumber": 2, "rule": "regex", "version": 1, "instant": "00000000000000"}
                """);
        Files.writeString(configs.resolve("29990101000000000.hashing_config"), "not committed");
        for (MaterializedRow row :
                lake.query("SELECT account, count(*) FROM %s GROUP BY 1 ORDER BY 1 LIMIT 8".formatted(table))) {
            QueryTrace lookup = QueryTrace.of(
                    lake.runner(),
                    only(Index.BUCKET_INDEX).build(),
                    "SELECT count(*) FROM %s WHERE account = '%s'".formatted(table, row.getField(0)));
            assertThat(lookup.rows().getFirst().getField(0)).isEqualTo(row.getField(1));
            assertThat(lookup.count("plan.slicesDropped.bucket_index")).isPositive();
        }
    }

    @Test
    void bucketCountThatTheFilesContradictIsReportedAndNotUsed() {
        String table = withBuckets("v6_mor_bucket", "too_few_buckets", "hoodie.bucket.index.num.buckets=2");
        QueryTrace lookup = QueryTrace.of(
                lake.runner(),
                only(Index.BUCKET_INDEX).build(),
                "SELECT * FROM %s WHERE uuid = 'trip-00002'".formatted(table));

        assertThat(lookup.rows()).hasSize(1);
        assertThat(lookup.count("plan.indexFallbacks.bucket_index")).isPositive();
    }

    @Test
    void indexesCombine() {
        String sql = "SELECT * FROM %s WHERE rider = 'rider-3' AND city = 'chennai' AND seats < 10"
                .formatted(lake.table("v9_mor_trips"));
        QueryTrace all = traceWith(sql, Index.values());

        assertThat(all.rows()).isNotEmpty();
        assertThat(all.count(SELECTED))
                .isLessThanOrEqualTo(Math.min(
                        traceWith(sql, Index.COLUMN_STATS).count(SELECTED),
                        traceWith(sql, Index.SECONDARY_INDEX, Index.RECORD_INDEX)
                                .count(SELECTED)));
    }

    @Test
    void compositeKeysAreFoundThroughTheRecordIndex() {
        QueryTrace lookup = traceWith(
                "SELECT \"$path\", fare FROM %s WHERE uuid IN ('trip-3', 'trip-40') AND leg = 1"
                        .formatted(lake.table("v9_cow_expression_index")),
                Index.RECORD_INDEX);

        assertThat(lookup.rows()).isNotEmpty();
        assertThat(lookup.count(SELECTED)).isEqualTo(groups(lookup));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "uuid | 'trip-00001', 'trip-02999' | 2",
                "city | 'chennai', 'oslo' | 6",
                "day | DATE '2024-01-01', DATE '2024-01-02' | 6"
            })
    void joinToFewValuesOpensFewFiles(String column, String values, int mostSlices) {
        Session session = TestLake.trustingSession()
                .setSystemProperty("join_reordering_strategy", "NONE")
                .setCatalogSessionProperty("hudi", "dynamic_filtering_wait_timeout", "1m")
                .build();
        // The shuffle hides the values from the planner, so that only a dynamic filter can carry them.
        QueryTrace join = QueryTrace.of(
                lake.runner(),
                session,
                "SELECT fare FROM %s JOIN (SELECT * FROM UNNEST(shuffle(ARRAY[%s]))) AS wanted (value) ON %s = value"
                        .formatted(lake.table("v9_cow_trips"), values, column));

        assertThat(join.rows())
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(
                        lake.query("SELECT fare FROM v9_cow_trips WHERE %s IN (%s)".formatted(column, values)));
        assertThat(join.dataFiles()).hasSizeLessThanOrEqualTo(mostSlices);
    }

    @Test
    void explainAnalyzeShowsWhatEachIndexDid() {
        Session cold = TestLake.session()
                .setCatalogSessionProperty("hudi", "merge_cache_enabled", "false")
                .build();

        assertThat((String) lake.query(
                                cold,
                                "EXPLAIN ANALYZE VERBOSE SELECT * FROM %s WHERE seats >= 30"
                                        .formatted(lake.table("v9_mor_trips")))
                        .getOnlyValue())
                .contains(
                        "plan.slicesConsidered",
                        "plan.slicesDropped.column_stats",
                        "plan.indexTime.column_stats",
                        "read.logBytesMerged");
    }

    private static long groups(QueryTrace trace) {
        return trace.rows().stream().map(row -> row.getField(0)).distinct().count();
    }
}
