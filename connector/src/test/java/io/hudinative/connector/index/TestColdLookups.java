/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.index;

import static io.trino.spi.type.BigintType.BIGINT;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.hudinative.connector.testing.Answers;
import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.metadata.testing.WithheldCommit;
import io.hudinative.split.PlanningTools;
import io.hudinative.split.ScanPlanner;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.PlanningMemory;
import io.hudinative.split.request.ScanRequest;
import io.trino.Session;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.testing.MaterializedResult;
import io.trino.testing.MaterializedRow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lookups of keys that are cold, absent, of other types, or in the past. */
@Tag("slow")
final class TestColdLookups {
    private static final Session TRUSTING = TestLake.trustingSession().build();
    private static final Session UNCACHED = TestLake.session()
            .setCatalogSessionProperty("hudi", "merge_cache_enabled", "false")
            .build();
    private static final int KEYS_PER_TABLE = 4;

    private final TestLake lake = TestLake.shared();

    /** Without the merge cache, every lookup is its file's first. */
    @ParameterizedTest
    @ValueSource(
            strings = {"v9_mor_trips", "v6_mor_trips", "v9_mor_event_time", "v9_mor_many_pages", "v9_mor_global_move"})
    void firstLookupMergesOnlyItsKeysToTheSameRows(String table) {
        List<String> keys = everKeys(lake.table(table), 60);
        for (List<String> some : Lists.partition(keys, 20)) {
            String sql = "SELECT * FROM " + table + " WHERE %s IN (" + String.join(", ", some) + ")";
            assertThat(lake.query(UNCACHED, sql.replace("%s", "_hoodie_record_key")))
                    .containsExactlyInAnyOrderElementsOf(lake.query(sql.replace("%s", "trim(_hoodie_record_key)")));
        }
    }

    /** A bulk insert wrote the rows up to 39 with the timestamp as text, and an upsert those from 30 with it as a number. */
    @ParameterizedTest
    @ValueSource(strings = {"v9_mor_typed_keys", "v6_cow_typed_keys"})
    void keyOfADateATimestampADecimalAndABooleanUsesTheRecordIndex(String table) {
        for (MaterializedRow row : lake.query("""
                SELECT id, format('day = DATE ''%s'' AND seen = TIMESTAMP ''%s'' AND price = %s AND open = %s', day, CAST(seen AS varchar), price, open)
                FROM @ WHERE id IN (0, 7, 8, 35, 59)""".replace("@", lake.table(table)))) {
            QueryTrace trace = IndexedQueries.traceWith(
                    "SELECT id FROM %s WHERE %s".formatted(table, row.getField(1)), Index.RECORD_INDEX);
            assertThat(trace.rows())
                    .extracting(found -> found.getField(0))
                    .containsOnly(row.getField(0))
                    .hasSize(row.getField(0).equals(35) ? 2 : 1);
            assertThat(trace.count("plan.slicesSelected")).isEqualTo(1);
        }
    }

    @Test
    void afterACommitTheIndexIsNotListedAgain() throws IOException {
        Path folder = lake.copy("v9_mor_typed_keys", "index_follows");
        String key = (String)
                lake.query("SELECT _hoodie_record_key FROM %s WHERE id = 59".formatted(lake.table("v9_mor_typed_keys")))
                        .getOnlyValue();
        String sql = "SELECT id FROM index_follows WHERE _hoodie_record_key = '%s'".formatted(key);
        WithheldCommit commit = WithheldCommit.newestOf(folder);
        assertThat(lake.query(TRUSTING, sql)).isEmpty();

        commit.complete();
        QueryTrace trace = QueryTrace.of(lake.runner(), TRUSTING, sql);
        assertThat(trace.rows()).hasSize(1);
        assertThat(trace.count("plan.slicesSelected")).isEqualTo(1);
        assertThat(trace.listedFolders()).doesNotContain(".hoodie/metadata/record_index", ".hoodie/metadata/files");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "v9_mor_trips",
                "v9_cow_trips",
                "v6_mor_trips",
                "v9_mor_event_time",
                "v9_mor_global_move",
                "v9_cow_replace"
            })
    void historyOfAKeyIsThatOfTheWholeFeed(String table) {
        String feed = "TABLE(system.table_changes('lake', '%s', '0'))".formatted(lake.table(table));
        List<String> sources = new ArrayList<>(List.of(feed));
        for (JsonNode past : Answers.of(table).entries("as_of")) {
            sources.add("%s FOR VERSION AS OF '%s'"
                    .formatted(table, past.get("instant").asText()));
            sources.add("TABLE(system.incremental('lake', '%s', '0', '%s'))"
                    .formatted(table, past.get("instant").asText()));
        }
        // The keys with the most changes have been deleted or moved.
        List<String> keys = lake.query("""
                        SELECT _hoodie_record_key FROM %s GROUP BY 1
                        ORDER BY count(DISTINCT _hoodie_file_name) DESC, count_if(_change_type = 'delete') DESC, 1 LIMIT %s""".formatted(feed, KEYS_PER_TABLE))
                .getOnlyColumn()
                .map(key -> "'" + key + "'")
                .toList();
        for (String source : sources) {
            String all = "SELECT * FROM %s WHERE trim(_hoodie_record_key) IN (%s)"
                    .formatted(source, String.join(", ", keys));
            String each = keys.stream()
                    .map(key -> "SELECT * FROM %s WHERE _hoodie_record_key = %s".formatted(source, key))
                    .collect(joining(" UNION ALL "));
            MaterializedResult expected = lake.query(all);
            assertThat(lake.query(each)).as(each).containsExactlyInAnyOrderElementsOf(expected);
            assertThat(lake.query(TRUSTING, each))
                    .as("trusting: %s", each)
                    .containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    @Test
    void filterThatArrivesLatePrunesThePartitionsThatAreLeft() {
        Snapshot snapshot = UnpackedTables.latest("v9_cow_trips");
        ScanRequest.Settings settings = ScanRequest.Settings.of(EnumSet.of(Index.FILES_INDEX));
        PlanningTools tools = PlanningTools.metadataOnly(snapshot, new PlanningMemory(0).lease());
        // A limit makes the first wave one partition.
        ScanPlanner planner = ScanPlanner.start(
                snapshot,
                new ScanRequest(
                        TupleDomain.all(), List.of(), Optional.empty(), OptionalLong.of(1), Optional.empty(), settings),
                tools);
        assertThat(planner.next())
                .extracting(planned -> planned.slice().partition())
                .containsOnly(snapshot.partitions().getFirst());

        Domain ts = Domain.singleValue(BIGINT, -1L);
        ScanPlanner rest = planner.narrowedTo(ScanRequest.of(TupleDomain.all(), settings));
        assertThat(rest.next())
                .extracting(planned -> planned.slice().partition())
                .hasSameElementsAs(Iterables.skip(snapshot.partitions(), 1));
        ScanRequest narrower = ScanRequest.of(
                TupleDomain.withColumnDomains(Map.of(snapshot.definition().column("ts"), ts)),
                ScanRequest.Settings.of(EnumSet.of(Index.FILES_INDEX, Index.COLUMN_STATS)));
        assertThat(planner.narrowedTo(narrower).next()).isEmpty();
    }

    /** Of rows that were ever written, as literals. */
    private List<String> everKeys(String table, int count) {
        return lake.query("""
                        SELECT _hoodie_record_key FROM TABLE(system.table_changes('lake', '%s', '0'))
                        GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT %s""".formatted(table, count))
                .getOnlyColumn()
                .map(key -> "'" + key + "'")
                .toList();
    }
}
