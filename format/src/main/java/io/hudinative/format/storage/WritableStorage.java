/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static io.hudinative.format.HudiErrorCode.HUDI_INVALID_METADATA;
import static io.hudinative.format.HudiErrorCode.HUDI_UNSAFE_WRITE;
import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import com.google.common.io.CountingOutputStream;
import io.airlift.log.Logger;
import io.hudinative.format.TimeLimit;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Changes the files below one location. All paths are relative to it. Trino's file systems differ in what they do
 * atomically, so each method here states a guarantee and keeps it on every store.
 */
public final class WritableStorage {
    /** Files are prepared here, on stores that show a file while it is being written. */
    public static final String DRAFTS = ".hoodie/.trino/drafts";

    private static final int DELETED_AT_ONCE = 250;
    private static final Set<String> OBJECT_STORES = Set.of("s3", "s3a", "s3n", "gs", "abfs", "abfss", "wasb", "wasbs");

    private final TrinoFileSystem fileSystem;
    private final Location location;
    private final LocalDisk disk;
    private final TimeLimit timeLimit;

    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private interface Change {
        void make() throws IOException;
    }

    public WritableStorage(TrinoFileSystem fileSystem, Location location, LocalDisk disk, TimeLimit timeLimit) {
        this.fileSystem = fileSystem;
        this.location = location;
        this.disk = disk;
        this.timeLimit = Locations.isLocal(location) ? TimeLimit.NONE : timeLimit;
    }

    public Location location() {
        return location;
    }

    /** Returns the storage of another location, with the same credentials. */
    public WritableStorage at(Location other) {
        return new WritableStorage(fileSystem, other, disk, timeLimit);
    }

    /** Whether the location is on S3, GCS or Azure, where a file appears only once it is complete. */
    public static boolean isObjectStore(Location location) {
        return OBJECT_STORES.contains(location.scheme().orElse(""));
    }

    /** Returns a path as other engines spell it. They do not know Trino's {@code local:///}. */
    public String absolute(String path) {
        return disk.path(resolve(path))
                .map(file -> "file:" + file.toAbsolutePath())
                .orElseGet(() -> resolve(path).toString());
    }

    /** Opens a new file, which readers may see before it is complete. */
    public OutputStream create(String path) {
        try {
            return fileSystem.newOutputFile(resolve(path)).create();
        } catch (IOException | UncheckedIOException e) {
            throw failed(path, e);
        }
    }

    /** Writes a new file of any size and returns its length. Readers may see it before it is complete. */
    public long write(String path, Content content) {
        try (CountingOutputStream out = new CountingOutputStream(create(path))) {
            content.writeTo(out);
            return out.getCount();
        } catch (IOException | UncheckedIOException e) {
            throw failed(path, e);
        }
    }

    /** Writes a file of any size, which appears whole or not at all. A file that it replaces is gone for a moment. */
    public void overwrite(String path, Content content) {
        String target = isObjectStore(location) ? path : DRAFTS + "/" + UUID.randomUUID();
        if (target.equals(path) && exists(path)) {
            delete(path);
        }
        try {
            // Closing the stream of an object store stores what it has got, so a stream that has failed is left open.
            OutputStream out = create(target);
            content.writeTo(out);
            out.close();
        } catch (IOException | UncheckedIOException e) {
            throw failed(path, e);
        }
        if (!target.equals(path)) {
            delete(path);
            change(path, () -> rename(target, path));
        }
    }

    /** Writes or overwrites a small file. Readers may see it before it is complete. */
    public void put(String path, byte[] content) {
        change(path, () -> fileSystem.newOutputFile(resolve(path)).createOrOverwrite(content));
    }

    /** Writes a file that appears whole or not at all. No other process may be writing the same path. */
    public void publish(String path, byte[] content) {
        if (isObjectStore(location) || content.length == 0) {
            put(path, content);
        } else {
            String draft = draft(content);
            change(path, () -> rename(draft, path));
        }
    }

    /** Writes or overwrites a file, so that readers see the old content or the new. On HDFS they may also see a part. */
    public void replace(String path, byte[] content) {
        Optional<Path> local = disk.path(resolve(path));
        delete(checksums(List.of(path)));
        if (local.isEmpty()) {
            put(path, content);
            return;
        }
        Path draft = disk.path(resolve(draft(content))).orElseThrow();
        change(path, () -> {
            Files.createDirectories(local.get().getParent());
            Files.move(draft, local.get(), StandardCopyOption.ATOMIC_MOVE);
        });
    }

