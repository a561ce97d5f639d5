/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.metastore;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.hudinative.tools.metastore.HiveMetastoreServer;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.server.BundledPlugins;
import io.hudinative.tools.server.Plugin;
import io.hudinative.tools.server.PropertiesFile;
import io.hudinative.tools.server.ServerLauncher;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * The packaged plugin on a real Hive metastore that Hudi's Hive sync and Spark SQL filled, beside Trino's Hudi and Hive
 * connectors. The catalogs "bundled" and "ours" are one file but for connector.name. "extended" adds our own
 * properties.
 */
@Tag("slow")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
final class TestHiveMetastore {
    private static final List<String> COPY_ON_WRITE = List.of(
            "v6_cow_archived",
            "v6_cow_cdc_before",
            "v8_cow_cdc_key_only",
            "v8_cow_both_key_encodings",
            "v9_cow_trips",
            "v9_cow_replace");
    private static final List<String> MERGE_ON_READ = List.of("v6_mor_trips", "v8_mor_trips", "v9_mor_trips");
    private static final Map<String, RecordedTable> TABLES = new HashMap<>();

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
        for (String name : Iterables.concat(COPY_ON_WRITE, MERGE_ON_READ)) {
            TABLES.put(name, RecordedTable.unpack(name, lake));
            metastore.sync("synced", name, TABLES.get(name).folder());
        }
        Path trips = TABLES.get("v9_mor_trips").folder();
        metastore.sync("synced", "bare_read_optimized", trips, "hoodie.datasource.hive_sync.table.strategy=RO");
        metastore.sync("mixed", "sound", TABLES.get("v9_cow_trips").folder());
        metastore.copyEntry("mixed", "sound", "broken", Files.createDirectory(lake.resolve("emptied")));
        writeWithSpark();
        metastore.useLocalScheme();

