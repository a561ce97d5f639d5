/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.project;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.tools.project.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The script runs on folders that are laid out as on EMR, where Trino is not installed yet when it runs. */
final class TestEmrBootstrap {
    @TempDir
    private Path node;

    private Outcome bootstrap(String label) throws IOException, InterruptedException {
        Path info = Files.writeString(node.resolve("info.json"), "{\n  \"releaseLabel\" : \"%s\"\n}".formatted(label));
        ProcessBuilder script = new ProcessBuilder(
                Project.ROOT.resolve("deploy/emr-bootstrap.sh").toString(), Project.PLUGIN_ZIP.toString());
        script.environment()
                .putAll(Map.of("PLUGIN_DIR", node.resolve("plugin").toString(), "EMR_INFO", info.toString()));
        return Outcome.of(script);
    }

    @ParameterizedTest
    @CsvSource({
        "emr-7.12.0, Trino 476",
        "emr-7.13.0, Trino 479",
        "emr-7.9.0, older than 476",
        "emr-6.15.0, older than 476",
        "emr-99.0.0, --trino N"
    })
    void aZipThatMayNotFitIsNotInstalled(String label, String reason) throws IOException, InterruptedException {
        assertThat(bootstrap(label).oneLineFailure()).contains(reason);
        assertThat(node.resolve("plugin")).doesNotExist();
    }

    @Test
    void theReleaseOfAnInstalledTrinoCounts() throws IOException, InterruptedException {
        Files.createFile(Files.createDirectory(node.resolve("lib")).resolve("io.trino_trino-spi-482-amzn-1.jar"));
        assertThat(bootstrap("emr-99.0.0").oneLineFailure()).contains("Trino 482");
    }
}
