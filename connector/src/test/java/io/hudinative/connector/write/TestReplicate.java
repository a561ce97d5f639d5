/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.hudinative.format.HudiErrorCode.HUDI_REGION_UNAVAILABLE;
import static io.hudinative.format.HudiErrorCode.HUDI_UNSAFE_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.TestLake;
import io.hudinative.connector.testing.Warehouse;
import io.hudinative.metadata.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What {@code replicate} copies and refuses, and what a failover makes of its record. */
final class TestReplicate {
    private static final Map<String, String> REGIONS = Map.of(
            "hudi.catalog.warehouse",
            "local:///geo/east",
            "hudi.region.locations",
            "east=local:///geo/east,west=local:///geo/west",
            "hudi.region.local",
            "west");
    private static final Warehouse EAST = in("east", Warehouse.onCluster("geo", REGIONS));
    private static final Warehouse WEST =
            in("west", Warehouse.of("geo_west", Map.of("hudi.catalog.warehouse", "local:///geo/west")));

    private static Warehouse in(String region, Warehouse warehouse) {
        return new Warehouse(
                warehouse.runner(),
                warehouse.session(),
                TestLake.shared().root().resolve("geo/%s/shop".formatted(region)));
    }

    @Test
    void secondRunCopiesOnlyWhatIsNew() {
        TestTables.unpack("v6_cow_archived", EAST.folder().resolve("sparks"));
        List<String> files = EAST.files("sparks");
        EAST.run("ALTER TABLE sparks EXECUTE replicate");
        assertThat(WEST.rows("TABLE sparks")).isNotEmpty().isEqualTo(EAST.rows("TABLE sparks"));
        assertThat(EAST.files("sparks")).isEqualTo(files);
        assertThat(EAST.rows("ALTER TABLE sparks EXECUTE replicate(region => ' West')"))
                .containsExactly(
                        "west_copied_bytes 0", "west_copied_files 0", "west_deleted_files 0", "west_lag_millis 0");
    }

    @Test
    void replicaFollowsCleaningAndArchivalHoweverFarBehind() {
        EAST.orders(
                "aging",
                "COPY_ON_WRITE",
                "('hoodie.keep.min.commits', '3')",
                "('hoodie.keep.max.commits', '4')",
                "('hoodie.clean.commits.retained', '2')",
                "('hoodie.metadata.compact.max.delta.commits', '2')");
        int ts = 0;
        for (int writes : List.of(1, 1, 2, 8, 1)) {
            for (int write = 0; write < writes; write++) {
                EAST.run(
                        "INSERT INTO aging VALUES (1, %1$s, 'a', 'oslo'), (%1$s + 10, 1, 'b', 'lima')".formatted(ts++));
            }
            EAST.run("ALTER TABLE aging EXECUTE replicate");
            WEST.holds("aging", EAST.rows("TABLE aging").toArray(String[]::new));
            assertThat(WEST.files("aging"))
                    .filteredOn(path -> !path.contains("/.trino/"))
                    .isEqualTo(EAST.files("aging"));
        }
    }

    @Test
    void replicaWithCommitsOfItsOwnIsRefused() {
        EAST.run(
                "INSERT INTO %s VALUES (1, 1, 'a', 'oslo')".formatted(EAST.orders("forked", "MERGE_ON_READ")),
                "ALTER TABLE forked EXECUTE replicate");
        WEST.run("INSERT INTO forked VALUES (2, 1, 'own', 'oslo')");
        List<String> files = WEST.files("forked");
        EAST.refuses("ALTER TABLE forked EXECUTE replicate", HUDI_UNSAFE_WRITE, "which the primary does not");
        assertThat(WEST.files("forked")).isEqualTo(files);
    }

    @Test
    void writesNeedThePrimary() {
        EAST.run(
                "INSERT INTO %s VALUES (1, 1, 'a', 'oslo')".formatted(EAST.orders("pinned", "MERGE_ON_READ")),
                "ALTER TABLE pinned EXECUTE replicate");
        EAST.with("region_policy", "PINNED")
                .with("pinned_region", "west")
                .refuses("DELETE FROM pinned", HUDI_REGION_UNAVAILABLE, "Writes go to the primary region east");
    }

    @Test
    void newCoordinatorKnowsFromTheRecordWhatAReplicaLacks() throws IOException {
        EAST.run(
                "INSERT INTO %s VALUES (1, 1, 'a', 'oslo')"
                        .formatted(EAST.orders("recorded", "COPY_ON_WRITE", "('trino.upkeep', 'false')")),
                "ALTER TABLE recorded EXECUTE drop_index('files')",
                "INSERT INTO recorded VALUES (2, 1, 'b', 'lima')");
        String lost = EAST.lastCommit("recorded");
        EAST.run("INSERT INTO recorded VALUES (3, 1, 'c', 'pune')", "ALTER TABLE recorded EXECUTE replicate");
        // Nothing but the record is left to tell of the second commit.
        for (String path : WEST.files("recorded")) {
            if (path.contains(lost)) {
                Files.delete(WEST.folder().resolve("recorded").resolve(path));
            }
        }
        assertThat(Warehouse.of("geo_restarted", REGIONS)
                        .with("region_policy", "PINNED")
                        .with("pinned_region", "west")
                        .rows("SELECT id FROM recorded"))
                .containsExactly("1");
    }

    @Test
    void replicaOfVersion6JumpsOverCleanedCommits() {
        TestTables.unpack("v6_cow_archived", EAST.folder().resolve("jumping"));
        String update = "UPDATE jumping SET ts = ts + 1";
        EAST.run(
                "ALTER TABLE jumping EXECUTE enable_writes(sole_writer => true)",
                "ALTER TABLE jumping EXECUTE replicate",
                update,
                update,
                update,
                "ALTER TABLE jumping EXECUTE purge_history",
                "ALTER TABLE jumping EXECUTE replicate");

        WEST.holds("jumping", EAST.rows("TABLE jumping").toArray(String[]::new));
    }
}
