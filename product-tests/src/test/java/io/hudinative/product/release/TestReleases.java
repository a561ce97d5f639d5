/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.hudinative.product.metastore.RecordedTable;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.server.Plugin;
import io.hudinative.tools.server.PropertiesFile;
import io.hudinative.tools.server.ServerLauncher;
import io.hudinative.tools.server.TrinoParts;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the zips for older releases of Trino. */
@Tag("slow")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
final class TestReleases {
    @ParameterizedTest
    @ValueSource(strings = {"476", "478", "479", "480", "481", "482", "483"})
    void ownClassesLink(String release) throws IOException, InterruptedException {
        assertThat(missing(release).asMap())
                .allSatisfy((user, _) -> assertThat(user).doesNotStartWith("io/hudinative/"));
    }

    @Test
    void librariesLackNothingOn480ThatItsTestedNeighboursHave() throws IOException, InterruptedException {
        assertThat(Sets.difference(
                        missing("480").entries(),
                        Sets.union(missing("479").entries(), missing("481").entries())))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"483, 476, 483", "483, 482, 483", "476, 482, 476 to 481"})
    void anotherReleaseStopsTheServer(String zip, String server, String span) throws IOException, InterruptedException {
        ServerLauncher launcher = launcher(zip).withTrinoVersion(server);
        assertThatThrownBy(() -> launcher.start().close())
                .hasMessageContainingAll(
                        "Trino did not start", "is for Trino %s, but the server is Trino %s".formatted(span, server));
    }

    @ParameterizedTest
    @ValueSource(strings = {"476", "481", "482", "483"})
    void oneCatalogFileWorksInBothSpellings(String release, @TempDir Path lake)
            throws IOException, InterruptedException, SQLException {
        RecordedTable.unpack("v9_mor_trips", lake.resolve("lake"));
        RecordedTable.unpack("v9_mor_variant", lake.resolve("lake"));
        PropertiesFile current = PropertiesFile.directoryCatalog(lake);
        try (TrinoServer server = launcher(release)
                .withCatalog("later", current)
                .withCatalog(
                        "earlier", current.without(Set.of("fs.local.enabled")).with("fs.native-local.enabled", "true"))
                .start()) {
            String join = "SELECT count(*) FROM later.lake.v9_mor_trips JOIN earlier.lake.v9_mor_trips USING (uuid)";
            assertThat(server.query("later", join).values())
                    .isEqualTo(server.query("later", "SELECT count(*) FROM lake.v9_mor_trips")
                            .values())
                    .isNotEqualTo(List.of(List.of(0L)));
            assertThat(server.query(
                                    "later",
                                    "SELECT * FROM TABLE(system.validate('lake', 'v9_mor_trips')) WHERE kind = 'damaged'")
                            .values())
                    .isEmpty();
            assertThat(Files.readString(server.log())).containsPattern("trino-hudi-native \\d\\S+, for Trino");
            String variants = "SELECT count(*) FROM lake.v9_mor_variant";
            if (Integer.parseInt(release) < 482) {
                assertThatThrownBy(() -> server.query("later", variants))
                        .hasMessageContainingAll("variant", "Trino " + release);
            } else {
                assertThat(server.query("later", variants).values()).hasSize(1);
            }
        }
    }

    private static SetMultimap<String, String> missing(String release) throws IOException, InterruptedException {
        return new SpiLinks(TrinoParts.jars("trino-spi", release)).missing(Project.buildPlugin(release));
    }

    @ParameterizedTest
    @ValueSource(strings = {"476", "481", "482"})
    void metastoreKeepsTablesAndViews(String release, @TempDir Path root)
            throws IOException, InterruptedException, SQLException {
        RecordedTable.unpack("v9_mor_nested", root);
        Files.writeString(
                Files.createDirectories(root.resolve("metastore")).resolve(".lake.trinoSchema"),
                "{\"parameters\": {}}");
        PropertiesFile catalog = PropertiesFile.directoryCatalog(root)
                .without(Set.of("hudi.catalog.type", "hudi.catalog.warehouse"))
                .with("hive.metastore", "file")
                .with("hive.metastore.catalog.dir", "local:///metastore")
                .with("hive.metastore.version-compatibility", "UNSAFE_ASSUME_COMPATIBILITY")
                .with("hudi.register-table-procedure.enabled", "true");
        try (TrinoServer server = launcher(release).withCatalog("hudi", catalog).start();
                Connection connection = server.connect("hudi");
                Statement statement = connection.createStatement()) {
            statement.execute("CALL system.register_table('lake', 'nested', 'local:///v9_mor_nested')");
            statement.execute("CREATE VIEW lake.seen AS SELECT * FROM lake.nested");
            assertThat(server.query("hudi", "SELECT * FROM lake.seen ORDER BY _hoodie_record_key")
                            .values())
                    .isNotEmpty()
                    .isEqualTo(server.query("hudi", "SELECT * FROM lake.nested ORDER BY _hoodie_record_key")
                            .values());
        }
    }

    private static ServerLauncher launcher(String release) throws IOException, InterruptedException {
        return new ServerLauncher()
                .withQuickStart()
                .withTrinoVersion(release)
                .withPlugin(Plugin.zip(Project.buildPlugin(release)));
    }
}
