/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** A run of bin/flink-write, from one of its scenario's pauses to the next. */
final class FlinkProcess implements AutoCloseable {
    // The limit is generous because the first run also downloads Flink.
    private static final int MINUTES_PER_JOB = 10;

    private final Process process;
    private final Path log;

    FlinkProcess(Path scenario, Path out) throws IOException {
        this.log = scenario.resolveSibling("flink.log");
        this.process = new ProcessBuilder(
                        Path.of(System.getProperty("project.root"), "bin/flink-write")
                                .toString(),
                        scenario.toString(),
                        "--out",
                        out.toString())
                .redirectError(log.toFile())
                .start();
    }

    void awaitPause() {
        boolean paused = CompletableFuture.supplyAsync(
                        () -> process.inputReader(UTF_8).lines().anyMatch("paused"::equals))
                .completeOnTimeout(false, MINUTES_PER_JOB, MINUTES)
                .join();
        checkState(paused, "Flink failed or hangs: see %s", log);
    }

    void resume() throws IOException {
        process.outputWriter(UTF_8).append('\n').flush();
    }

    /** Closes the process's input, which ends the scenario at its next pause. */
    @Override
    public void close() throws IOException {
        try {
            process.getOutputStream().close();
            process.onExit().completeOnTimeout(process, 10, SECONDS).join();
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }
}
