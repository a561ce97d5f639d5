/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static io.trino.testing.MaterializedResult.resultBuilder;
import static io.trino.testing.QueryAssertions.copyTpchTables;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertThatTrinoException;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import io.hudinative.connector.HudiPlugin;
import io.hudinative.connector.testing.TestLake;
import io.trino.Session;
import io.trino.client.FailureException;
import io.trino.plugin.tpch.TpchPlugin;
import io.trino.spi.QueryId;
import io.trino.testing.BaseConnectorTest;
import io.trino.testing.DistributedQueryRunner;
import io.trino.testing.MaterializedResult;
import io.trino.testing.QueryRunner;
import io.trino.testing.TestingConnectorBehavior;
import io.trino.testing.sql.TestTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Trino's own expectations of a connector that writes, on a directory catalog with a coordinator and two workers. */
@Tag("slow")
final class TestHudiConnectorTest extends BaseConnectorTest {
    // Schemas and tables are folders.
    private static final int LONGEST_FOLDER_NAME = 255;
    private static final String UNCACHED = "uncached";
    private static final String AVRO_NAME = "[\\p{L}_][\\p{L}\\p{Nd}_]*";
    private static final String TEXT_KEYS = "The keys of a Hudi map are of type varchar";
    private static final String NO_DEFAULTS = "does not support default value for column";

    private Map<String, String> properties;

