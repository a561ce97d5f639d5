/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.util.Comparator.comparing;

import com.google.common.base.Suppliers;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.Cursor;
import io.hudinative.format.time.InstantTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The files to which Hudi moves the oldest actions of a timeline. */
public final class ArchivedTimeline {
    private final TableAccess table;
    private final Supplier<List<StoredFile>> files;

    private record Manifest(List<Entry> files) {}

    private record Entry(String fileName, long fileLen) {}

    public ArchivedTimeline(TableAccess table, String folder) {
        this.table = table;
        this.files = Suppliers.memoize(() -> list(folder));
    }

    /**
     * Returns each archived write's {@link TimelineInstant#cursor} by its requested time. Before table version 8 the
     * archive has no reliable completion times, so only the map's keys may be used.
     */
    public Map<InstantTime, Cursor> cursorsOfWrites() {
        Map<InstantTime, Cursor> cursors = new HashMap<>();
        table.parallel()
                .map(files(), file -> new ArchiveFile(file).read(table, ArchivedActions.Detail.TIMES))
                .forEach(actions -> actions.writes()
                        .forEach((time, write) -> cursors.put(time, new Cursor(write.completed(), time))));
        return cursors;
    }

    public List<StoredFile> files() {
        return files.get();
    }

    private List<StoredFile> list(String folder) {
        List<StoredFile> listing = table.storage().list(folder);
        List<StoredFile> logs = listing.stream()
                .filter(file -> ArchiveFile.LOG_NAME.matcher(file.name()).matches())
                .toList();
        return logs.isEmpty() && !listing.isEmpty() ? readManifest(folder, listing) : logs;
    }

    /**
     * Lists the files of an archive of table version 8 or later. The file {@code _version_} names the current manifest.
     * While a writer replaces that file, the manifest with the highest number is the current one.
     */
    private List<StoredFile> readManifest(String folder, List<StoredFile> listing) {
        Optional<String> current = table.storage()
                .readCurrent(folder + "/_version_")
                .map(version -> "manifest_" + version.toStringUtf8().strip());
        return listing.stream()
                .filter(file -> file.name().matches("manifest_\\d{1,18}"))
                .max(comparing((StoredFile file) -> current.equals(Optional.of(file.name())))
                        .thenComparingLong(file -> Long.parseLong(file.name().substring("manifest_".length()))))
                .map(file -> table.parse(file, Commit.MAX_INSTANT_BYTES, bytes -> {
                    List<Entry> named = Json.parse(bytes, Manifest.class).files();
                    checkFormat(
                            named != null
                                    && named.stream().allMatch(entry -> entry != null && entry.fileName() != null),
                            "it lists no files");
                    return named.stream()
                            .map(entry -> new StoredFile(folder + "/" + entry.fileName(), entry.fileLen(), 0))
                            .toList();
                }))
                .orElseGet(() -> listing.stream()
                        .filter(file ->
                                ArchiveFile.PARQUET_NAME.matcher(file.name()).matches())
                        .toList());
    }
}