        PropertiesFile file = metastore.catalog("hudi").with(everyBundledProperty());
        PropertiesFile ours = file.with("connector.name", "hudi_native");
        server = new ServerLauncher()
                .withQuickStart()
                .withPlugin(Plugin.packaged())
                .withPlugin(BundledPlugins.HUDI)
                .withPlugin(BundledPlugins.HIVE)
                .withCatalog("bundled", file)
                .withCatalog("ours", ours)
                .withCatalog(
                        "extended",
                        ours.with("hudi.hive-catalog-name", "hive")
                                .with("hudi.register-table-procedure.enabled", "true"))
                .withCatalog("hive", metastore.catalog("hive").with("hive.hudi-catalog-name", "extended"))
                .start();
        sql = new Sql(server.connect("ours"));
    }

    private static void writeWithSpark() throws IOException {
        metastore.sparkSql("CREATE DATABASE spark");
        metastore.sparkSql("""
                CREATE TABLE spark.orders (id int COMMENT 'The key', price double, region string COMMENT 'Where it was sold')
                USING hudi PARTITIONED BY (region) COMMENT 'All orders' TBLPROPERTIES (primaryKey = 'id')""");
        metastore.sparkSql(
                "INSERT INTO spark.orders VALUES (1, 1.5, 'north'), (2, 2.5, 'south'), (3, 3.5, 'unsynced')");
        metastore.forgetPartition("spark", "orders", "region=unsynced");
        metastore.sparkSql("CREATE TABLE mixed.plain STORED AS PARQUET AS SELECT 7 AS id");
    }

    private static PropertiesFile everyBundledProperty() throws IOException {
        return PropertiesFile.read(Project.ROOT.resolve("product-tests/src/test/resources/bundled-hudi.properties"));
    }

    @ParameterizedTest
    @FieldSource("COPY_ON_WRITE")
    void agreesWithBundledConnector(String table) throws SQLException {
        assertThat(sql.rows("DESCRIBE ours.synced." + table)).isEqualTo(sql.rows("DESCRIBE bundled.synced." + table));
        assertThat(sql.rows("TABLE ours.synced." + table))
                .containsExactlyInAnyOrderElementsOf(sql.rows("TABLE bundled.synced." + table));
        TABLES.get(table).assertReadAs(sql.connection(), "synced." + table, "snapshot");
    }

    @ParameterizedTest
    @FieldSource("MERGE_ON_READ")
    void readsEachNameThatHiveSyncGives(String name) throws SQLException {
        RecordedTable table = TABLES.get(name);
        table.assertReadAs(sql.connection(), "synced." + name + "_ro", "read_optimized");
        table.assertReadAs(sql.connection(), "synced." + name + "_rt", "snapshot");
        table.assertReadAs(sql.connection(), "synced." + name, "snapshot");
    }

    @Test
    void bareNameCanBeReadOptimized() throws SQLException {
        TABLES.get("v9_mor_trips").assertReadAs(sql.connection(), "synced.bare_read_optimized", "read_optimized");
    }

    @Test
    void readsPartitionThatWasNeverSynced() throws SQLException {
        assertThat(sql.firstColumn("SELECT region FROM bundled.spark.orders"))
                .containsExactlyInAnyOrder("north", "south");
        assertThat(sql.rows("SELECT id, price, region FROM spark.orders ORDER BY id"))
                .containsExactly(
                        List.of("1", "1.5", "north"), List.of("2", "2.5", "south"), List.of("3", "3.5", "unsynced"));
        assertThat(sql.firstColumn("SELECT id FROM spark.orders WHERE region = 'unsynced'"))
                .containsExactly("3");
    }

    @Test
    void showsComments() throws SQLException {
        assertThat(
                        sql.firstColumn(
                                "SELECT comment FROM system.metadata.table_comments WHERE catalog_name = 'ours' AND schema_name = 'spark'"))
                .containsExactly("All orders");
        assertThat(sql.firstColumn("SHOW CREATE TABLE spark.orders").getFirst())
                .contains(
                        "id integer COMMENT 'The key'",
                        "region varchar COMMENT 'Where it was sold'",
                        "COMMENT 'All orders'");
    }

    @Test
    void takesEverySessionPropertyOfBundledConnector() throws SQLException {
        Map<String, List<String>> ours = sessionProperties("ours");
        Map<String, List<String>> bundled = sessionProperties("bundled");
        assertThat(Sets.difference(bundled.keySet(), ours.keySet()))
                .as("hidden, as they have no effect")
                .containsExactlyInAnyOrder(
                        "use_parquet_column_names", "split_generator_parallelism", "ignore_absent_partitions");
        assertThat(ours).containsAllEntriesOf(Maps.filterKeys(bundled, ours::containsKey));

        try (Sql session = new Sql(server.connect("ours"))) {
            for (Map.Entry<String, List<String>> property : bundled.entrySet()) {
                String value = property.getValue().getFirst();
                String literal = switch (property.getValue().getLast()) {
                    case "varchar" -> "'" + value + "'";
                    case "array(varchar)" -> value.replace("[", "ARRAY['").replace("]", "']");
                    default -> value;
                };
                session.execute("SET SESSION ours.%s = %s".formatted(property.getKey(), literal));
            }
            TABLES.get("v9_cow_trips").assertReadAs(session.connection(), "synced.v9_cow_trips", "snapshot");
        }
    }

    /** Returns the default and the type of each of the catalog's session properties. */
    private static Map<String, List<String>> sessionProperties(String catalog) throws SQLException {
        return sql.rows("SHOW SESSION LIKE '%s.%%'".formatted(catalog)).stream()
                .collect(toImmutableMap(
                        row -> row.getFirst().substring(catalog.length() + 1), row -> row.subList(2, 4)));
    }

    @Test
    void sharesViewsWithHiveConnector() throws SQLException {
        sql.execute("CREATE VIEW ours.default.made_here AS SELECT * FROM ours.synced.v9_mor_trips_rt");
        sql.execute("CREATE VIEW hive.default.made_in_hive AS SELECT * FROM ours.synced.v9_mor_trips_ro");
        assertThat(sql.firstColumn("SELECT table_name FROM information_schema.views WHERE table_schema = 'default'"))
                .containsExactlyInAnyOrder("made_here", "made_in_hive");
        for (String catalog : List.of("ours", "hive")) {
            TABLES.get("v9_mor_trips").assertReadAs(sql.connection(), catalog + ".default.made_here", "snapshot");
            TABLES.get("v9_mor_trips")
                    .assertReadAs(sql.connection(), catalog + ".default.made_in_hive", "read_optimized");
        }
        sql.execute("DROP VIEW ours.default.made_here");
        sql.execute("DROP VIEW ours.default.made_in_hive");
        assertThat(sql.rows("SHOW TABLES FROM hive.default")).isEmpty();
    }

    @Test
    void registersAndUnregisters() throws SQLException {
        RecordedTable trips = TABLES.get("v8_mor_trips");
        String register = "CALL %s.system.register_table('synced', 'registered', '%s')";
        assertThatThrownBy(() -> sql.execute(register.formatted("ours", trips.location())))
                .hasMessageContaining("hudi.register-table-procedure.enabled");

        sql.execute(register.formatted("extended", trips.location()));
        trips.assertReadAs(sql.connection(), "ours.synced.registered", "snapshot");
        trips.assertReadAs(sql.connection(), "hive.synced.registered", "snapshot");
        assertThatThrownBy(() -> sql.execute(register.formatted("extended", trips.location())))
                .hasMessageContaining("already exists");

        sql.execute("CALL extended.system.unregister_table('synced', 'registered')");
        assertThat(sql.firstColumn("SHOW TABLES FROM synced")).doesNotContain("registered");
        trips.assertReadAs(sql.connection(), "synced.v8_mor_trips", "snapshot");
    }

    @Test
    void unregisteringManagedTableKeepsItsFiles() throws IOException, SQLException {
        Path folder = lake.resolve("managed");
        metastore.sparkSql("CREATE DATABASE managed LOCATION '%s'".formatted(HiveMetastoreServer.location(folder)));
        metastore.sparkSql("CREATE TABLE managed.kept (id int) USING hudi");
        sql.execute("CALL extended.system.unregister_table('managed', 'kept')");
        assertThat(sql.rows("SHOW TABLES FROM managed")).isEmpty();
        assertThat(folder.resolve("kept/.hoodie/hoodie.properties")).exists();
    }

    @Test
    void hiveCatalogRedirectsHudiTables() throws SQLException {
        TABLES.get("v6_mor_trips").assertReadAs(sql.connection(), "hive.synced.v6_mor_trips_rt", "snapshot");
        TABLES.get("v6_mor_trips").assertReadAs(sql.connection(), "hive.synced.v6_mor_trips_ro", "read_optimized");
        assertThat(sql.firstColumn("SELECT count(*) FROM hive.spark.orders")).containsExactly("3");
        assertThat(sql.rows("TABLE hive.synced.\"v6_mor_trips_rt$timeline\""))
                .isNotEmpty()
                .isEqualTo(sql.rows("TABLE ours.synced.\"v6_mor_trips_rt$timeline\""));
    }

    @Test
    void redirectsOtherTablesToHiveCatalog() throws SQLException {
        assertThat(sql.firstColumn("TABLE extended.mixed.plain")).containsExactly("7");
        assertThatThrownBy(() -> sql.rows("TABLE ours.mixed.plain"))
                .hasMessageContaining("Not a Hudi table: mixed.plain");
    }

    @Test
    void listsAroundBrokenAndForeignTables() throws SQLException {
        assertThatThrownBy(() -> sql.rows("TABLE mixed.broken")).hasMessageContaining("hoodie.properties");
        DatabaseMetaData metadata = sql.connection().getMetaData();
        assertThat(values(metadata.getTables("ours", "mixed", "%", null), "TABLE_NAME"))
                .containsExactly("broken", "plain", "sound");
        assertThat(values(metadata.getColumns("ours", "mixed", "%", "%"), "TABLE_NAME"))
                .containsOnly("sound");
        assertThat(values(metadata.getColumns("ours", "mixed", "%", "%"), "COLUMN_NAME"))
                .isEqualTo(sql.firstColumn("DESCRIBE mixed.sound"));
        assertThat(values(metadata.getColumns("extended", "mixed", "%", "%"), "TABLE_NAME"))
                .containsOnly("plain", "sound");
        assertThat(values(metadata.getColumns("ours", "mixed", "broken", "%"), "TABLE_NAME"))
                .isEmpty();
    }

    private static List<String> values(ResultSet result, String column) throws SQLException {
        try (result) {
            List<String> values = new ArrayList<>();
            while (result.next()) {
                values.add(result.getString(column));
            }
            return values;
        }
    }
}
