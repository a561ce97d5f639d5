/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential.live;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What each clean took from a table without partitions, as seen on disk. */
final class CleanerLog {
    private final Path table;
    private final List<List<String>> removed = new ArrayList<>();
    private List<Path> beforeRunningClean = List.of();

    CleanerLog(Path table) {
        this.table = table;
    }

    synchronized void beginClean() throws IOException {
        try (Stream<Path> files = Files.list(table)) {
            beforeRunningClean = files.toList();
        }
    }

    /** Records the files that the running clean removed. It does nothing if no clean is running. */
    synchronized void endClean() {
        if (!beforeRunningClean.isEmpty()) {
            removed.add(removedByRunningClean());
            beforeRunningClean = List.of();
        }
    }

    synchronized int ended() {
        return removed.size();
    }

    /** The names of the files that have gone since that many cleans had ended. */
    synchronized List<String> removedAfter(int cleans) {
        return Stream.concat(removed.stream().skip(cleans).flatMap(List::stream), removedByRunningClean().stream())
                .toList();
    }

    private List<String> removedByRunningClean() {
        return beforeRunningClean.stream()
                .filter(Files::notExists)
                .map(file -> file.getFileName().toString())
                .toList();
    }
}
