/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.server;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.hudinative.tools.project.Programs;
import io.hudinative.tools.project.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Measures a server's heap and threads from outside, with jcmd. */
public record Vitals(TrinoServer server) {
    /** Returns the heap that is in use after a full garbage collection. */
    public long liveHeapMegabytes() throws IOException, InterruptedException {
        // The histogram ends with "Total INSTANCES BYTES".
        List<String> total =
                Splitter.on(CharMatcher.whitespace()).omitEmptyStrings().splitToList(jcmd("GC.class_histogram"));
        return Long.parseLong(total.getLast()) >> 20;
    }

    /** Counts the connector's threads in a kind of dump that includes virtual threads. */
    public long connectorThreads() throws IOException, InterruptedException {
        Path dump = Files.createTempFile("threads-", ".json");
        try {
            jcmd("Thread.dump_to_file", "-overwrite", "-format=json", dump.toString());
            return new ObjectMapper()
                    .readTree(dump.toFile()).required("threadDump").findValuesAsText("name").stream()
                            .filter(name -> name.startsWith("hudi-"))
                            .count();
        } finally {
            Files.delete(dump);
        }
    }

    private String jcmd(String... arguments) throws IOException, InterruptedException {
        server.requireRunning();
        List<String> command = new ArrayList<>(List.of(Project.jdkTool("jcmd"), Long.toString(server.pid())));
        command.addAll(List.of(arguments));
        Path output = Files.createTempFile("jcmd-", ".txt");
        try {
            Programs.run(
                    "jcmd " + arguments[0],
                    new ProcessBuilder(command)
                            .redirectOutput(output.toFile())
                            .redirectError(ProcessBuilder.Redirect.INHERIT));
            return Files.readString(output);
        } finally {
            Files.delete(output);
        }
    }
}
