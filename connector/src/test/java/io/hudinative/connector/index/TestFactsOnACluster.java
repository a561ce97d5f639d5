/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.index;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.format.storage.FileName;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.WithheldCommit;
import io.hudinative.metadata.timeline.WriteStat;
import io.trino.Session;
import io.trino.testing.MaterializedRow;
import io.trino.testing.QueryRunner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** SQL under the default settings, on a coordinator that learns nothing from its worker. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
final class TestFactsOnACluster {
    private static final Session CHECKED = TestLake.session()
            .setCatalog("checked")
            .setCatalogSessionProperty("checked", "column_stats_enabled", "false")
            .build();

    private final TestLake lake = TestLake.shared();
    private QueryRunner cluster;

    @BeforeAll
    void start() throws Exception {
        cluster = lake.startCluster(1);
        lake.addCatalog(cluster, "checked", Map.of("hudi.facts.max-check-size", "1TB", "hudi.facts.max-size", "0B"));
    }

    @AfterAll
    void stop() {
        cluster.close();
    }

    /** It is asked three times: before a background check, as one starts, and beside or after it. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "v9_cow_repeated_keys_index | @ WHERE id = 7 | 2",
                "v9_cow_repeated_keys_index | @ t JOIN (SELECT max(id) - 4 AS k FROM @) s ON t.id = s.k | 2",
                "v9_mor_key_in_two_partitions | @ WHERE id = 4 | 2",
                "v9_cow_repeated_keys_secondary | @ WHERE name = 'n4-v1' | 1",
                "v9_cow_index_lost_by_overwrite | @ WHERE code = 'k5' | 1",
                "v9_mor_merged_key_record_index | @ WHERE code = 'C95' | 1",
                "v9_cow_merged_key_bloom | @ WHERE code = 'C95' | 1",
                "v9_cow_merged_key_bloom | TABLE(system.table_changes('lake', '@', '0')) WHERE code = 'C95' | 1",
                "v6_cow_time_folder_left | @ WHERE at = '2024-03-21 10:15' | 1",
                "v9_cow_uuid_text | @ WHERE CAST(ref AS uuid) = UUID '00234567-1234-4234-8234-123456789abc' | 3",
                "v9_cow_dropped_column_clustered | @ WHERE day = '20260101' | 3",
            })
    void findsEveryRow(String table, String source, long rows) {
        String sql = "SELECT count(*) FROM " + source.replace("@", lake.table(table));
        for (int time = 0; time < 3; time++) {
            assertThat(cluster.execute(CHECKED, sql).getOnlyValue()).as(sql).isEqualTo(rows);
        }
    }

    @Test
    void firstLookupAfterACommitReadsOnlyThatCommitsFilesAndTheKeysGroup() throws IOException {
        Path folder = lake.copy("v9_mor_trips", "settling");
        Set<String> written = TestTables.latest(TestTables.access(folder))
                .commits()
                .getLast()
                .metadata()
                .allWrites()
                .map(WriteStat::fileName)
                .collect(toImmutableSet());
        MaterializedRow row = lake.query(
                        "SELECT uuid, _hoodie_file_name FROM %s ORDER BY _hoodie_commit_time, uuid LIMIT 1"
                                .formatted(lake.table("v9_mor_trips")))
                .getMaterializedRows()
                .getFirst();
        String group = FileName.parse((String) row.getField(1)).orElseThrow().fileId();
        String sql = "SELECT * FROM settling WHERE uuid = '%s'".formatted(row.getField(0));
        WithheldCommit commit = WithheldCommit.newestOf(folder);
        assertThat(QueryTrace.of(cluster, CHECKED, sql).count("plan.slicesSelected"))
                .isGreaterThan(1);
        assertEventually(() -> assertThat(QueryTrace.of(cluster, CHECKED, sql).count("plan.slicesSelected"))
                .isOne());

        commit.complete();

        QueryTrace first = QueryTrace.of(cluster, CHECKED, sql);
        assertThat(first.rows()).hasSize(1);
        assertThat(first.dataFiles())
                .isNotEmpty()
                .allMatch(file -> file.contains(group) || written.stream().anyMatch(file::endsWith));
        assertEventually(() -> assertThat(QueryTrace.of(cluster, CHECKED, sql).count("plan.slicesSelected"))
                .isOne());
    }

    @Test
    void validationFindsRowsInTheWrongBucket() {
        String table = IndexedQueries.withBuckets(
                "v9_cow_bucket_count_lowered", "lowered", "hoodie.bucket.index.num.buckets=8");
        assertThat(cluster.execute(
                                CHECKED,
                                "SELECT record_key FROM TABLE(system.validate('lake', '%s')) WHERE kind = 'bucket_misplaced'"
                                        .formatted(table))
                        .getOnlyColumnAsSet())
                .contains("401");
    }
}
