/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static io.hudinative.format.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static io.hudinative.format.HudiErrorCode.HUDI_INVALID_METADATA;
import static io.hudinative.format.HudiErrorCode.HUDI_MISSING_FILE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import io.hudinative.connector.testing.Answers;
import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.trino.Session;
import io.trino.filesystem.local.LocalFileSystemFactory;
import io.trino.metastore.Column;
import io.trino.metastore.Database;
import io.trino.metastore.HiveMetastore;
import io.trino.metastore.HiveType;
import io.trino.metastore.PrincipalPrivileges;
import io.trino.metastore.StorageFormat;
import io.trino.metastore.Table;
import io.trino.plugin.hive.metastore.file.FileHiveMetastore;
import io.trino.plugin.hive.metastore.file.FileHiveMetastoreConfig;
import io.trino.spi.NodeVersion;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.Identity;
import io.trino.testing.MaterializedResult;
import io.trino.testing.TestingConnectorSession;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TestMetastoreCatalog {
    private static final TestLake LAKE = TestLake.shared();
    private static final String SOURCE = "v9_mor_event_time";
    private static final String LOCATION = "local:///warehouse/lake/" + SOURCE;
    private static final String PARQUET = "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat";
    private static final String REALTIME = "org.apache.hudi.hadoop.realtime.HoodieParquetRealtimeInputFormat";
    private static final String READ_OPTIMIZED = "hoodie.query.as.ro.table";

    @BeforeAll
    static void registerTables() {
        LAKE.table(SOURCE);
        HiveMetastore metastore = new FileHiveMetastore(
                new NodeVersion("testversion"),
                new LocalFileSystemFactory(LAKE.root()),
                false,
                new FileHiveMetastoreConfig()
                        .setCatalogDirectory("local:///metastore")
                        .setDisableLocationChecks(true));
        for (String schema : List.of("sales", "other", "synced")) {
            metastore.createDatabase(Database.builder()
                    .setDatabaseName(schema)
                    .setOwnerName(Optional.empty())
                    .setOwnerType(Optional.empty())
                    .build());
        }
        Stream.of(
                        table("items_rt", LOCATION, REALTIME, false).setParameter(Table.TABLE_COMMENT, "All items"),
                        table("items", LOCATION + "/", "org.apache.hudi.hadoop.HoodieParquetInputFormat", true),
                        table("by_spark_ro", LOCATION, PARQUET, false)
                                .setParameter("spark.sql.sources.provider", "hudi"),
                        table("plain_parquet", LOCATION, PARQUET, false),
                        capped("capped", 1),
                        table("overtaken", LOCATION, REALTIME, false)
                                .setParameter(CatalogTable.REPLICATED_UP_TO, "29990101000000000"),
                        table("unreplicated", LOCATION, REALTIME, false)
                                .setParameter(CatalogTable.REPLICATED_UP_TO, "0"),
                        table("moved", "local:///nowhere", REALTIME, false),
                        table("misplaced", "no uri", REALTIME, false),
                        synced("by_levels", "year", "month", "day"),
                        synced("by_date", "datestr"),
                        synced("too_few", "year", "month"))
                .forEach(table -> metastore.createTable(table.build(), PrincipalPrivileges.NO_PRIVILEGES));
        LAKE.runner()
                .createCatalog(
                        "registered",
                        "hudi_native",
                        Map.of(
                                "fs.local.enabled",
                                "true",
                                "local.location",
                                LAKE.root().toString(),
                                "hive.metastore",
                                "file",
                                "hudi.register-table-procedure.enabled",
                                "true",
                                "hive.metastore.catalog.dir",
                                "local:///metastore",
                                "hive.metastore.version-compatibility",
                                "UNSAFE_ASSUME_COMPATIBILITY"));
    }

    @ParameterizedTest
    @CsvSource({"items_rt, false", "items, true", "by_spark_ro, false"})
    void takesTheViewFromTheMetastoreAndAllElseFromTheTable(String table, String readOptimized) {
        MaterializedResult expected = LAKE.query(
                TestLake.session()
                        .setCatalogSessionProperty("hudi", "read_optimized", readOptimized)
                        .build(),
                "SELECT * FROM " + SOURCE);

        assertThat(LAKE.query("SELECT * FROM registered.sales." + table)).containsExactlyInAnyOrderElementsOf(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "TABLE registered.synced.\"by_date$files\"",
                "TABLE registered.synced.\"by_date$slices\"",
                "SELECT * FROM TABLE(registered.system.incremental('synced', 'by_date', '0'))",
                "SELECT * FROM TABLE(registered.system.validate('synced', 'by_date'))"
            })
    void aMaskOnAColumnThatOnlyTheMetastoreHasGuardsThePaths(String sql) {
        Session masked =
                TestLake.session().setIdentity(Identity.ofUser("masked")).build();
        assertTrinoExceptionThrownBy(() -> LAKE.query(masked, sql)).hasMessageContaining("column masks");
    }

    @Test
    void aNameThatTheMetastoreTrimsIsNoSecondName() {
        Table stored = table("items", LOCATION, REALTIME, false).build();
        HiveMetastore trimming = Reflection.newProxy(HiveMetastore.class, (_, _, _) -> Optional.of(stored));
        MetastoreCatalog catalog = new MetastoreCatalog(_ -> trimming, 1, "testversion");
        ConnectorSession session = TestingConnectorSession.SESSION;
        assertThat(catalog.open(session, new SchemaTableName("sales", "items"), Optional::of))
                .isPresent();
        assertThat(catalog.open(session, new SchemaTableName("sales", "items "), Optional::of))
                .isEmpty();
        assertThat(catalog.open(session, new SchemaTableName(" sales", "items"), Optional::of))
                .isEmpty();
    }

    @Test
    void showsTheMetastoresComment() {
        assertThat((String) LAKE.query("SHOW CREATE TABLE registered.sales.items_rt")
                        .getOnlyValue())
                .contains("COMMENT 'All items'", "price double COMMENT 'In euros'");
        assertThat(LAKE.query(
                                "SELECT comment FROM system.metadata.table_comments WHERE catalog_name = 'registered' AND comment IS NOT NULL")
                        .getOnlyColumn())
                .containsExactly("All items");
    }

    @Test
    void theReplicatedPolicyCapsTheSnapshot() {
        Session replicated = TestLake.session()
                .setCatalogSessionProperty("registered", "region_policy", "replicated")
                .build();
        Answers answers = Answers.of(SOURCE);
        answers.rows(answers.entries("as_of").get(1)).assertReadFrom(replicated, "registered.sales.capped");
        answers.snapshot().assertReadFrom(replicated, "registered.sales.items_rt");
        answers.snapshot().assertReadFrom(TestLake.session().build(), "registered.sales.capped");
        for (String table : List.of("overtaken", "unreplicated")) {
            assertTrinoExceptionThrownBy(() -> LAKE.query(replicated, "TABLE registered.sales." + table))
                    .hasErrorCode(HUDI_INSTANT_UNAVAILABLE)
                    .hasMessageContaining("last_replication_timestamp");
        }
    }

    @Test
    void viewsLiveInTheMetastore() {
        LAKE.query("CREATE VIEW registered.other.cheap AS SELECT id FROM registered.sales.items_rt WHERE id = 4");
        assertThat(LAKE.query("TABLE registered.other.cheap").getOnlyValue()).isEqualTo(4);
        assertThat(LAKE.query(
                                "SELECT table_type FROM registered.information_schema.tables WHERE table_schema = 'other'")
                        .getOnlyValue())
                .isEqualTo("VIEW");
        assertThat(LAKE.query(
                                "SELECT column_name FROM registered.information_schema.columns WHERE table_schema = 'other'")
                        .getOnlyValue())
                .isEqualTo("id");
        LAKE.query("DROP VIEW registered.other.cheap");
        assertThat(LAKE.query("SHOW TABLES FROM registered.other")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {SOURCE, "v9_mor_time_types", "v9_mor_variant"})
    void registeringAndUnregisteringLeaveTheFilesAlone(String source) {
        LAKE.query("CALL registered.system.register_table(' Other', 'Added', 'local:///warehouse/lake/%s/')"
                .formatted(LAKE.table(source)));
        Answers.of(source).snapshot().assertReadFrom(TestLake.session().build(), "registered.other.added");
        LAKE.query("CALL registered.system.unregister_table('other', 'added')");
        assertThat(LAKE.query("SHOW TABLES FROM registered.other")).isEmpty();
        Answers.of(source).snapshot().assertReadFrom(TestLake.session().build(), source);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            registered.system.register_table('sales', 'items', 'local:///x')   | already exists
            registered.system.register_table('absent', 't', 'local:///x')      | Schema absent not found
            registered.system.register_table('sales', 't', 'local:///x')       | no Hudi table at local:///x
            registered.system.register_table('sales', 't', 'bucket/x')         | is not a URI
            registered.system.register_table('sales', '../t', 'local:///x')    | no slash
            registered.system.register_table('sales', NULL, 'local:///x')      | table_name must not be null
            registered.system.unregister_table('sales', 'plain_parquet')       | Not a Hudi table
            registered.system.unregister_table('sales', 'absent')              | not found
            hudi.system.unregister_table('lake', 't')                          | needs no registration
            """)
    void aBadRegistrationNamesItsCause(String call, String cause) {
        assertThatThrownBy(() -> LAKE.query("CALL " + call)).hasMessageContaining(cause);
    }

    private static Table.Builder capped(String name, int pastEntry) {
        return table(name, LOCATION, REALTIME, false)
                .setParameter(
                        CatalogTable.REPLICATED_UP_TO,
                        Answers.of(SOURCE)
                                .entries("as_of")
                                .get(pastEntry)
                                .get("instant")
                                .asText());
    }

    @Test
    void saysWhyATableCannotBeRead() {
        assertTrinoExceptionThrownBy(() -> LAKE.query("TABLE registered.sales.absent"))
                .hasErrorCode(StandardErrorCode.TABLE_NOT_FOUND);
        assertTrinoExceptionThrownBy(() -> LAKE.query("TABLE registered.sales.plain_parquet"))
                .hasErrorCode(StandardErrorCode.UNSUPPORTED_TABLE_TYPE);
        assertTrinoExceptionThrownBy(() -> LAKE.query("TABLE registered.sales.moved"))
                .hasErrorCode(HUDI_MISSING_FILE)
                .hasMessageContaining("local:///nowhere");
        assertTrinoExceptionThrownBy(() -> LAKE.query("TABLE registered.sales.misplaced"))
                .hasErrorCode(HUDI_INVALID_METADATA)
                .hasMessageContaining("no uri");
    }

    @Test
    void listsTheColumnsOfTheTablesThatCanBeRead() {
        assertThat(LAKE.query("SHOW SCHEMAS FROM registered").getOnlyColumn())
                .containsExactlyInAnyOrder("information_schema", "sales", "other", "synced");
        assertThat(LAKE.query(
                                "SELECT table_name FROM registered.information_schema.columns WHERE table_schema = 'sales' AND column_name = 'price'")
                        .getOnlyColumn())
                .containsExactlyInAnyOrder("items_rt", "items", "by_spark_ro", "capped", "overtaken", "unreplicated");
    }

    private static Table.Builder table(String name, String location, String inputFormat, boolean readOptimized) {
        return Table.builder()
                .setDatabaseName("sales")
                .setTableName(name)
                .setOwner(Optional.empty())
                .setTableType("EXTERNAL_TABLE")
                .setDataColumns(List.of(
                        new Column("stale", HiveType.HIVE_STRING, Optional.empty(), Map.of()),
                        new Column("price", HiveType.HIVE_STRING, Optional.of("In euros"), Map.of())))
                .withStorage(storage -> storage.setLocation(location)
                        .setStorageFormat(StorageFormat.create(
                                "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe",
                                inputFormat,
                                "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat"))
                        .setSerdeParameters(Map.of(READ_OPTIMIZED, Boolean.toString(readOptimized))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        by_levels | year = '2024' AND month = '03' AND day = '02'
        by_levels | CAST(day AS integer) > 1
        by_date   | datestr = '2024-03-02'
        """)
    void partitionColumnsOfTheMetastoreAlonePrune(String table, String condition) {
        QueryTrace trace = QueryTrace.of(
                LAKE.runner(),
                TestLake.session()
                        .setCatalogSessionProperty(
                                "registered",
                                "query_partition_filter_required",
                                String.valueOf(!condition.contains("CAST")))
                        .build(),
                "SELECT id FROM registered.synced.%s WHERE %s".formatted(table, condition));
        assertThat(trace.rows()).extracting(row -> row.getField(0)).containsExactlyInAnyOrder(2, 3);
        assertThat(trace.count("plan.partitionsDropped.path")).isEqualTo(1);
    }

    @Test
    void partitionColumnsOfTheMetastoreAloneAreReadByName() {
        assertThat(LAKE.query("SELECT concat_ws('/', year, month, day) FROM registered.synced.by_levels WHERE id = 0")
                        .getOnlyValue())
                .isEqualTo("2024/03/01");
        assertThat(LAKE.query("TABLE registered.synced.too_few"))
                .containsExactlyInAnyOrderElementsOf(LAKE.query("TABLE v6_cow_synced_day_columns"));
        assertTrinoExceptionThrownBy(() -> LAKE.query("SELECT id FROM registered.synced.too_few WHERE year = '2024'"))
                .hasErrorCode(NOT_SUPPORTED)
                .hasMessageContaining("partition column year");
    }

    private static Table.Builder synced(String name, String... partitionColumns) {
        return table(name, "local:///warehouse/lake/" + LAKE.table("v6_cow_synced_day_columns"), REALTIME, false)
                .setDatabaseName("synced")
                .setPartitionColumns(Stream.of(partitionColumns)
                        .map(column -> new Column(column, HiveType.HIVE_STRING, Optional.empty(), Map.of()))
                        .toList());
    }
}
