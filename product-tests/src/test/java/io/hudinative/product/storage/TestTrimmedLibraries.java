/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.tools.project.Project;
import io.hudinative.tools.result.Rows;
import io.hudinative.tools.server.Plugin;
import io.hudinative.tools.server.Ports;
import io.hudinative.tools.server.PropertiesFile;
import io.hudinative.tools.server.ServerLauncher;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The zip leaves out much of what Trino's libraries bring along. This shows that they work without it. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
final class TestTrimmedLibraries {
    @TempDir
    private static Path root;

    @AutoClose
    private static GcsMock gcs;

    @AutoClose
    private static AzureMock azure;

    @AutoClose
    private static TrinoServer server;

    @BeforeAll
    static void start() throws IOException, InterruptedException, GeneralSecurityException {
        Bucket lake = new Bucket(Project.SAMPLE_LAKE);
        gcs = new GcsMock(lake);
        azure = new AzureMock(lake, root);
        Path metastore =
                Files.createDirectories(root.resolve("metastore/shared")).getParent();
        Files.writeString(metastore.resolve(".shared.trinoSchema"), "{\"parameters\": {}}");
        PropertiesFile connector = PropertiesFile.EMPTY.with("connector.name", "hudi_native");
        server = new ServerLauncher()
                .withQuickStart()
                .withJvmOptions(azure.jvmOptions())
                .withPlugin(Plugin.packaged())
                .withCatalog("disk", PropertiesFile.directoryCatalog(Project.SAMPLE_LAKE))
                .withCatalog("gcs", gcs.catalog())
                .withCatalog("azure", azure.catalog())
                .withCatalog("cached", gcs.catalog().with(FileCache.in(root.resolve("cache"))))
                .withCatalog(
                        "hadoop",
                        PropertiesFile.fromEtc("examples/hdfs_directory.properties")
                                .with("hudi.catalog.warehouse", "file://" + Project.SAMPLE_LAKE))
                .withCatalog(
                        "files",
                        connector
                                .with("hive.metastore", "file")
                                .with("hive.metastore.catalog.dir", "local:///")
                                .with("hive.metastore.version-compatibility", "UNSAFE_ASSUME_COMPATIBILITY")
                                .with("fs.local.enabled", "true")
                                .with("local.location", metastore.toString()))
                // This catalog is never queried, but the server would not start if its metastore client lacked a class.
                .withCatalog(
                        "thrift",
                        connector.with(
                                "hive.metastore.uri",
                                "thrift://%s:%d".formatted(Ports.LOOPBACK.getHostAddress(), Ports.anyFree())))
                .start();
    }

    @ParameterizedTest
    @ValueSource(strings = {"gcs", "azure", "cached", "hadoop"})
    void readsWhatTheDiskHolds(String catalog) throws IOException, SQLException {
        for (String sql : List.of("SHOW TABLES FROM rides", "SELECT * FROM rides.trips")) {
            Rows rows = server.query(catalog, sql);
            assertThat(rows.values()).isNotEmpty();
            assertThat(rows.matches(server.query("disk", sql))).as(sql).isTrue();
        }
        assertThat(Files.readString(server.log())).doesNotContain("NoClassDefFoundError", "UnsatisfiedLinkError");
    }

    @Test
    void makesAndReadsAView() throws SQLException {
        try (Connection connection = server.connect("files");
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE VIEW shared.answer AS SELECT 42 AS value");
        }
        assertThat(server.query("files", "SELECT * FROM shared.answer").values())
                .containsExactly(List.of("42"));
    }
}
