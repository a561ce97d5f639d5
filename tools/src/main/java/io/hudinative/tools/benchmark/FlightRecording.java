/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import io.hudinative.tools.project.Programs;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;

/** A JFR profile of the server that is being recorded. */
record FlightRecording(TrinoServer server) {
    /** Returns the JVM options without which samples in inlined code are charged to the nearest safepoint. */
    static String[] jvmOptions() {
        return new String[] {
            "-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints", "-XX:FlightRecorderOptions:stackdepth=256"
        };
    }

    static FlightRecording start(TrinoServer server) throws IOException, InterruptedException {
        FlightRecording recording = new FlightRecording(server);
        recording.jcmd("JFR.start", "settings=profile");
        return recording;
    }

    void stopAndSave(Path file) throws IOException, InterruptedException {
        jcmd("JFR.stop", "filename=\"" + file.toAbsolutePath() + "\"");
    }

    private void jcmd(String command, String option) throws IOException, InterruptedException {
        Programs.run(
                command,
                new ProcessBuilder(
                                Project.jdkTool("jcmd"),
                                String.valueOf(server.pid()),
                                command,
                                "name=benchmark",
                                option)
                        .redirectOutput(Redirect.DISCARD)
                        .redirectError(Redirect.INHERIT));
    }
}
