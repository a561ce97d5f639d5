/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.project;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Makes folders that go when this JVM exits, also on Ctrl-C. */
public final class TemporaryFolder {
    private TemporaryFolder() {}

    public static Path create(String prefix) throws IOException {
        return createIn(Path.of(System.getProperty("java.io.tmpdir")), prefix);
    }

    public static Path createIn(Path parent, String prefix) throws IOException {
        Path folder = Files.createTempDirectory(parent, prefix).toRealPath();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> delete(folder)));
        return folder;
    }

    private static void delete(Path folder) {
        try {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
