/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.slice;

import static io.airlift.slice.Slices.utf8Slice;
import static io.hudinative.format.encoding.MalformedException.checkFormat;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import io.airlift.slice.Slice;
import io.hudinative.format.avro.AvroContainer;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.hfile.HFile;
import io.hudinative.format.hfile.SearchMode;
import io.hudinative.format.storage.BaseFile;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.Locations;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Finds the data of a bootstrapped table. Hudi can adopt existing Parquet files without rewriting them: it writes a
 * "skeleton" base file with only the meta columns for each, and this index names the source file with the data columns.
 */
public final class BootstrapIndex {
    private static final InstantTime INSTANT = InstantTime.of("00000000000001");

    private static final String FOLDER = ".hoodie/.aux/.bootstrap/.partitions";

    private BootstrapIndex() {}

    public static PartitionSlices attachSources(TableAccess table, String sourceRoot, PartitionSlices slices) {
        Supplier<Map<String, StoredFile>> sources =
                Suppliers.memoize(() -> read(table, sourceRoot, slices.partition()));
        return new PartitionSlices(slices.partition(), Lists.transform(slices.slices(), slice -> {
            BaseFile base = slice.base().orElse(null);
            if (base == null || !base.instant().equals(INSTANT)) {
                return slice;
            }
            StoredFile source = sources.get().get(slice.fileId());
            if (source == null) {
                throw table.damaged(
                        FOLDER, "it names no source for " + slice.firstFile().path());
            }
            BaseFile both = new BaseFile(base.name(), base.length(), base.modifiedMillis(), Optional.of(source));
            return new FileSlice(
                    slice.partition(), Optional.of(both), slice.logs(), slice.committed(), slice.logsNamedForCommits());
        }));
    }

    private static Map<String, StoredFile> read(TableAccess table, String sourceRoot, String partition) {
        StoredFile file = table.storage().list(FOLDER).stream()
                .filter(candidate -> candidate.name().endsWith(".hfile"))
                .findFirst()
                .orElseThrow(() -> table.missing(FOLDER));
        return table.parse(file.path(), () -> {
            Map<String, StoredFile> sources = new HashMap<>();
            try (FileBytes bytes = table.storage().open(file)) {
                HFile index = HFile.open(table.caches(), table.identify(file), 0, bytes);
                List<Slice> key = List.of(utf8Slice("part=" + partition));
                index.find(table.caches(), bytes, key, SearchMode.EXACT, (_, value) -> {
                    AvroValue files = AvroContainer.readRecord(value).field("fileIdToBootstrapFile");
                    files.forEachEntry((fileId, status) -> sources.put(fileId, source(sourceRoot, status)));
                });
            }
            return sources;
        });
    }

    /** The index holds absolute locations; only the part below the table's bootstrap location is used. */
    private static StoredFile source(String sourceRoot, AvroValue status) {
        try {
            String root = Locations.parse(sourceRoot).path();
            // Although the field is named "uri", it holds a plain path in which nothing is escaped.
            String path = Locations.parse(status.field("path").field("uri").asString())
                    .path();
            checkFormat(
                    root.isEmpty() || path.startsWith(root + "/"),
                    "a source file lies outside hoodie.bootstrap.base.path");
            return new StoredFile(
                    root.isEmpty() ? path : path.substring(root.length() + 1),
                    status.field("length").asLong(),
                    status.field("modificationTime").asLong(0));
        } catch (IllegalArgumentException e) {
            throw new MalformedException("a source location is not valid", e);
        }
    }
}
