/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import io.trino.filesystem.Location;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Fills two gaps of Trino's local file system by asking the disk directly: its listings skip symbolic links, and it
 * reports a file that it may not read as absent.
 *
 * @param root the folder that {@code local:///} stands for, if the catalog has one
 * @param fileRoot the same for {@code file:///}, which is how Spark and a Hive metastore spell local folders
 */
public record LocalDisk(Optional<Path> root, Optional<Path> fileRoot) {
    public static final LocalDisk NONE = new LocalDisk(Optional.empty());

    /** Trino's local file system serves both schemes from one root. */
    public LocalDisk(Optional<Path> root) {
        this(root, root);
    }

    /** Returns the names of the folder's symbolic links to other folders. */
    List<String> linkedFolderNames(Location folder) throws IOException {
        Path path = path(folder).filter(Files::isDirectory).orElse(null);
        if (path == null) {
            return List.of();
        }
        try (Stream<Path> children = Files.list(path)) {
            return children.filter(child -> Files.isSymbolicLink(child) && Files.isDirectory(child))
                    .map(child -> child.getFileName().toString())
                    .toList();
        }
    }

    /**
     * Lists the files below a folder that is itself a symbolic link, with paths that start with the prefix. For any
     * other folder the list is empty.
     */
    List<StoredFile> filesBehindLink(Location folder, String prefix) throws IOException {
        Path link = path(folder)
                .filter(path -> Files.isSymbolicLink(path) && Files.isDirectory(path))
                .orElse(null);
        if (link == null) {
            return List.of();
        }
        Path real = link.toRealPath();
        List<StoredFile> files = new ArrayList<>();
        try (Stream<Path> all = Files.walk(real)) {
            for (Path file : all.filter(Files::isRegularFile).toList()) {
                files.add(new StoredFile(
                        StoredFile.join(prefix, real.relativize(file).toString()),
                        Files.size(file),
                        Files.getLastModifiedTime(file).toMillis()));
            }
        }
        return files;
    }

    /** Returns whether this process is denied access to the file, or to a folder on the way to it. */
    boolean denies(Location file) {
        Path path = path(file).orElse(null);
        if (path == null) {
            return false;
        }
        try {
            path.getFileSystem().provider().checkAccess(path, AccessMode.READ);
            return false;
        } catch (IOException e) {
            return e instanceof AccessDeniedException;
        }
    }

    /** Returns the path that a local location stands for. */
    public Optional<Path> path(Location location) {
        Optional<Path> base = switch (location.scheme().orElse("")) {
            case "local" -> root;
            case "file" -> fileRoot;
            default -> Optional.empty();
        };
        return base.map(folder -> folder.resolve(location.path()));
    }
}
