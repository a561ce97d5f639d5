/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import static java.util.stream.Collectors.joining;

import io.hudinative.tools.result.Rows;
import io.hudinative.tools.server.BundledPlugins;
import io.hudinative.tools.server.PropertiesFile;
import io.hudinative.tools.server.ServerLauncher;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Trino's Iceberg connector, on tables to which it has itself applied each commit of a benchmark's table. */
final class IcebergCopy {
    private static final String CATALOG = "iceberg";
    private static final String COMPLETE = "complete";

    private IcebergCopy() {}

    static void install(ServerLauncher launcher) {
        // The Hudi tables use the same codec.
        launcher.withPlugin(BundledPlugins.ICEBERG)
                .withCatalog(CATALOG, catalog(BenchmarkTable.LAKE.getParent(), "GZIP"));
    }

    /** Returns a catalog that keeps its tables in the subfolder "iceberg". */
    static PropertiesFile catalog(Path folder, String codec) {
        return PropertiesFile.EMPTY
                .with("connector.name", "iceberg")
                .with("iceberg.catalog.type", "TESTING_FILE_METASTORE")
                .with("hive.metastore.catalog.dir", "local:///iceberg")
                .with("iceberg.compression-codec", codec)
                .with("iceberg.max-partitions-per-writer", "5000")
                .with("fs.local.enabled", "true")
                .with("local.location", folder.toString());
    }

    /** The copy has the table's own name, and is written when first needed. */
    static Connection connect(Arena arena, BenchmarkTable table) throws SQLException {
        Connection connection = arena.connect(CATALOG);
        Rows written = Rows.query(
                connection,
                "SELECT comment FROM system.metadata.table_comments WHERE catalog_name = '%s' AND schema_name = '%s' AND comment = '%s'"
                        .formatted(CATALOG, table.schema(), COMPLETE));
        if (written.values().isEmpty()) {
            System.err.printf("Writing %s as an Iceberg table (once)%n", table.sqlName());
            JdbcContender.execute(connection, statements(connection, table));
        }
        return connection;
    }

    private static List<String> statements(Connection connection, BenchmarkTable table) throws SQLException {
        String hudi = Arena.Catalogs.LOCAL.warm();
        List<String> instants = Rows.query(
                        connection,
                        "SELECT timestamp FROM %s.%s.\"%s$timeline\" WHERE action = 'deltacommit' ORDER BY 1"
                                .formatted(hudi, table.schema(), table.name()))
                .values()
                .stream()
                .map(List::getFirst)
                .toList();
        List<String> statements = new ArrayList<>(List.of(
                "CREATE SCHEMA IF NOT EXISTS " + table.schema(),
                "DROP TABLE IF EXISTS " + table.sqlName(),
                "CREATE TABLE %s WITH (partitioning = ARRAY['city']) AS SELECT %s FROM %s.%s FOR VERSION AS OF '%s'"
                        .formatted(table.sqlName(), table.columnList(), hudi, table.sqlName(), instants.getFirst())));
        String assignments = table.dataColumns().stream()
                .map(column -> column.name() + " = source." + column.name())
                .collect(joining(", "));
        for (int commit = 1; commit < instants.size(); commit++) {
            statements.add("""
                    MERGE INTO %s target USING (SELECT * FROM TABLE(%s.system.table_changes('%s', '%s', '%s', '%s'))
                        WHERE _change_type <> 'update_preimage') source ON target.uuid = source.uuid
                    WHEN MATCHED AND source._change_type = 'delete' THEN DELETE
                    WHEN MATCHED THEN UPDATE SET %s""".formatted(
                            table.sqlName(),
                            hudi,
                            table.schema(),
                            table.name(),
                            instants.get(commit - 1),
                            instants.get(commit),
                            assignments));
        }
        statements.add("COMMENT ON TABLE %s IS '%s'".formatted(table.sqlName(), COMPLETE));
        return statements;
    }
}
