/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.testing;

import io.airlift.units.DataSize;
import io.hudinative.format.Counters;
import io.hudinative.format.Parallel;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.storage.FileSystemStorage;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.snapshot.SnapshotLoader;
import io.trino.filesystem.Location;
import io.trino.filesystem.local.LocalFileSystem;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.tukaani.xz.XZInputStream;

/** The tables in test-tables/, which Hudi wrote. */
public final class TestTables {
    public static final Path FOLDER = Path.of(System.getProperty("project.root"), "test-tables");

    private TestTables() {}

    public static List<String> names() {
        try (Stream<Path> folders = Files.list(FOLDER)) {
            return folders.filter(folder -> Files.exists(folder.resolve("answers.json")))
                    .map(folder -> folder.getFileName().toString())
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Unpacks a table's files into {@code target}, and returns that. */
    public static Path unpack(String name, Path target) {
        return unpack(name, target, false);
    }

    /** With the modification times that the files had when Hudi wrote them, which {@link #unpack} loses as a copy does. */
    public static Path unpackWithFileTimes(String name, Path target) {
        return unpack(name, target, true);
    }

    private static Path unpack(String name, Path target, boolean keepTimes) {
        try (TarArchiveInputStream archive = new TarArchiveInputStream(
                new XZInputStream(new BufferedInputStream(
                        Files.newInputStream(FOLDER.resolve(name).resolve("table.tar.xz")))),
                "UTF-8")) {
            for (TarArchiveEntry entry = archive.getNextEntry(); entry != null; entry = archive.getNextEntry()) {
                Path path = target.resolve(entry.getName()).normalize();
                Files.createDirectories(entry.isDirectory() ? path : path.getParent());
                if (entry.isFile()) {
                    Files.copy(archive, path);
                    if (keepTimes) {
                        Files.setLastModifiedTime(path, entry.getLastModifiedTime());
                    }
                }
            }
            return target;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The table in a local folder, with a cache of its own. */
    public static TableAccess access(Path table) {
        return access(table, 256 << 20);
    }

    public static TableAccess access(Path table, long cacheBytes) {
        TableStorage storage = new FileSystemStorage(
                new LocalFileSystem(table.getParent()), Location.of("local:///" + table.getFileName()), "", List.of());
        return new TableAccess(
                storage,
                new SharedCache(cacheBytes),
                Parallel.SERIAL,
                new Counters(),
                DataSize.of(15, DataSize.Unit.MEGABYTE));
    }

    public static Snapshot latest(TableAccess table) {
        return SnapshotLoader.latest(table).orElseThrow();
    }
}