    /** Creates a file with all of its content, unless it exists. Of several processes that try at once, one succeeds. */
    public boolean createIfAbsent(String path, byte[] content) {
        Optional<String> draft = isObjectStore(location) ? Optional.empty() : Optional.of(draft(content));
        Optional<Path> local = disk.path(resolve(path));
        try {
            if (draft.isEmpty()) {
                fileSystem.newOutputFile(resolve(path)).createExclusive(content);
            } else if (local.isPresent()) {
                // A local rename looks for the target first and then overwrites it, whereas a hard link is atomic.
                Files.createDirectories(local.get().getParent());
                Files.createLink(local.get(), disk.path(resolve(draft.get())).orElseThrow());
            } else {
                rename(draft.get(), path);
            }
            return true;
        } catch (FileAlreadyExistsException _) {
            return false;
        } catch (IOException e) {
            // HDFS does not say why a rename failed, and S3 may have repeated a request that had succeeded.
            if (exists(path)) {
                return false;
            }
            throw failed(path, e);
        } catch (UnsupportedOperationException e) {
            throw new TrinoException(
                    HUDI_UNSAFE_WRITE,
                    "Writing to %s needs conditional writes, which this file system lacks or has turned off"
                            .formatted(location),
                    e);
        } finally {
            draft.ifPresent(this::discard);
        }
    }

    /** Deletes the files that exist among these. */
    public void delete(Collection<String> paths) {
        // Each batch has the time limit of one request to itself.
        for (List<String> batch : Iterables.partition(paths, DELETED_AT_ONCE)) {
            List<Location> files = Stream.concat(batch.stream(), checksums(batch).stream())
                    .map(this::resolve)
                    .toList();
            change(batch.getFirst(), () -> fileSystem.deleteFiles(files));
        }
    }

    public void delete(String path) {
        delete(List.of(path));
    }

    /** Deletes a folder with all that it holds. Of a symbolic link, only the link is deleted. */
    public void deleteFolder(String folder) {
        try {
            fileSystem.deleteDirectory(resolve(folder));
        } catch (IOException | UncheckedIOException e) {
            throw failed(folder, e);
        }
    }

    /** Creates a folder, on the stores that have folders. */
    public void createFolder(String folder) {
        change(folder, () -> fileSystem.createDirectory(resolve(folder)));
    }

    public boolean isSymbolicLink() {
        return disk.path(location).filter(Files::isSymbolicLink).isPresent();
    }

    /** Whether the store can move a folder in one step. */
    public boolean canMove() {
        return !isObjectStore(location);
    }

    public void moveTo(Location target) {
        change("", () -> fileSystem.renameDirectory(location, target));
    }

    public TrinoException failed(String path, Exception cause) {
        return new TrinoException(
                HUDI_WRITE_FAILED,
                "Cannot write %s: %s"
                        .formatted(
                                resolve(path),
                                requireNonNullElse(
                                        Throwables.getRootCause(cause).getMessage(), cause.toString())),
                cause);
    }

    /** HDFS renames a file only into a folder that exists. */
    private void rename(String source, String target) throws IOException {
        Location folder = resolve(target).parentDirectory();
        // Creating a folder may set its permissions, which only its owner may do.
        if (!fileSystem.directoryExists(folder).orElse(false)) {
            fileSystem.createDirectory(folder);
        }
        fileSystem.renameFile(resolve(source), resolve(target));
    }

    private boolean exists(String path) {
        try {
            return fileSystem.newInputFile(resolve(path)).exists();
        } catch (IOException e) {
            throw failed(path, e);
        }
    }

    private String draft(byte[] content) {
        String draft = DRAFTS + "/" + UUID.randomUUID();
        put(draft, content);
        return draft;
    }

    private void discard(String draft) {
        try {
            fileSystem.deleteFile(resolve(draft));
        } catch (IOException e) {
            // The caller must learn whether it created its file. A later write deletes the draft.
            Logger.get(WritableStorage.class).debug(e, "Cannot delete %s", draft);
        }
    }

    /** On a local disk Hadoop keeps a checksum beside each file, and refuses the file if that is out of date. */
    private List<String> checksums(Collection<String> paths) {
        return paths.stream()
                .filter(path -> Locations.isLocal(location) && !path.endsWith(".crc"))
                .map(path -> new StoredFile(path, 0, 0))
                .map(file -> StoredFile.join(file.folder(), "." + file.name() + ".crc"))
                .toList();
    }

    private void change(String path, Change change) {
        try {
            timeLimit.run(0, () -> false, () -> {
                change.make();
                return path;
            });
        } catch (TrinoException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw failed(path, e);
        }
    }

    private Location resolve(String path) {
        if (!Locations.staysInside(path)) {
            throw new TrinoException(HUDI_INVALID_METADATA, "The path %s lies outside %s".formatted(path, location));
        }
        return Locations.resolve(location, path);
    }
}
