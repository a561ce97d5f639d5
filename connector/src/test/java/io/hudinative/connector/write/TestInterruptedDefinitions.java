/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.spi.StandardErrorCode.USER_CANCELED;
import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.TestLake;
import io.hudinative.connector.testing.Warehouse;
import io.trino.dispatcher.DispatchManager;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Interrupts statements that change a table in several steps, by a kill, a failure or another statement. The steps must take
 * effect together or not at all.
 */
@Tag("slow")
final class TestInterruptedDefinitions {
    private static final int LAST_CALLS = 16;
    private static final String PLAIN = Warehouse.properties("");

    private static FaultyDisk disk;
    private static Warehouse shop;

    @BeforeAll
    static void start() throws Exception {
        disk = new FaultyDisk("redefined");
        shop = disk.shop();
    }

    @Test
    void replacedTableGetsItsOrderCommentAndOptionsWithItsRows() {
        shop.run("CREATE TABLE names COMMENT 'old' %s AS SELECT 'Ada' given, 'Byron' family".formatted(PLAIN));
        killAtLastCalls(
                "names",
                "CREATE OR REPLACE TABLE names %s AS SELECT 'Hopper' family, 'Grace' given"
                        .formatted(Warehouse.properties("", "('hoodie.parquet.compression.codec', 'gzip')")),
                () -> List.of(
                        shop.value("TABLE names"),
                        shop.value("SHOW CREATE TABLE names"),
                        shop.value(
                                "SELECT comment FROM system.metadata.table_comments WHERE catalog_name = 'swept' AND schema_name = 'shop' AND table_name LIKE 'name%'")),
                "ALTER TABLE names EXECUTE clean");
    }

    @Test
    void replacedViewGetsItsQuery() {
        shop.run("CREATE MATERIALIZED VIEW answer %s AS SELECT 1 n".formatted(PLAIN));
        killAtLastCalls(
                "answer",
                "CREATE OR REPLACE MATERIALIZED VIEW answer %s AS SELECT 2 n".formatted(PLAIN),
                () -> List.of(
                        shop.value("TABLE answer"),
                        shop.value(
                                "SELECT definition FROM system.metadata.materialized_views WHERE catalog_name = 'swept' AND schema_name = 'shop'")),
                "REFRESH MATERIALIZED VIEW answer");
    }

    @Test
    void removedCommentOfAColumnStaysAway() {
        shop.run("CREATE TABLE noted (id bigint COMMENT 'old') " + PLAIN);
        killAtLastCalls(
                "noted",
                "COMMENT ON COLUMN noted.id IS NULL",
                () -> List.of(shop.value("SHOW CREATE TABLE noted")),
                "INSERT INTO noted VALUES 1");
    }

    @Test
    void addedColumnIsIndexed() {
        shop.run("CREATE TABLE grown (id bigint) " + PLAIN);
        killAtLastCalls(
                "grown",
                "ALTER TABLE grown ADD COLUMN amount bigint",
                () -> TableState.of(shop, "grown").columns().stream()
                        .map(column ->
                                column + " " + shop.statisticsColumns("grown").contains(column))
                        .toList(),
                "ALTER TABLE grown EXECUTE clean");
    }

    /** A writer that polls the lock of a folder that has moved away makes the lock's folders anew. */
    @Test
    void swapOutlastsAWriterThatWaitsForTheLock() {
        shop.run("CREATE TABLE polled %s AS SELECT 1 id, 'oslo' city".formatted(PLAIN));
        disk.before(
                "renameDirectory.*\\.new-.*",
                () -> assertThat(
                                shop.folder().resolve("polled/.hoodie").toFile().mkdirs())
                        .isTrue());
        shop.run("CREATE OR REPLACE TABLE polled WITH (partitioned_by = ARRAY['city']) AS SELECT 2 id, 'lima' city");
        shop.holds("polled", "2 lima");
    }

    @Test
    void swapThatFailsAtAnyCallLeavesATable() {
        shop.run("CREATE TABLE swapped %s AS SELECT 1 id, 'oslo' city".formatted(PLAIN));
        String sql = "CREATE OR REPLACE TABLE swapped %s AS SELECT 2 id, 'lima' city"
                .formatted(Warehouse.properties("partitioned_by = ARRAY['city']"));
        Runnable reset = disk.save("east/shop/swapped");
        Fault count = Fault.none();
        shop.run("CALL system.flush_caches()");
        disk.run(sql, count);
        for (int call = count.calls(false) - 2 * LAST_CALLS; call < count.calls(false); call++) {
            reset.run();
            Optional<String> error = Fault.at(call, false).attempt(disk, sql);
            assertThat(shop.rows("TABLE swapped"))
                    .as("after a failure at call %s, which gave %s", call, error)
                    .containsExactly(error.isEmpty() ? "2 lima" : "1 oslo");
        }
    }

