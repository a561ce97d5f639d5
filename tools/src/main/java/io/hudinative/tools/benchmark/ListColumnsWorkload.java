/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import com.google.common.io.Closer;
import io.hudinative.tools.metastore.HiveMetastoreServer;
import io.hudinative.tools.project.Folders;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.result.Rows;
import io.hudinative.tools.server.BundledPlugins;
import io.hudinative.tools.server.ServerLauncher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/** What a BI tool asks when it connects: every column of a large schema in a Hive metastore. */
record ListColumnsWorkload() implements Workload {
    private static final Path ORIGINAL = Project.SAMPLE_LAKE.resolve("rides/drivers");
    private static final String SCHEMA = "many";
    private static final List<String> TABLES =
            IntStream.range(0, 1000).mapToObj(number -> "drivers_" + number).toList();

    @Override
    public String name() {
        return "list-columns";
    }

    @Override
    public String description() {
        return "The columns of %d tables in a Hive metastore".formatted(TABLES.size());
    }

    @Override
    public int defaultRounds() {
        return 21;
    }

    @Override
    public List<BenchmarkTable> tables(BenchmarkTable table) {
        return List.of();
    }

    @Override
    public void addCatalogs(ServerLauncher launcher, Closer services) throws IOException {
        Path lake = Files.createTempDirectory("list-columns-");
        services.register(() -> Folders.deleteIfExists(lake));
        HiveMetastoreServer metastore = services.register(new HiveMetastoreServer());
        String first = TABLES.getFirst();
        // A hard link cannot leave its file system, so the first table is a copy.
        Folders.replicate(ORIGINAL, lake.resolve(first), Files::copy);
        metastore.sync(SCHEMA, first, lake.resolve(first));
        for (String table : TABLES.subList(1, TABLES.size())) {
            Folders.link(lake.resolve(first), lake.resolve(table));
            metastore.copyEntry(SCHEMA, first, table, lake.resolve(table));
        }
        launcher.withPlugin(BundledPlugins.HIVE)
                .withCatalog("listed_by_hive", metastore.catalog("hive"))
                .withCatalog("listed_by_native", metastore.catalog("hudi_native"));
    }

    @Override
    public List<Contender> contenders(Arena arena, BenchmarkTable table) throws SQLException {
        String sql =
                "SELECT table_name, column_name, data_type FROM information_schema.columns WHERE table_schema = '%s'"
                        .formatted(SCHEMA);
        Connection hive = arena.connect("listed_by_hive");
        Connection ours = arena.connect("listed_by_native");
        // The Hive connector describes no Hudi table, though it lists their columns from the metastore.
        Rows columns = columnsOfAll(ours);
        return List.of(
                new JdbcContender("Hive connector", hive, _ -> sql, _ -> columns),
                new JdbcContender("native", ours, _ -> sql, _ -> columns));
    }

    /** Builds the expected answer by describing one table, so that a listing that leaves tables out is caught. */
    private static Rows columnsOfAll(Connection connection) throws SQLException {
        List<List<String>> columns = Rows.query(connection, "DESCRIBE %s.%s".formatted(SCHEMA, TABLES.getFirst()))
                .values();
        return new Rows(TABLES.stream()
                .flatMap(table -> columns.stream().map(column -> List.of(table, column.get(0), column.get(1))))
                .toList());
    }
}
