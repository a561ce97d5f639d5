/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.index;

import static io.trino.filesystem.tracing.FileSystemAttributes.FILE_LOCATION;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.hudinative.connector.testing.Answers;
import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.WithheldCommit;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.trino.Session;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a coordinator and its worker still know after a restart, for which {@code keep_facts} stands in. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestStoredFacts {
    private static final Session STORED = in("stored");

    private final TestLake lake = TestLake.shared();
    private QueryRunner cluster;

    private static Session in(String catalog) {
        return TestLake.session()
                .setCatalog(catalog)
                .setCatalogSessionProperty(catalog, "column_stats_enabled", "false")
                .build();
    }

    @BeforeAll
    void start() throws Exception {
        cluster = lake.startCluster(1);
        lake.addCatalog(cluster, "stored", Map.of());
        lake.addCatalog(cluster, "forgetful", Map.of("hudi.facts.max-size", "0B"));
    }

    @AfterAll
    void stop() {
        cluster.close();
    }

    private QueryTrace trace(String sql) {
        return QueryTrace.of(cluster, STORED, sql);
    }

    private void restart() {
        cluster.execute(STORED, "CALL system.flush_caches(keep_facts => true)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "v9_mor_trips",
                "v9_mor_trips_no_positions",
                "v6_mor_trips",
                "v9_mor_partial_merge",
                "v6_mor_partial_payload"
            })
    void mergesAreKeptUntilAFlush(String table) {
        String sql = "SELECT * FROM " + lake.table(table);
        cluster.execute(STORED, "CALL system.flush_caches()");
        QueryTrace cold = trace(sql);
        restart();
        QueryTrace restarted = trace(sql);
        assertThat(restarted.count("read.logBytesMerged")).isZero();
        assertThat(restarted.rows()).containsExactlyInAnyOrderElementsOf(cold.rows());
        cluster.execute(STORED, "CALL system.flush_caches()");
        assertThat(trace(sql).count("read.logBytesMerged")).isPositive().isEqualTo(cold.count("read.logBytesMerged"));
    }

    @Test
    void aCommitAfterARestartExtendsTheStoredMerge() throws IOException {
        WithheldCommit commit = WithheldCommit.newestOf(lake.copy("v9_mor_many_pages", "extended_after_restart"));
        trace("TABLE extended_after_restart");
        restart();
        commit.complete();
        QueryTrace trace = trace("TABLE extended_after_restart");
        assertThat(trace.count("read.slicesExtended")).isOne();
        assertThat(trace.rows()).containsExactlyInAnyOrderElementsOf(lake.query("TABLE extended_after_restart"));
    }

    @Test
    void aDashboardOpensNoDataFile() {
        String sql = "SELECT city, count(*), sum(seats), avg(tip), min(rider), max(day) FROM %s GROUP BY city"
                .formatted(lake.table("v9_mor_trips"));
        QueryTrace first = trace(sql);
        restart();
        QueryTrace restarted = trace(sql);
        assertThat(restarted.dataFiles()).isEmpty();
        assertThat(restarted.rows()).hasSizeGreaterThan(1).containsExactlyInAnyOrderElementsOf(first.rows());
    }

    @ParameterizedTest
    @ValueSource(strings = {"v9_mor_trips", "v9_cow_trips", "v6_mor_trips"})
    void afterAnalyzeAndARestartALookupReadsOneGroupAndMergesNothing(String table) {
        List<MaterializedRow> rows = lake.query("TABLE " + lake.table(table)).getMaterializedRows();
        assertThat(cluster.execute(STORED, "ANALYZE " + table).getUpdateCount()).hasValue(rows.size());
        for (MaterializedRow row : List.of(rows.getFirst(), rows.get(rows.size() / 2), rows.getLast())) {
            restart();
            QueryTrace lookup = trace("SELECT * FROM %s WHERE uuid = '%s'".formatted(table, row.getField(2)));
            assertThat(lookup.rows()).containsExactly(row);
            assertThat(lookup.count("plan.slicesSelected")).isOne();
            assertThat(lookup.count("read.logBytesMerged")).isZero();
        }
    }

    /** Without a store, the findings can reach the coordinator only through the statistics. */
    @Test
    void analyzeReadsEachFileOnTheWorkerAndNoneOnTheCoordinator() {
        Session session = in("forgetful");
        String table = lake.table("v9_mor_trips");
        QueryTrace.of(cluster, session, "ANALYZE " + table);
        Map<String, SpanData> spans = Maps.uniqueIndex(cluster.getSpans(), SpanData::getSpanId);
        assertThat(spans.values())
                .filteredOn(span ->
                        String.valueOf(span.getAttributes().get(FILE_LOCATION)).matches(".*/" + table + "/[^.].*log.*"))
                .isNotEmpty()
                .allMatch(span -> Stream.iterate(span, Objects::nonNull, child -> spans.get(child.getParentSpanId()))
                        .anyMatch(ancestor -> ancestor.getName().equals("Hudi.read")));
        assertThat(QueryTrace.of(cluster, session, "SELECT * FROM %s WHERE uuid = 'trip-00008'".formatted(table))
                        .count("plan.slicesSelected"))
                .isOne();
    }

    @ParameterizedTest
    @CsvSource({
        "v9_cow_repeated_keys_index, id = 7, 2",
        "v9_cow_index_lost_by_overwrite, code = 'k5', 1",
        "v9_mor_merged_key_record_index, code = 'C95', 1",
        "v9_cow_merged_key_bloom, code = 'C95', 1"
    })
    void storedFactsStillDoubtAWrongIndex(String table, String filter, int rows) {
        cluster.execute(STORED, "ANALYZE " + lake.table(table));
        restart();
        assertThat(trace("SELECT * FROM %s WHERE %s".formatted(table, filter)).rows())
                .hasSize(rows);
    }

    @Test
    void analyzeGivesTheOptimizerDistinctCounts() {
        lake.copy("v9_mor_trips", "analyzed");
        String stats = "SHOW STATS FOR (SELECT driver FROM analyzed)";
        assertThat(cluster.execute(STORED, stats)
                        .getMaterializedRows()
                        .getFirst()
                        .getField(2))
                .isNull();
        cluster.execute(STORED, "ANALYZE analyzed");
        restart();
        long distinct =
                (long) lake.query("SELECT count(DISTINCT driver) FROM analyzed").getOnlyValue();
        assertThat((Double) cluster.execute(STORED, stats)
                        .getMaterializedRows()
                        .getFirst()
                        .getField(2))
                .isBetween(0.9 * distinct, 1.1 * distinct);
    }

    @Test
    void anEncryptedTableLeavesNoFactOnDisk() throws IOException {
        lake.addCatalog("unstored", Map.of());
        lake.copy("encrypted/v9_cow_encrypted_columns", "unstored_encrypted");
        Path facts = lake.root().resolve("facts/catalog-unstored");
        for (String table : List.of("unstored_encrypted", lake.table("v9_mor_types"))) {
            lake.query(in("unstored"), "SELECT count(*), max(_hoodie_commit_time) FROM " + table);
            lake.query(in("unstored"), "CALL system.flush_caches(keep_facts => true)");
            try (Stream<Path> files = Files.walk(facts)) {
                assertThat(files.anyMatch(Files::isRegularFile)).as(table).isEqualTo(!table.contains("encrypted"));
            }
        }
    }

    static Stream<String> tables() {
        List<String> all = TestTables.names().stream()
                .filter(name -> Answers.of(name).refusal().isEmpty())
                .toList();
        return all.stream()
                .filter(name -> Boolean.getBoolean("facts.all")
                        || all.indexOf(name) % 15 == 0
                        || name.matches("v9_mor_(types|nested|no_meta_fields)"));
    }

    @ParameterizedTest
    @MethodSource("tables")
    void storedFactsChangeNoRow(String name) {
        String table = lake.table(name);
        List<MaterializedRow> rows = lake.query("TABLE " + table).getMaterializedRows();
        assertThat(cluster.execute(STORED, "ANALYZE " + table).getUpdateCount()).hasValue(rows.size());
        restart();
        assertThat(cluster.execute(STORED, "TABLE " + table)).containsExactlyInAnyOrderElementsOf(rows);
        assertThat(cluster.execute(STORED, "SELECT count(*) FROM " + table).getOnlyValue())
                .isEqualTo((long) rows.size());
        rows.stream()
                .map(row -> (String) row.getField(2))
                .filter(Objects::nonNull)
                .limit(2)
                .forEach(key -> assertThat(cluster.execute(
                                STORED,
                                "SELECT * FROM %s WHERE _hoodie_record_key = '%s'"
                                        .formatted(table, key.replace("'", "''"))))
                        .containsExactlyInAnyOrderElementsOf(rows.stream()
                                .filter(row -> key.equals(row.getField(2)))
                                .toList()));
    }
}
