/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.tools.metastore.HiveMetastoreServer;
import io.hudinative.tools.server.Plugin;
import io.hudinative.tools.server.PropertiesFile;
import io.hudinative.tools.server.ServerLauncher;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The packaged plugin writes to HDFS. Two catalogs share one warehouse, as two clusters would. */
@Tag("slow")
@Timeout(value = 20, unit = TimeUnit.MINUTES)
final class TestHdfsWrites {
    private static final int WRITERS = 4;
    private static final int ROUNDS = 5;

    @TempDir
    private static Path root;

    @AutoClose
    private static HdfsCluster hdfs;

    @AutoClose
    private static TrinoServer server;

    @BeforeAll
    static void start() throws IOException, InterruptedException, SQLException {
        hdfs = new HdfsCluster(root);
        PropertiesFile catalog = PropertiesFile.fromEtc("examples/hdfs_directory.properties")
                .with("hudi.catalog.warehouse", hdfs.uri() + "/warehouse")
                .withWrites();
        server = new ServerLauncher()
                .withQuickStart()
                .withPlugin(Plugin.packaged())
                .withCatalog("hdfs0", catalog)
                .withCatalog("hdfs1", catalog)
                .start();
        run("hdfs0", "CREATE SCHEMA shop");
    }

    @Test
    void sparkTakesTurnsWithEachKindOfStatement() throws IOException, SQLException {
        run(
                "hdfs0",
                "CREATE TABLE shop.draft AS SELECT 1 id",
                """
                CREATE OR REPLACE TABLE shop.draft
                WITH (primary_key = ARRAY['id'], ordering_fields = ARRAY['ts'], partitioned_by = ARRAY['city'])
                AS SELECT * FROM (VALUES (1, 1, 'oslo'), (2, 1, 'lima'), (3, 1, 'a: b/c')) t (id, ts, city)""",
                "ALTER TABLE shop.draft RENAME TO orders",
                "UPDATE shop.orders SET ts = 2 WHERE id = 1",
                "ALTER TABLE shop.orders EXECUTE savepoint");
        String saved = rows("SELECT max(_hoodie_commit_time) FROM shop.orders").getFirst();
        run("hdfs1", "DELETE FROM shop.orders WHERE id = 2", "TRUNCATE TABLE shop.orders");
        for (String procedure :
                List.of("rollback_to_instant('%s')", "drop_savepoint('%s')", "create_index('record_index')")) {
            run("hdfs0", "ALTER TABLE shop.orders EXECUTE " + procedure.formatted(saved));
        }
        try (HiveMetastoreServer spark = new HiveMetastoreServer()) {
            spark.sparkSql("CREATE TABLE orders USING hudi LOCATION '%s/warehouse/shop/orders'".formatted(hdfs.uri()));
            spark.sparkSql("UPDATE orders SET ts = 3 WHERE id = 2");
            run(
                    "hdfs1",
                    "INSERT INTO shop.orders VALUES (1, 4, 'lima')",
                    "ALTER TABLE shop.orders EXECUTE optimize",
                    "ALTER TABLE shop.orders EXECUTE purge_history");
            assertThat(spark.sparkSql("SELECT id, ts, city FROM orders"))
                    .containsExactlyInAnyOrder("1 4 lima", "2 3 lima", "3 1 a: b/c")
                    .hasSameElementsAs(rows("TABLE shop.orders"));
        }
        assertThat(rows("SELECT * FROM TABLE(system.validate('shop', 'orders'))"))
                .isEmpty();
        run("hdfs0", "DROP TABLE shop.orders");
        assertThat(rows("SHOW TABLES FROM shop")).doesNotContain("orders", "draft");
    }

    /** Trino's HDFS client would open each folder to all, which only the folder's owner may do. */
    @Test
    void foldersKeepThePermissionsThatHdfsGivesThem() throws IOException, InterruptedException, SQLException {
        run("hdfs0", "CREATE TABLE shop.guarded AS SELECT 1 id");
        assertThat(hdfs.mode("/warehouse/shop/guarded/.hoodie")).isEqualTo("755");
        assertThat(hdfs.mode("/warehouse/shop/guarded/.hoodie/timeline")).isEqualTo("755");
    }

    @Test
    void raceLosesNoAcknowledgedUpdate() throws InterruptedException, SQLException {
        run("hdfs0", "CREATE TABLE shop.counted WITH (primary_key = ARRAY['id']) AS SELECT 0 id, 0 n");
        List<Callable<Integer>> writers = IntStream.range(0, WRITERS)
                .<Callable<Integer>>mapToObj(writer -> () -> race(writer))
                .toList();
        try (ExecutorService threads = Executors.newFixedThreadPool(WRITERS)) {
            List<Future<Integer>> results = threads.invokeAll(writers);
            assertThat(results).allSatisfy(result -> assertThat(result).succeedsWithin(0, TimeUnit.SECONDS));
            int increments = results.stream().mapToInt(Future::resultNow).sum();
            assertThat(increments).isPositive();
            assertThat(rows("SELECT max(n), count(*) FROM shop.counted"))
                    .containsExactly(increments + " " + (1 + WRITERS * ROUNDS));
        }
        assertThat(rows("SELECT * FROM TABLE(system.validate('shop', 'counted'))"))
                .isEmpty();
    }

    /** Returns how many of the writer's increments were acknowledged. */
    private static int race(int writer) throws SQLException {
        String catalog = "hdfs" + writer % 2;
        int increments = 0;
        for (int round = 0; round < ROUNDS; round++) {
            run(catalog, "INSERT INTO shop.counted VALUES (%s, 0)".formatted(1 + writer * ROUNDS + round));
            try {
                run(catalog, "UPDATE shop.counted SET n = n + 1 WHERE id = 0");
                increments++;
            } catch (SQLException e) {
                assertThat(e.getMessage()).contains("No row was changed");
            }
        }
        return increments;
    }

    private static void run(String catalog, String... statements) throws SQLException {
        try (Connection connection = server.connect(catalog);
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    private static List<String> rows(String query) throws SQLException {
        return server.query("hdfs0", query).values().stream()
                .map(row -> String.join(" ", row))
                .toList();
    }
}
