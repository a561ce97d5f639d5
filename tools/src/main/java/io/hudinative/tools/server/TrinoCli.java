/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.server;

import io.hudinative.tools.project.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Trino's own command line client. */
public record TrinoCli(Path jar) {
    public static TrinoCli fetch() throws IOException, InterruptedException {
        return new TrinoCli(TrinoParts.jars("trino-cli").getFirst());
    }

    public ProcessBuilder command(TrinoServer server, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(
                Project.jdkTool("java"),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                // Without this option, the CLI logs a warning when it runs without a terminal, as in a pipe.
                "-Dorg.jline.terminal.dumb=true",
                "-jar",
                jar.toString(),
                "--server",
                server.uri().toString(),
                "--user",
                TrinoServer.USER));
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }
}
