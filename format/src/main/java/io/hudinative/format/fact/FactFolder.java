/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.fact;

import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.lang.Math.toIntExact;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import io.airlift.slice.Slice;
import io.hudinative.format.TimeLimit;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.encoding.MalformedException;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.local.LocalFileSystem;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Lists, reads and writes the files of the fact store, on a local disk or through one of the catalog's file systems.
 */
public final class FactFolder {
    private static final CacheType<BlockKey, Slice> BLOCKS =
            new CacheType<>("factBlocks", (_, block) -> block.getRetainedSize());

    private static final int LISTING_ATTEMPTS = 3;

    private final Supplier<TrinoFileSystem> files;
    private final Location root;
    private final List<Path> privateFolders;
    private final TimeLimit timeLimit;
    private final SharedCache cache;
    private UserPrincipal user;

    private record BlockKey(FactFile file, int block) {}

    private FactFolder(
            Supplier<TrinoFileSystem> files,
            Location root,
            List<Path> privateFolders,
            TimeLimit timeLimit,
            SharedCache cache) {
        this.files = Suppliers.memoize(files::get);
        this.root = root;
        this.privateFolders = privateFolders;
        this.timeLimit = timeLimit;
        this.cache = cache;
    }

    /**
     * @param privateFolders each lies in the one before it, and the last is the store's. No other user may enter them
     */
    public static FactFolder local(List<Path> privateFolders, SharedCache cache) {
        return new FactFolder(
                () -> new LocalFileSystem(privateFolders.getLast()),
                Location.of("local:///"),
                privateFolders,
                TimeLimit.NONE,
                cache);
    }

    public static FactFolder remote(
            Supplier<TrinoFileSystem> files, Location root, TimeLimit timeLimit, SharedCache cache) {
        return new FactFolder(files, root, List.of(), timeLimit, cache);
    }

    /**
     * Creates the local folders, and fails if another user could read or plant facts in them. That is checked again and
     * again, because systems clean their temporary folder while a server runs.
     */
    private synchronized void checkPrivate() throws IOException {
        Set<PosixFilePermission> ownerOnly = PosixFilePermissions.fromString("rwx------");
        for (Path folder : privateFolders) {
            Files.createDirectories(folder.getParent());
            Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(ownerOnly));
            if (user == null) {
                // The process may have no user name, as in some containers, so its own new file shows who it is.
                Path own = Files.createTempFile(folder, "owner", null);
                user = Files.getOwner(own);
                Files.delete(own);
            }
            PosixFileAttributes found =
                    Files.readAttributes(folder, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            if (!found.isDirectory()
                    || !found.owner().equals(user)
                    || !found.permissions().equals(ownerOnly)) {
                throw new IOException(
                        folder + " must be a folder that belongs to the server's user, with the mode 700");
            }
        }
    }

    /** @param table a table's folder, or the empty text for all tables */
    List<FactFile> list(String table) throws IOException {
        checkPrivate();
        for (int attempt = 1; ; attempt++) {
            try {
                return listOnce(table);
            } catch (IOException | UncheckedIOException e) {
                // A listing of a local folder fails if another process deletes one of the files meanwhile.
                if (attempt == LISTING_ATTEMPTS || !isLoss(e)) {
                    throw e;
                }
            }
        }
    }

    private List<FactFile> listOnce(String table) throws IOException {
        int prefix = root.path().isEmpty() ? 0 : root.path().length() + 1;
        AtomicBoolean advanced = new AtomicBoolean();
        return timeLimit.run(0, () -> advanced.getAndSet(false), () -> {
            List<FactFile> found = new ArrayList<>();
            FileIterator entries = files.get().listFiles(table.isEmpty() ? root : root.appendPath(table));
            while (entries.hasNext()) {
                FileEntry entry = entries.next();
                advanced.set(true);
                String path = entry.location().path().substring(prefix);
                if (FactFile.isOwn(path)) {
                    found.add(new FactFile(path, entry.length()));
                }
            }
            return found;
        });
    }

    void write(FactFile file, Slice content) throws IOException {
        checkPrivate();
        byte[] bytes = file.addChecksums(content);
        timeLimit.run(bytes.length, () -> false, () -> {
            files.get().newOutputFile(root.appendPath(file.path())).createOrOverwrite(bytes);
            return file;
        });
    }

    void delete(List<FactFile> unwanted) throws IOException {
        for (List<FactFile> batch : Lists.partition(unwanted, 100)) {
            timeLimit.run(0, () -> false, () -> {
                files.get().deleteFiles(Lists.transform(batch, file -> root.appendPath(file.path())));
                return batch;
            });
        }
    }

    FactBytes open(FactFile.Entry entry) {
        return new FactBytes() {
            @Override
            public int length() {
                return entry.length();
            }

            @Override
            public Slice read(int offset, int length) throws IOException {
                checkFormat(offset >= 0 && length >= 0 && length <= entry.length() - offset, "it is cut short");
                return FactFolder.this.read(entry.file(), entry.offset() + offset, length);
            }
        };
    }

    /** Whether a read failed because that one file is gone or damaged, and not because the store is out of order. */
    static boolean isLoss(Exception failure) {
        return Throwables.getCausalChain(failure).stream()
                .anyMatch(cause -> cause instanceof MalformedException
                        || cause instanceof FileNotFoundException
                        || cause instanceof NoSuchFileException
                        || cause instanceof EOFException);
    }

    /** Single blocks are cached, as neighbouring small facts are mostly wanted together. */
    private Slice read(FactFile file, int offset, int length) throws IOException {
        if (length == 0) {
            return EMPTY_SLICE;
        }
        int first = offset / FactFile.BLOCK_BYTES;
        int last = (offset + length - 1) / FactFile.BLOCK_BYTES;
        BlockKey key = new BlockKey(file, first);
        Slice blocks = first == last ? cache.of(BLOCKS).getIfPresent(key).orElse(null) : null;
        if (blocks == null) {
            int size = toIntExact(file.startOf(last + 1) - file.startOf(first));
            blocks = file.verify(first, timeLimit.run(size, () -> false, () -> {
                try (TrinoInput input = files.get()
                        .newInputFile(root.appendPath(file.path()), file.length())
                        .newInput()) {
                    return input.readFully(file.startOf(first), size);
                }
            }));
            if (first == last) {
                cache.of(BLOCKS).put(key, blocks);
            }
        }
        return blocks.slice(offset % FactFile.BLOCK_BYTES, length);
    }

    @Override
    public String toString() {
        return privateFolders.isEmpty()
                ? root.toString()
                : privateFolders.getLast().toString();
    }
}
