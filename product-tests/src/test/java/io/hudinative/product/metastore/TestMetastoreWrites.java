/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.metastore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudinative.tools.metastore.HiveMetastoreServer;
import io.hudinative.tools.server.Plugin;
import io.hudinative.tools.server.ServerLauncher;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The packaged plugin defines tables in a real Hive metastore with its default settings, and Spark uses them by name. */
@Tag("slow")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
final class TestMetastoreWrites {
    @TempDir
    private static Path lake;

    @AutoClose
    private static HiveMetastoreServer metastore;

    @AutoClose
    private static TrinoServer server;

    @AutoClose
    private static Sql sql;

    @BeforeAll
    static void start() throws IOException, InterruptedException, SQLException {
        metastore = new HiveMetastoreServer();
        server = new ServerLauncher()
                .withQuickStart()
                .withPlugin(Plugin.packaged())
                .withCatalog("hudi", metastore.catalog("hudi_native").withWrites())
                .start();
        sql = new Sql(server.connect("hudi"));
        sql.execute("CREATE SCHEMA shop WITH (location = '%s')".formatted(HiveMetastoreServer.location(lake)));
    }

    @Test
    void sparkAndHiveSyncTakeANewTable() throws IOException, SQLException {
        Path folder = lake.resolve("orders");
        sql.execute("""
                CREATE TABLE shop.orders
                WITH (primary_key = ARRAY['id'], ordering_fields = ARRAY['ts'], partitioned_by = ARRAY['city'], location = '%s')
                AS SELECT * FROM (VALUES (1, 1, 'oslo'), (2, 1, 'lima')) t (id, ts, city)""".formatted(HiveMetastoreServer.location(folder)));
        metastore.sparkSql("UPDATE shop.orders SET ts = 2 WHERE id = 1");
        sql.execute("DELETE FROM shop.orders WHERE id = 2");
        metastore.sync("shop", "orders", folder);
        sql.execute("INSERT INTO shop.orders VALUES (3, 1, 'pune')");
        assertThat(metastore.sparkSql("SHOW TBLPROPERTIES shop.orders")).anyMatch(row -> row.contains("LockProvider"));
        metastore.sparkSql("ALTER TABLE shop.orders ADD COLUMNS (note string)");
        bothRead("orders", "id, ts, city", "1 2 oslo", "3 1 pune");
    }

    /** The metastore compares the old and the new types by position, so it objects to a column that moves up. */
    @Test
    void sparkFollowsChangesOfColumns() throws IOException, SQLException {
        sql.execute(
                "CREATE TABLE shop.altered WITH (primary_key = ARRAY['id']) AS SELECT 1 id, 'a' note, DATE '2026-03-01' day, 5 n");
        sql.execute("ALTER TABLE shop.altered DROP COLUMN note");
        sql.execute("ALTER TABLE shop.altered RENAME COLUMN n TO amount");
        sql.execute("ALTER TABLE shop.altered ADD COLUMN remark varchar COMMENT 'Free text'");
        metastore.sparkSql("INSERT INTO shop.altered VALUES (2, DATE '2026-03-02', 6, 'spark')");
        bothRead("altered", "id, day, amount", "1 2026-03-01 5", "2 2026-03-02 6");
        sql.execute("COMMENT ON COLUMN shop.altered.amount IS 'In cents'");
        assertThat(sql.firstColumn("SHOW CREATE TABLE shop.altered").getFirst()).contains("Free text", "In cents");
    }

    @Test
    void sparkFollowsAReplaceARenameAndADrop() throws IOException, SQLException {
        sql.execute("CREATE TABLE shop.replaced AS SELECT 1 id, 'text' item");
        sql.execute("CREATE OR REPLACE TABLE shop.replaced AS SELECT 1 id, 7 item");
        bothRead("replaced", "id, item", "1 7");
        sql.execute("CREATE OR REPLACE TABLE shop.replaced WITH (primary_key = ARRAY['id']) AS SELECT 2 id, true item");
        bothRead("replaced", "id, item", "2 true");
        sql.execute(
                "CREATE OR REPLACE TABLE shop.replaced WITH (partitioned_by = ARRAY['item']) AS SELECT 3 id, 8 item");
        sql.execute("ALTER TABLE shop.replaced RENAME TO renamed");
        bothRead("renamed", "id, item", "3 8");
        sql.execute("DROP TABLE shop.renamed");
        assertThat(lake).isDirectoryNotContaining("glob:**/replaced-*");
    }

    /** Spark's Hive sync gives a merge-on-read table two more names, which it marks as managed like the table itself. */
    @Test
    void syncedNamesFollowTheirTable() throws IOException, SQLException {
        metastore.sparkSql("""
                CREATE TABLE shop.synced USING hudi PARTITIONED BY (city) TBLPROPERTIES (type = 'mor', primaryKey = 'id')
                AS SELECT 1 id, 'a' note, DATE '2026-03-01' day, 'oslo' city""");
        sql.execute("ALTER TABLE shop.synced EXECUTE enable_writes");
        for (String name : List.of("synced", "synced_rt")) {
            assertThat(metastore.sparkSql("SHOW TBLPROPERTIES shop." + name))
                    .anyMatch(row -> row.contains("LockProvider"));
        }
        sql.execute("DROP TABLE shop.synced_ro");
        sql.execute("ALTER TABLE shop.synced DROP COLUMN note");
        metastore.sparkSql("INSERT INTO shop.synced VALUES (2, DATE '2026-03-02', 'lima')");
        bothRead("synced_rt", "id, city", "1 oslo", "2 lima");

        sql.execute(
                "CREATE OR REPLACE TABLE shop.synced WITH (partitioned_by = ARRAY['city']) AS SELECT 3 id, 'oslo' city");
        for (String name : List.of("synced", "synced_rt", "synced_ro")) {
            bothRead(name, "id, city", "3 oslo");
        }
        assertThatThrownBy(() -> sql.execute("DELETE FROM shop.synced_ro WHERE id = 3"))
                .hasMessageContaining("optimized");
        assertThatThrownBy(() -> sql.execute("ALTER TABLE shop.synced RENAME TO apart"))
                .hasMessageContaining("synced_rt");
        sql.execute("DROP TABLE shop.synced");
        assertThat(sql.firstColumn("SHOW TABLES FROM shop LIKE 'synced%'")).isEmpty();
        assertThat(lake).isDirectoryNotContaining("glob:**/synced*");
    }

    @Test
    void schemaIsDroppedWithItsSyncedNames() throws IOException, SQLException {
        Path folder = lake.resolve("doomed");
        sql.execute("CREATE SCHEMA doomed WITH (location = '%s')".formatted(HiveMetastoreServer.location(folder)));
        sql.execute("CREATE TABLE doomed.t WITH (primary_key = ARRAY['id']) AS SELECT 1 id");
        metastore.sparkSql("INSERT INTO doomed.t VALUES (2)");
        assertThat(sql.firstColumn("SHOW TABLES FROM doomed")).contains("t_ro", "t_rt");
        sql.execute("DROP SCHEMA doomed CASCADE");
        assertThat(folder).isEmptyDirectory();
    }

    private static void bothRead(String table, String columns, String... rows) throws IOException, SQLException {
        String query = "SELECT %s FROM shop.%s ORDER BY 1".formatted(columns, table);
        assertThat(sql.rows(query)).map(row -> String.join(" ", row)).containsExactly(rows);
        assertThat(metastore.sparkSql(query)).containsExactly(rows);
    }
}
