/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A table's newest write without its completed file, as it was just before its writer committed. */
public record WithheldCommit(Path file, Path parked) {
    public static WithheldCommit newestOf(Path table) throws IOException {
        Path file = table.resolve(TestTables.latest(TestTables.access(table))
                .timeline()
                .writes()
                .getLast()
                .file()
                .path());
        return new WithheldCommit(file, Files.move(file, table.resolve(".hoodie/withheld-" + file.getFileName())));
    }

    public void complete() {
        try {
            Files.move(parked, file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
