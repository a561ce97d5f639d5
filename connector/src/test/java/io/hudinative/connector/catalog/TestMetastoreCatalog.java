/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static io.hudinative.metadata.HudiErrorCode.HUDI_INVALID_METADATA;
import static io.hudinative.metadata.HudiErrorCode.HUDI_MISSING_FILE;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.TestLake;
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
import io.trino.testing.MaterializedResult;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
        metastore.createDatabase(Database.builder()
                .setDatabaseName("sales")
                .setOwnerName(Optional.empty())
                .setOwnerType(Optional.empty())
                .build());
        Stream.of(
                        table("items_rt", LOCATION, REALTIME, false).setParameter(Table.TABLE_COMMENT, "All items"),
                        table("items", LOCATION + "/", "org.apache.hudi.hadoop.HoodieParquetInputFormat", true),
                        table("by_spark_ro", LOCATION, PARQUET, false)
                                .setParameter("spark.sql.sources.provider", "hudi"),
                        table("plain_parquet", LOCATION, PARQUET, false),
                        table("moved", "local:///nowhere", REALTIME, false),
                        table("misplaced", "no uri", REALTIME, false))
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

    @Test
    void showsTheMetastoresComment() {
        assertThat((String) LAKE.query("SHOW CREATE TABLE registered.sales.items_rt")
                        .getOnlyValue())
                .contains("COMMENT 'All items'");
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
                .containsExactlyInAnyOrder("information_schema", "sales");
        assertThat(LAKE.query(
                                "SELECT table_name FROM registered.information_schema.columns WHERE table_schema = 'sales' AND column_name = 'price'")
                        .getOnlyColumn())
                .containsExactlyInAnyOrder("items_rt", "items", "by_spark_ro");
    }

    private static Table.Builder table(String name, String location, String inputFormat, boolean readOptimized) {
        return Table.builder()
                .setDatabaseName("sales")
                .setTableName(name)
                .setOwner(Optional.empty())
                .setTableType("EXTERNAL_TABLE")
                .setDataColumns(List.of(new Column("stale", HiveType.HIVE_STRING, Optional.empty(), Map.of())))
                .withStorage(storage -> storage.setLocation(location)
                        .setStorageFormat(StorageFormat.create(
                                "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe",
                                inputFormat,
                                "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat"))
                        .setSerdeParameters(Map.of(READ_OPTIMIZED, Boolean.toString(readOptimized))));
    }
}
