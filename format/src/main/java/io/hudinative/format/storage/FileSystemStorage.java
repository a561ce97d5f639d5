/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static io.airlift.slice.Slices.wrappedBuffer;
import static io.hudinative.format.HudiErrorCode.HUDI_INVALID_METADATA;
import static io.hudinative.format.HudiErrorCode.HUDI_MISSING_FILE;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import io.airlift.slice.Slice;
import io.hudinative.adapter.Engine;
import io.hudinative.format.Cancellation;
import io.hudinative.format.TimeLimit;
import io.hudinative.format.TimeLimit.Request;
import io.hudinative.format.encoding.MalformedException;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.TrinoException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Reads a table's files through one of Trino's file systems. */
public final class FileSystemStorage implements TableStorage {
    private static final int MAX_CURRENT_FILE_BYTES = 16 << 20;
    // A listing that starts at this key skips the folders whose names begin with a dot, but no instant. It has two
    // characters because Trino's S3 client drops the last one.
    private static final String FIRST_INSTANT = "00";

    private final TrinoFileSystem fileSystem;
    private final Location location;
    private final String credentialScope;
    private final String cacheScope;
    private final List<Location> bootstrapRoots;
    private final LocalDisk disk;
    private final TimeLimit timeLimit;

    public FileSystemStorage(
            TrinoFileSystem fileSystem, Location location, String credentialScope, List<Location> bootstrapRoots) {
        this(fileSystem, location, credentialScope, bootstrapRoots, LocalDisk.NONE, TimeLimit.NONE);
    }

    public FileSystemStorage(
            TrinoFileSystem fileSystem,
            Location location,
            String credentialScope,
            List<Location> bootstrapRoots,
            LocalDisk disk,
            TimeLimit timeLimit) {
        this.disk = disk;
        this.timeLimit = timeLimit;
        this.fileSystem = requireNonNull(fileSystem, "fileSystem is null");
        this.location = requireNonNull(location, "location is null");
        this.credentialScope = credentialScope;
        this.cacheScope = credentialScope + "@" + location;
        this.bootstrapRoots = ImmutableList.copyOf(bootstrapRoots);
    }

    @Override
    public Location location() {
        return location;
    }

    @Override
    public String cacheScope() {
        return cacheScope;
    }

    @Override
    public boolean exists() {
        // An object store reports that a bucket's root exists without making a request, so the root is listed instead.
        return call(
                "",
                () -> (location.path().isEmpty() && location.host().isPresent())
                        ? fileSystem.listFiles(location).hasNext()
                        : fileSystem.directoryExists(location).orElse(false));
    }

    @Override
    public List<StoredFile> list(String folder, Runnable progress) {
        AtomicBoolean advanced = new AtomicBoolean();
        return call(folder, 0, () -> advanced.getAndSet(false), () -> {
            List<StoredFile> files = new ArrayList<>();
            FileIterator entries = fileSystem.listFiles(resolve(folder));
            while (entries.hasNext()) {
                Cancellation.check();
                files.add(toStoredFile(entries.next()));
                advanced.set(true);
                progress.run();
            }
            return files.isEmpty() ? disk.filesBehindLink(resolve(folder), folder) : files;
        });
    }

    @Override
    public List<StoredFile> listInstants(String folder) {
        ListingOrder order = ListingOrder.of(location);
        AtomicBoolean advanced = new AtomicBoolean();
        return call(folder, 0, () -> advanced.getAndSet(false), () -> {
            List<StoredFile> files = new ArrayList<>();
            FileIterator entries = order == ListingOrder.NONE
                    ? fileSystem.listFiles(resolve(folder))
                    : Engine.listFilesFrom(fileSystem, resolve(folder), FIRST_INSTANT);
            while (entries.hasNext()) {
                StoredFile file = toStoredFile(entries.next());
                advanced.set(true);
                char first =
                        file.path().length() > folder.length() + 1 ? file.path().charAt(folder.length() + 1) : '/';
                boolean direct = file.folder().equals(folder);
                if (first > '9'
                        && (order == ListingOrder.ALL_KEYS || (order == ListingOrder.WITHIN_FOLDER && direct))) {
                    break;
                }
                if (first >= '0' && first <= '9' && direct) {
                    files.add(file);
                }
            }
            return files;
        });
    }

    @Override
    public List<String> listFolderNames(String folder) {
        return call(
                folder,
                () -> Stream.concat(
                                fileSystem.listDirectories(resolve(folder)).stream()
                                        .map(child -> CharMatcher.is('/').trimTrailingFrom(child.path()))
                                        .map(path -> path.substring(path.lastIndexOf('/') + 1)),
                                disk.linkedFolderNames(resolve(folder)).stream())
                        .distinct()
                        .sorted()
                        .toList());
    }

    @Override
    public Optional<StoredFile> stat(String path) {
        return unlessMissing(path, () -> {
            TrinoInputFile file = fileSystem.newInputFile(resolve(path));
            return new StoredFile(path, file.length(), file.lastModified().toEpochMilli());
        });
    }

    @Override
    public Optional<Slice> readCurrent(String path) {
        return unlessMissing(path, () -> {
            try (InputStream stream = fileSystem.newInputFile(resolve(path)).newStream()) {
                byte[] content = stream.readNBytes(MAX_CURRENT_FILE_BYTES + 1);
                if (content.length > MAX_CURRENT_FILE_BYTES) {
                    throw StorageErrors.tooLarge(location, path, MAX_CURRENT_FILE_BYTES);
                }
                return wrappedBuffer(content);
            } catch (FileNotFoundException e) {
                // A local file system also reports a file as not found when the process may not read it.
                throw disk.denies(resolve(path)) ? new AccessDeniedException(path, null, "Permission denied") : e;
            }
        });
    }

