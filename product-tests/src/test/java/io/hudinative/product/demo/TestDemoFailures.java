/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.demo;

import static io.hudinative.product.project.Scripts.script;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.product.project.Outcome;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.server.Ports;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each of these gets one line, before anything is built or started. */
final class TestDemoFailures {
    @Test
    void onlyAnOldJdk(@TempDir Path jdks) throws IOException, InterruptedException {
        Path old = jdks.resolve("jdk 17");
        Files.createDirectories(old.resolve("bin"));
        Files.createSymbolicLink(old.resolve("bin/javac"), Path.of(Project.jdkTool("javac")));
        Files.writeString(old.resolve("release"), "JAVA_VERSION=\"17.0.15\"\n");
        ProcessBuilder demo = script("demo");
        demo.environment().put("JAVA_HOME", old.toString());
        demo.environment().put("JDK_FOLDERS", jdks.toString());
        assertThat(Outcome.of(demo).oneLineFailure())
                .startsWith("demo: no JDK 25 found")
                .contains("JAVA_HOME");
    }

    @Test
    void jdkIsFoundWithoutJavaHome(@TempDir Path jdks) throws IOException, InterruptedException {
        Files.createSymbolicLink(jdks.resolve("my jdk"), Path.of(System.getProperty("java.home")));
        ProcessBuilder demo = script("demo", "--help");
        demo.environment().remove("JAVA_HOME");
        demo.environment().put("JDK_FOLDERS", jdks + "/");
        assertThat(Outcome.of(demo).success()).anyMatch(line -> line.startsWith("Usage: demo"));
    }

    @Test
    void busyPort() throws IOException, InterruptedException {
        try (ServerSocket taken = new ServerSocket(0, 1, Ports.LOOPBACK)) {
            assertThat(failure("--port", String.valueOf(taken.getLocalPort()), "--execute", "SELECT 1"))
                    .startsWith("demo: cannot listen on port " + taken.getLocalPort())
                    .endsWith("choose another with --port");
        }
    }

    @Test
    void folderWithNoTables(@TempDir Path temporary) throws IOException, InterruptedException {
        Path folder = temporary.resolve("my lake");
        Files.createDirectories(folder.resolve("sales/orders"));
        assertThat(failure("--warehouse", folder + "//"))
                .isEqualTo("demo: no Hudi tables in %s: expected <schema>/<table>/.hoodie below it", folder);
    }

    @Test
    void missingFolderIsRelativeToTheCaller(@TempDir Path temporary) throws IOException, InterruptedException {
        assertThat(Outcome.of(script("demo", "--warehouse", "no such/").directory(temporary.toFile()))
                        .oneLineFailure())
                .isEqualTo("demo: there is no folder %s", temporary.toRealPath().resolve("no such"));
    }

    @Test
    void folderAtTheWrongDepth() throws IOException, InterruptedException {
        assertThat(failure("--warehouse", Project.SAMPLE_LAKE + "/rides"))
                .endsWith("it looks like a schema, so pass its parent");
        assertThat(failure("--warehouse", Project.SAMPLE_LAKE + "/rides", "--writes"))
                .endsWith("it looks like a schema, so pass its parent");
        assertThat(failure("--warehouse", Project.SAMPLE_LAKE + "/rides/trips")).contains("trips is a table");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --port=70000              | port 70000 is not between 1 and 65535
            --port=http               | Invalid value for option '--port'
            --verbose                 | Unknown option: '--verbose'
            --execute                 | Missing required parameter for option '--execute'
            --serve --execute=COMMIT  | --serve and --execute cannot be used together
            --warehouse=s3://lake     | --warehouse takes a local folder
            """)
    void badArguments(String arguments, String message) throws IOException, InterruptedException {
        assertThat(failure(arguments.split(" "))).startsWith("demo: " + message);
    }

    private static String failure(String... arguments) throws IOException, InterruptedException {
        return Outcome.of(script("demo", arguments)).oneLineFailure();
    }
}
