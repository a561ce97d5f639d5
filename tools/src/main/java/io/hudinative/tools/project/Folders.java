/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.project;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

public final class Folders {
    private Folders() {}

    public interface FileReplicator {
        void replicate(Path file, Path replica) throws IOException;
    }

    public static void deleteIfExists(Path folder) throws IOException {
        if (Files.exists(folder)) {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    /** Copies a folder as hard links, so the copy must lie on the same file system. */
    public static void link(Path folder, Path replica) throws IOException {
        replicate(folder, replica, (file, link) -> Files.createLink(link, file));
    }

    public static void copy(Path folder, Path replica) throws IOException {
        replicate(folder, replica, Files::copy);
    }

    public static void replicate(Path folder, Path replica, FileReplicator replicator) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path target = replica.resolve(folder.relativize(file));
                Files.createDirectories(target.getParent());
                replicator.replicate(file, target);
            }
        }
    }
}
