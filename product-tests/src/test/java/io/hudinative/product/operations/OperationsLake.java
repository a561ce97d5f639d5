/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.operations;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.hudinative.tools.project.Programs;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.region.NetworkLink;
import io.hudinative.tools.region.S3Server;
import io.hudinative.tools.result.Rows;
import io.hudinative.tools.server.Plugin;
import io.hudinative.tools.server.PropertiesFile;
import io.hudinative.tools.server.ServerLauncher;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.support.TypeBasedParameterResolver;

/**
 * The packaged plugin on a folder of its own, with a catalog for each way to set it up. The tests share one, so name
 * tables apart.
 */
record OperationsLake(Path root, TrinoServer server, S3Server store, NetworkLink link) implements AutoCloseable {
    private static final String KEYS = "pme.environment-key-retriever.";

    static final class Shared extends TypeBasedParameterResolver<OperationsLake> {
        @Override
        public OperationsLake resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .computeIfAbsent(OperationsLake.class, _ -> start(), OperationsLake.class);
        }
    }

    private static OperationsLake start() {
        try {
            Path root = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "operations-");
            for (String folder : List.of("main/lake", "bare/docs", "east/lake", "west/lake")) {
                Files.createDirectories(root.resolve(folder));
            }
            S3Server store = new S3Server("bucket", root.resolve("main"));
            store.start();
            NetworkLink link = new NetworkLink(store.port());
            PropertiesFile main = PropertiesFile.directoryCatalog(root).with("hudi.catalog.warehouse", "local:///main");
            PropertiesFile regions = main.with("hudi.catalog.warehouse", "local:///east")
                    .with("hudi.region.locations", "east=local:///east,west=local:///west")
                    .with("hudi.region.local", "west")
                    .with("hudi.region.failover-enabled", "true")
                    .with("hudi.region.retry-interval", "0s");
            TrinoServer server = new ServerLauncher()
                    .withQuickStart()
                    .withPlugin(Plugin.packaged())
                    .withEnvironment(KEYS + "footer-keys", key("footer"))
                    .withEnvironment(KEYS + "column-keys", key("salary"))
                    .withCatalog("hudi", main)
                    .withCatalog("zoneless", main.with("hudi.zoned-timestamps", "false"))
                    .withCatalog(
                            "options",
                            main.with("hudi.read-table.allowed-locations", " local:///elsewhere/ ")
                                    .with(KEYS + "enabled", "true"))
                    .withCatalog(
                            "absent",
                            main.with("hudi.catalog.warehouse", "local:///absent")
                                    .with("hudi.cache.max-size", "1TB"))
                    .withCatalog("bare", main.with("hudi.catalog.warehouse", "local:///bare"))
                    .withCatalog("disabled", main.with("hudi.catalog.warehouse", "s3://bucket/"))
                    .withCatalog(
                            "denied", S3Server.directoryCatalog("bucket", link).with("s3.aws-secret-key", "another"))
                    .withCatalog("geo", regions)
                    .withCatalog("bounded", regions.with("hudi.region.failover-max-age", "1m"))
                    .withCatalog("mistyped", regions.with("hudi.catalog.warehouse", "local:///main"))
                    .start();
            return new OperationsLake(root, server, store, link);
        } catch (IOException | InterruptedException e) {
            throw new ParameterResolutionException("Trino did not start", e);
        }
    }

    /** Derives an encryption key from its name, as the scenarios of test-tables/encrypted do. */
    private static String key(String name) {
        return name + ":"
                + Base64.getEncoder()
                        .encodeToString(Strings.padEnd(name, 16, ' ').getBytes(UTF_8));
    }

    /** @param folder below the root */
    Path unpack(String testTable, String folder) throws IOException, InterruptedException {
        Path target = Files.createDirectories(root.resolve(folder));
        Path archive = Project.ROOT.resolve("test-tables").resolve(testTable).resolve("table.tar.xz");
        Programs.run(
                "unpacking a table", new ProcessBuilder("tar", "-xf", archive.toString(), "-C", target.toString()));
        return target;
    }

    /** Makes a test table available in the schema {@code lake}, and returns its name there. */
    synchronized String table(String testTable) throws IOException, InterruptedException {
        String name = Path.of(testTable).getFileName().toString();
        if (!Files.exists(root.resolve("main/lake").resolve(name))) {
            unpack(testTable, "main/lake/" + name);
        }
        return name;
    }

    /** Runs the statements in the schema {@code lake}, and returns the rows of the last. */
    List<List<String>> query(String catalog, String... statements) throws SQLException {
        try (Connection connection = server.connect(catalog);
                Statement statement = connection.createStatement()) {
            connection.setSchema("lake");
            for (int index = 0; index < statements.length - 1; index++) {
                statement.execute(statements[index]);
            }
            return Rows.query(connection, statements[statements.length - 1]).values();
        }
    }

    List<String> column(String catalog, String... statements) throws SQLException {
        return Lists.transform(query(catalog, statements), List::getFirst);
    }

    String value(String catalog, String... statements) throws SQLException {
        return Iterables.getOnlyElement(column(catalog, statements));
    }

    /** Waits for a message in the server's log, which is written in the background. */
    void awaitLog(String... parts) throws IOException, InterruptedException {
        Instant deadline = Instant.now().plusSeconds(30);
        while (Files.readAllLines(server.log(), ISO_8859_1).stream()
                .noneMatch(line -> Stream.of(parts).allMatch(line::contains))) {
            assertThat(Instant.now())
                    .as("no line of the log has all of %s", List.of(parts))
                    .isBefore(deadline);
            Thread.sleep(50);
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        link.close();
        store.close();
    }
}