    @Override
    public FileBytes open(StoredFile file) {
        return new LazyInput(file);
    }

    @Override
    public TableStorage bootstrapSource(String uri) {
        Location source = Locations.parse(uri, location);
        if (bootstrapRoots.stream()
                .allMatch(root -> Locations.relativize(root, source).isEmpty())) {
            throw new TrinoException(
                    PERMISSION_DENIED,
                    "Hudi table %s is bootstrapped from %s. To allow that location, add it to hudi.bootstrap.allowed-locations"
                            .formatted(location, source));
        }
        return new FileSystemStorage(fileSystem, source, credentialScope, ImmutableList.of(), disk, timeLimit);
    }

    private Location resolve(String path) {
        if (!Locations.staysInside(path)) {
            throw new TrinoException(
                    HUDI_INVALID_METADATA,
                    "The metadata of Hudi table %s names the path %s, which lies outside the table"
                            .formatted(location, path));
        }
        return Locations.resolve(location, path);
    }

    private StoredFile toStoredFile(FileEntry entry) {
        int prefix = location.path().isEmpty() ? 0 : location.path().length() + 1;
        return new StoredFile(
                entry.location().path().substring(prefix),
                entry.length(),
                entry.lastModified().toEpochMilli());
    }

    private <T> Optional<T> unlessMissing(String path, Request<T> request) {
        try {
            return Optional.of(call(path, request));
        } catch (TrinoException e) {
            if (HUDI_MISSING_FILE.matches(e) || liesBelowFile(path, e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /**
     * Returns whether the read failed because the path's parent is a file. A local file system reports that with a
     * plain {@link FileSystemException}, not as a missing file.
     */
    private boolean liesBelowFile(String path, TrinoException failure) {
        Request<Optional<Boolean>> parent =
                () -> fileSystem.directoryExists(resolve(path).parentDirectory());
        return Throwables.getRootCause(failure).getClass() == FileSystemException.class
                && path.contains("/")
                && !call(path, parent).orElse(true);
    }

    private <T> T call(String path, Request<T> request) {
        return call(path, 0, () -> false, request);
    }

    private <T> T call(String path, long bytes, BooleanSupplier madeProgress, Request<T> request) {
        // A local file system does not notice that its query was cancelled.
        Cancellation.check();
        try {
            // A local disk answers in less time than it takes to hand a request to another thread.
            return Locations.isLocal(location) ? request.send() : timeLimit.run(bytes, madeProgress, request);
        } catch (TrinoException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            // Cloud clients throw unchecked exceptions from the middle of a listing.
            throw e instanceof IllegalArgumentException && !hasFileSystem()
                    ? StorageErrors.noFileSystem(location, e)
                    : StorageErrors.failed(location, path, e);
        }
    }

    /** Returns whether the catalog has a file system for the table's location. The check makes no request. */
    private boolean hasFileSystem() {
        try {
            return fileSystem.newInputFile(location.appendPath(".hoodie")) != null;
        } catch (IllegalArgumentException _) {
            return false;
        }
    }

    private final class LazyInput implements FileBytes {
        private final StoredFile file;
        private TrinoInput input;

        LazyInput(StoredFile file) {
            this.file = file;
        }

        @Override
        public long length() {
            return file.length();
        }

        @Override
        public void readFully(long position, byte[] buffer, int offset, int length) {
            checkRange(position, length);
            try {
                call(file.path(), length, () -> false, () -> {
                    if (input == null) {
                        // Passing the modification time saves Trino's file cache the request for it.
                        Instant modified = Instant.ofEpochMilli(file.modifiedMillis());
                        TrinoInputFile known = fileSystem.newInputFile(resolve(file.path()), file.length(), modified);
                        input = FileCacheKeys.openCached(known, credentialScope);
                    }
                    input.readFully(position, buffer, offset, length);
                    return buffer;
                });
            } catch (TrinoException e) {
                throw withRealCause(e);
            }
        }

        /**
         * Corrects two misleading failures by looking at the file in storage. A read past the end means damage if the
         * file is shorter than committed, and a local file that is "not found" but exists was denied.
         */
        private TrinoException withRealCause(TrinoException failure) {
            if (input == null
                    && Throwables.getRootCause(failure) instanceof FileNotFoundException
                    && Locations.isLocal(location)
                    && stat(file.path()).isPresent()) {
                return StorageErrors.failed(
                        location, file.path(), new AccessDeniedException(file.path(), null, "Permission denied"));
            }
            long actual = StorageFault.of(failure) == StorageFault.PAST_END
                    ? stat(file.path()).map(StoredFile::length).orElse(file.length())
                    : file.length();
            if (actual >= file.length()) {
                return failure;
            }
            return StorageErrors.damaged(
                    location,
                    file.path(),
                    new MalformedException(
                            "it has %s bytes of the %s that were committed".formatted(actual, file.length())));
        }

        @Override
        public void close() {
            TrinoInput open = input;
            input = null;
            if (open != null) {
                try {
                    open.close();
                } catch (IOException e) {
                    throw StorageErrors.failed(location, file.path(), e);
                }
            }
        }
    }
}