    @Test
    void renameTakesNoNameThatAnotherHasJustTaken() {
        shop.run(
                "CREATE TABLE slow %s AS SELECT 1 n".formatted(PLAIN),
                "CREATE TABLE quick %s AS SELECT 2 n".formatted(PLAIN));
        disk.before("(delete|rename)Directory.*/wanted]", () -> shop.run("ALTER TABLE quick RENAME TO wanted"));
        shop.refuses("ALTER TABLE slow RENAME TO wanted", TABLE_ALREADY_EXISTS, "not empty");
        shop.holds("slow", "1");
        shop.holds("wanted", "2");
    }

    /** Trino does not abort the sink of an UPDATE, and the rollback cannot see a file that is created after it. */
    @Test
    void cancelledUpdateLeavesNoFile() {
        shop.run("CREATE TABLE late %s AS SELECT 1 n".formatted(PLAIN));
        List<String> files = dataFiles("late");
        DispatchManager queries = shop.runner().getCoordinator().getDispatchManager();
        disk.before(
                "newOutputFile.*/late/[^/]*(parquet|log\\.[^/]*)]",
                () -> queries.getQueries().forEach(query -> queries.cancelQuery(query.getQueryId())));
        shop.refuses("UPDATE late SET n = 2", USER_CANCELED, "canceled");
        assertEventually(() ->
                assertThat(TestCancelledWrites.anyThreadIsIn("HudiPageSink")).isFalse());
        assertThat(dataFiles("late")).isEqualTo(files);
    }

    private static List<String> dataFiles(String table) {
        return shop.files(table).stream()
                .filter(path -> !path.startsWith(".hoodie/"))
                .toList();
    }

    @Test
    void createIfNotExistsAcceptsATableThatARivalHasJustCreated() {
        disk.before(
                "createDirectory.*/raced/.*|newOutputFile.*/raced/.*",
                () -> shop.run("CREATE TABLE raced %s AS SELECT 1 n".formatted(PLAIN)));
        shop.run("CREATE TABLE IF NOT EXISTS raced (n int) " + PLAIN);
        shop.holds("raced", "1");
    }

    @Test
    void credentialsNeedNoRightToTheFoldersAboveTheSchema() {
        disk.before("newInputFile.*/redefined/\\.hoodie/.*", () -> {
            throw new UncheckedIOException(new AccessDeniedException("redefined"));
        });
        shop.run("CREATE TABLE confined %s AS SELECT 1 n".formatted(PLAIN));
        shop.holds("confined", "1");
    }

    @Test
    void dropDeletesNoFilesOfATableThatHasLostTheName() {
        shop.runner()
                .createCatalog(
                        "entries",
                        "hudi_native",
                        Map.of(
                                "local.location", TestLake.shared().root().toString(),
                                "hive.metastore", "file",
                                "hive.metastore.catalog.dir", "local:///redefined/entries",
                                "hudi.writes.enabled", "true",
                                "hudi.facts.max-size", "0B"));
        shop.run(
                "CREATE SCHEMA entries.shop WITH (location = 'local:///redefined/owned')",
                "CREATE TABLE entries.shop.live %s AS SELECT 1 n".formatted(PLAIN),
                "CREATE TABLE entries.shop.fresh %s AS SELECT 2 n".formatted(PLAIN));
        disk.before(
                "newInputFile.*/live-.*/hoodie.properties.*",
                () -> shop.run(
                        "ALTER TABLE entries.shop.live RENAME TO backup",
                        "ALTER TABLE entries.shop.fresh RENAME TO live"));
        shop.refuses("DROP TABLE entries.shop.live", TRANSACTION_CONFLICT, "renamed");
        assertThat(shop.rows("TABLE entries.shop.backup UNION ALL TABLE entries.shop.live"))
                .containsExactly("1", "2");
    }

    /** @param nextWrite recovers, and does not change what {@code state} shows */
    private static void killAtLastCalls(String table, String sql, Supplier<List<String>> state, String nextWrite) {
        String folder = "east/shop/" + table;
        Runnable reset = disk.save(folder);
        List<String> before = state.get();
        Fault count = Fault.none();
        disk.run(sql, count);
        List<String> after = state.get();
        Set<List<String>> seen = new HashSet<>();
        for (int call = count.calls(true) - LAST_CALLS; call < count.calls(true); call++) {
            reset.run();
            Optional<String> error = Fault.at(call, true).attempt(disk, sql);
            List<String> left = state.get();
            assertThat(left)
                    .as("after a kill at call %s, which gave %s", call, error)
                    .isIn(error.isEmpty() ? List.of(after) : List.of(before, after));
            seen.add(left);
            disk.letTimePass(folder);
            shop.run(nextWrite);
            assertThat(state.get()).as("after recovery from call %s", call).isEqualTo(left);
            assertThat(shop.snapshot(table).properties().values().keySet())
                    .noneMatch(key -> key.startsWith("trino.staged."));
        }
        assertThat(seen).containsExactlyInAnyOrder(before, after);
    }
}
