/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A program that works in steps: it reports the end of each, and waits for a line before the next. */
final class SteppedProgram implements AutoCloseable {
    private final Process process;
    private final String endOfStep;
    private final Path log;
    private int steps;

    /** @param endOfStep how the line ends that the program prints after a step */
    SteppedProgram(ProcessBuilder program, Path log, String endOfStep) throws IOException {
        // A pipe would fill up between steps, and stop the program.
        this.process =
                program.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        this.log = log;
        this.endOfStep = endOfStep;
    }

    /** Returns false if the program ended instead. */
    boolean awaitStep() throws IOException, InterruptedException {
        while (output().lines().filter(line -> line.endsWith(endOfStep)).count() == steps) {
            if (process.waitFor(200, MILLISECONDS)) {
                return false;
            }
        }
        steps++;
        return true;
    }

    void proceed(String line) throws IOException {
        process.outputWriter().append(line).append('\n').flush();
    }

    String output() throws IOException {
        return Files.readString(log, ISO_8859_1);
    }

    @Override
    public void close() {
        List<ProcessHandle> children = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        children.forEach(ProcessHandle::destroyForcibly);
    }
}
