/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.project;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.MoreCollectors;
import com.google.common.hash.Hashing;
import io.hudinative.tools.project.Project;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the contents of the plugin's zip. */
final class TestPackage {
    @AutoClose
    private static FileSystem zip;

    private static Path plugin;

    @BeforeAll
    static void open() throws IOException {
        zip = FileSystems.newFileSystem(Project.PLUGIN_ZIP);
        plugin = list(zip.getPath("/")).stream().collect(MoreCollectors.onlyElement());
    }

    @Test
    void isUnder150Megabytes() throws IOException {
        assertThat(Files.size(Project.PLUGIN_ZIP)).isLessThan(150_000_000);
    }

    @Test
    void holdsTheLicense() throws IOException {
        assertThat(Files.readString(plugin.resolve("LICENSE")))
                .isEqualTo(Files.readString(Project.ROOT.resolve("LICENSE")));
    }

    @ParameterizedTest
    @ValueSource(strings = {".", "hdfs"})
    void theSbomAndTheNoticeListEachJar(String name) throws IOException {
        Path folder = plugin.resolve(name);
        JsonNode sbom = new ObjectMapper().readTree(Files.readString(folder.resolve("sbom.cdx.json")));
        assertThat(sbom.required("bomFormat").asText()).isEqualTo("CycloneDX");
        List<String> notice = Files.readAllLines(plugin.resolve("NOTICE"));

        List<String> listed = new ArrayList<>();
        for (JsonNode library : sbom.required("components")) {
            String artifact = library.required("name").asText();
            assertThat(notice)
                    .contains(String.join(
                            ":",
                            library.required("group").asText(),
                            artifact,
                            library.required("version").asText()));
            // The zip has only some classes of these libraries, so there is no jar to compare with their hashes.
            if (!List.of("coral", "fastutil", "rocksdbjni").contains(artifact)) {
                library.path("hashes")
                        .valueStream()
                        .filter(hash -> hash.required("alg").asText().equals("SHA-256"))
                        .forEach(hash -> listed.add(hash.required("content").asText()));
            }
        }

        List<String> held = new ArrayList<>();
        for (Path file : list(folder)) {
            if (file.toString().endsWith(".jar")) {
                held.add(Hashing.sha256().hashBytes(Files.readAllBytes(file)).toString());
                assertThat(listed).as("%s", file).contains(held.getLast());
            }
        }
        assertThat(held).isNotEmpty().containsExactlyInAnyOrderElementsOf(listed);
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }
}