    @Override
    protected QueryRunner createQueryRunner() throws Exception {
        // The tests list every table and column, so they cannot share the warehouse of other classes.
        Path root = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "lake-");
        Files.createDirectories(root.resolve("warehouse").resolve(TestLake.SCHEMA));
        QueryRunner cluster = DistributedQueryRunner.builder(TestLake.session().build())
                .setWorkerCount(2)
                .addCoordinatorProperty("node-scheduler.include-coordinator", "false")
                .build();
        cluster.installPlugin(new TpchPlugin());
        cluster.createCatalog("tpch", "tpch");
        cluster.installPlugin(new HudiPlugin());
        properties = Map.of(
                "fs.local.enabled", "true",
                "local.location", root.toString(),
                "hudi.catalog.type", "directory",
                "hudi.catalog.warehouse", "local:///warehouse",
                // The nodes are in one process, and would share a folder of facts.
                "hudi.facts.max-size", "0B",
                "hudi.writes.enabled", "true");
        cluster.createCatalog("hudi", "hudi_native", properties);
        addUncachedCatalog(cluster);
        copyTpchTables(cluster, "tpch", "tiny", REQUIRED_TPCH_TABLES);
        return cluster;
    }

    private void addUncachedCatalog(QueryRunner cluster) {
        cluster.createCatalog(
                UNCACHED,
                "hudi_native",
                ImmutableMap.<String, String>builder()
                        .putAll(properties)
                        .put("hudi.cache.max-size", "0B")
                        .buildOrThrow());
    }

    /** The test expects only one catalog to list its view, and the uncached one has the same warehouse. */
    @Test
    @Override
    public void testRenameMaterializedView() {
        assertUpdate("DROP CATALOG " + UNCACHED);
        try {
            super.testRenameMaterializedView();
        } finally {
            addUncachedCatalog(getQueryRunner());
        }
    }

    @Override
    protected boolean hasBehavior(TestingConnectorBehavior behavior) {
        return switch (behavior) {
            case SUPPORTS_CREATE_OR_REPLACE_TABLE, SUPPORTS_REPORTING_WRITTEN_BYTES -> true;
            case SUPPORTS_ADD_COLUMN_NOT_NULL_CONSTRAINT,
                    SUPPORTS_DEFAULT_COLUMN_VALUE,
                    SUPPORTS_LIMIT_PUSHDOWN,
                    SUPPORTS_RENAME_SCHEMA,
                    SUPPORTS_TOPN_PUSHDOWN -> false;
            default -> super.hasBehavior(behavior);
        };
    }

    /** Hudi's strings have no length. */
    @Override
    protected MaterializedResult getDescribeOrdersResult() {
        return resultBuilder(getSession(), VARCHAR, VARCHAR, VARCHAR, VARCHAR)
                .row("orderkey", "bigint", "", "")
                .row("custkey", "bigint", "", "")
                .row("orderstatus", "varchar", "", "")
                .row("totalprice", "double", "", "")
                .row("orderdate", "date", "", "")
                .row("orderpriority", "varchar", "", "")
                .row("clerk", "varchar", "", "")
                .row("shippriority", "integer", "", "")
                .row("comment", "varchar", "", "")
                .build();
    }

    @Test
    @Override
    public void testShowCreateTable() {
        assertThat(computeScalar("SHOW CREATE TABLE orders")).isEqualTo("""
                CREATE TABLE hudi.lake.orders (
                   orderkey bigint,
                   custkey bigint,
                   orderstatus varchar,
                   totalprice double,
                   orderdate date,
                   orderpriority varchar,
                   clerk varchar,
                   shippriority integer,
                   comment varchar
                )
                WITH (
                   location = 'local:///warehouse/lake/orders',
                   table_type = 'MERGE_ON_READ'
                )""");
    }

    @Override
    protected boolean isColumnNameRejected(Exception exception, String columnName, boolean delimited) {
        return !columnName.matches(AVRO_NAME) && exception.getMessage().contains("Hudi cannot store the name");
    }

    /** Trino's test begins with a name that Avro does not allow. */
    @Override
    protected void testRenameColumnName(String columnName, boolean delimited) {
        String name = delimited ? "\"" + columnName.replace("\"", "\"\"") + "\"" : columnName;
        try (TestTable table = newTrinoTable("test_rename_column_", "(old_name varchar)")) {
            String rename = "ALTER TABLE %s RENAME COLUMN old_name TO %s".formatted(table.getName(), name);
            if (columnName.matches(AVRO_NAME)) {
                assertUpdate(rename);
                assertTableColumnNames(table.getName(), columnName.toLowerCase(ENGLISH));
            } else {
                assertRefused(() -> assertUpdate(rename), "Hudi cannot store the name");
                assertTableColumnNames(table.getName(), "old_name");
            }
        }
    }

    /** Hudi has no char type, so the values are stored as varchar, without their padding. */
    @Test
    @Override
    public void testCharVarcharComparison() {
        try (TestTable table = newTrinoTable(
                "test_char_varchar",
                "(k, v) AS VALUES (-1, CAST(NULL AS char(3))), (3, CAST('   ' AS char(3))), (6, CAST('x  ' AS char(3)))")) {
            assertThat(getColumnType(table.getName(), "v")).isEqualTo("varchar");
            String select = "SELECT k, v FROM " + table.getName() + " WHERE v = CAST('%s' AS varchar(2))";
            assertQuery(select.formatted(""), "VALUES (3, '')");
            assertQuery(select.formatted("x"), "VALUES (6, 'x')");
            assertQueryReturnsEmptyResult(select.formatted("x "));
        }
    }

    /** The connector takes an empty comment in an Avro schema for none. */
    @Test
    @Override
    public void testAddColumnWithComment() {
        try (TestTable table = newTrinoTable("test_add_col_desc_", "(a varchar)")) {
            assertUpdate("ALTER TABLE " + table.getName() + " ADD COLUMN b varchar COMMENT 'a comment'");
            assertThat(getColumnComment(table.getName(), "b")).isEqualTo("a comment");
            assertUpdate("ALTER TABLE " + table.getName() + " ADD COLUMN c varchar COMMENT ''");
            assertThat(getColumnComment(table.getName(), "c")).isNull();
        }
    }

    @Test
    @Override
    public void testInsertForDefaultColumn() {
        assertRefused(super::testInsertForDefaultColumn, NO_DEFAULTS);
    }

    @Test
    @Override
    public void testSetColumnTypeWithDefaultColumn() {
        assertRefused(super::testSetColumnTypeWithDefaultColumn, NO_DEFAULTS);
    }

    @Override
    protected TestTable createTableWithDefaultColumns() {
        return newTrinoTable("test_default_", "(col_required bigint, col_default integer DEFAULT 43)");
    }

    @Test
    @Override
    public void testDropRowFieldWhenDuplicates() {
        assertRefused(super::testDropRowFieldWhenDuplicates, "Two of its fields have the same name");
    }

    @Test
    @Override
    public void testDropAmbiguousRowFieldCaseSensitivity() {
        assertRefused(super::testDropAmbiguousRowFieldCaseSensitivity, "Two of its fields have the same name");
    }

    @Test
    @Override
    public void testMaterializedViewAllTypes() {
        assertRefused(super::testMaterializedViewAllTypes, "timestamp(9). Hudi keeps microseconds at most");
    }

    @Test
    @Override
    public void testInsertMap() {
        assertRefused(super::testInsertMap, TEXT_KEYS);
        try (TestTable table = newTrinoTable("test_insert_map_", "(col map(varchar, integer))")) {
            assertUpdate("INSERT INTO " + table.getName() + " VALUES map(ARRAY['a'], ARRAY[2])", 1);
            assertThat(query("TABLE " + table.getName())).matches("VALUES map(ARRAY[VARCHAR 'a'], ARRAY[2])");
        }
    }

    @Test
    @Override
    public void testSetFieldMapKeyType() {
        assertRefused(super::testSetFieldMapKeyType, TEXT_KEYS);
    }

    @Test
    @Override
    public void testSetNestedFieldMapKeyType() {
        assertRefused(super::testSetNestedFieldMapKeyType, TEXT_KEYS);
    }

    @Test
    @Override
    public void testSetFieldMapValueType() {
        assertRefused(super::testSetFieldMapValueType, TEXT_KEYS);
        assertWidens("CAST(map(ARRAY['a'], ARRAY[row(2)]) AS map(varchar, row(field %s)))", "col.value.field");
    }

    @Test
    @Override
    public void testSetNestedFieldMapValueType() {
        assertRefused(super::testSetNestedFieldMapValueType, TEXT_KEYS);
        assertWidens(
                "CAST(ARRAY[map(ARRAY['a'], ARRAY[row(2)])] AS array(map(varchar, row(field %s))))",
                "col.element.value.field");
    }

    /** @param value has a place for the type of the field */
    private void assertWidens(String value, String field) {
        try (TestTable table = newTrinoTable("test_widen_", "AS SELECT " + value.formatted("integer") + " AS col")) {
            assertUpdate("ALTER TABLE %s ALTER COLUMN %s SET DATA TYPE bigint".formatted(table.getName(), field));
            assertThat(query("TABLE " + table.getName())).matches("SELECT " + value.formatted("bigint"));
        }
    }

    private static void assertRefused(ThrowingCallable statements, String reason) {
        assertTrinoExceptionThrownBy(statements).hasErrorCode(NOT_SUPPORTED).hasMessageContaining(reason);
    }

    /** The connector has no switch of its own for this. */
    @Override
    protected Session sessionWithProjectionPushdownDisabled(Session session) {
        return Session.builder(session)
                .setSystemProperty("allow_pushdown_into_connectors", "false")
                .build();
    }

    /** The files of Trino's tests are so small that the read of the footer brings all of them. */
    @Override
    protected boolean supportsPhysicalPushdown() {
        return false;
    }

    @Test
    void readsOnlyTheSelectedFieldOfALargeFile() {
        try (TestTable table = newTrinoTable("test_large_row_", """
                AS SELECT CAST(row(orderkey, to_base64(sha512(to_big_endian_64(orderkey * 10 + copy)))) AS row(small bigint, large varchar)) AS root
                FROM orders CROSS JOIN UNNEST(sequence(1, 5)) t(copy)""")) {
            assertThat(bytesRead("SELECT max(root.small) FROM " + table.getName()))
                    .isLessThan(bytesRead("SELECT max(root) FROM " + table.getName()));
        }
    }

    private long bytesRead(String sql) {
        QueryId query = getDistributedQueryRunner()
                .executeWithPlan(withoutSmallFileThreshold(getSession()), sql)
                .queryId();
        return getDistributedQueryRunner()
                .getCoordinator()
                .getQueryManager()
                .getFullQueryInfo(query)
                .getQueryStats()
                .getPhysicalInputDataSize()
                .toBytes();
    }

    /** The tests compare the bytes that two queries read, and a cache would spare the second one the footer. */
    @Override
    protected Session withoutSmallFileThreshold(Session session) {
        return Session.builder(session)
                .setCatalog(UNCACHED)
                .setCatalogSessionProperty(UNCACHED, "parquet_small_file_threshold", "0B")
                .build();
    }

    @Override
    protected Optional<DataMappingTestSetup> filterDataMappingSmokeTestData(DataMappingTestSetup setup) {
        return Optional.of(setup.getTrinoTypeName().matches("time(\\(\\d\\))?") ? setup.asUnsupported() : setup);
    }

    @Override
    protected Optional<SetColumnTypeSetup> filterSetColumnTypesDataProvider(SetColumnTypeSetup setup) {
        return Optional.of(
                switch (setup.sourceColumnType() + " -> " + setup.newColumnType()) {
                    // Both types are stored as the same one of Hudi's, which the column then shows.
                    case "tinyint -> smallint" -> setup.withNewColumnType("integer");
                    case "timestamp(6) -> timestamp(3)" -> setup.withNewColumnType("timestamp(6)");
                    case "varchar(100) -> varchar(50)", "char(25) -> char(20)", "varchar -> char(20)" ->
                        setup.withNewColumnType("varchar");
                    // Hudi stores an instant without its zone.
                    case "timestamp(3) with time zone -> timestamp(6) with time zone" ->
                        setup.withNewValueLiteral("TIMESTAMP '2020-02-12 14:03:00.123000 UTC'");
                    case "bigint -> integer",
                            "bigint -> smallint",
                            "bigint -> tinyint",
                            "decimal(5,3) -> decimal(5,2)",
                            "row(x integer) -> row(\"y\" integer)",
                            "row(x integer, y integer) -> row(\"x\" integer, \"z\" integer)",
                            "row(x integer) -> row(\"x\" integer, \"y\" integer)",
                            "row(x integer, y integer) -> row(\"x\" integer)",
                            "row(x integer, y integer) -> row(\"y\" integer, \"x\" integer)",
                            "row(x integer, y integer) -> row(\"z\" integer, \"y\" integer, \"x\" integer)",
                            "row(x row(a integer, b integer)) -> row(\"x\" row(\"b\" integer, \"a\" integer))" ->
                        setup.asUnsupported();
                    default -> setup;
                });
    }

    @Override
    protected Optional<SetColumnTypeSetup> filterSetFieldTypesDataProvider(SetColumnTypeSetup setup) {
        return filterSetColumnTypesDataProvider(setup);
    }

    @Override
    protected void verifySetColumnTypeFailurePermissible(Throwable failure) {
        assertThatTrinoException(failure)
                .hasErrorCode(NOT_SUPPORTED)
                .hasMessageMatching("Cannot change the type of .*, as only a widening keeps every value");
    }

    @Override
    protected void verifySetFieldTypeFailurePermissible(Throwable failure) {
        verifySetColumnTypeFailurePermissible(failure);
    }

    @Override
    protected void verifyConcurrentUpdateFailurePermissible(Exception failure) {
        assertThat(((FailureException) failure).getFailureInfo().getErrorInfo().getName())
                .isEqualTo(TRANSACTION_CONFLICT.name());
    }

    @Override
    protected void verifyConcurrentAddColumnFailurePermissible(Exception failure) {
        verifyConcurrentUpdateFailurePermissible(failure);
    }

    @Override
    protected void verifyVersionedQueryFailurePermissible(Exception failure) {
        assertThat(failure)
                .hasMessageFindingMatch("Cannot read Hudi table .*\\. The earliest usable instant is \\d+"
                        + "|The version of a Hudi table is an instant such as");
    }

    @Override
    protected String errorMessageForInsertIntoNotNullColumn(String columnName) {
        return "NULL value not allowed for NOT NULL column: " + columnName;
    }

    @Override
    protected OptionalInt maxSchemaNameLength() {
        return OptionalInt.of(LONGEST_FOLDER_NAME);
    }

    @Override
    protected void verifySchemaNameLengthFailurePermissible(Throwable failure) {
        assertThat(failure).hasMessageContaining("cannot be the name of a folder. A name has at most 255 bytes");
    }

    @Override
    protected OptionalInt maxTableNameLength() {
        return OptionalInt.of(LONGEST_FOLDER_NAME);
    }

    @Override
    protected void verifyTableNameLengthFailurePermissible(Throwable failure) {
        verifySchemaNameLengthFailurePermissible(failure);
    }
}
