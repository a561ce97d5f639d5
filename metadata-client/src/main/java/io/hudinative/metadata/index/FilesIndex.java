/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.slice.Slices.EMPTY_SLICE;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.hfile.HFile;
import io.hudinative.format.hfile.SearchMode;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.slice.FileListing;
import jakarta.annotation.Nullable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.Schema;

/** Lists a table from its metadata table. */
public final class FilesIndex implements FileListing {
    public static final String PARTITION = "files";

    public static final String ALL_PARTITIONS = "__all_partitions__";

    private final MetadataTable metadata;

    public FilesIndex(MetadataTable metadata) {
        this.metadata = metadata.withCachedResults();
    }

    @Override
    public Set<String> partitions() {
        return read(List.of(ALL_PARTITIONS)).getOrDefault(ALL_PARTITIONS, Map.of()).keySet().stream()
                .map(MetadataKeys::partitionPath)
                .collect(toImmutableSet());
    }

    @Override
    public Map<String, List<StoredFile>> files(List<String> partitions) {
        Map<String, Map<String, Long>> records = read(Lists.transform(partitions, MetadataKeys::partitionName));
        return Maps.toMap(
                partitions,
                partition -> files(partition, records.getOrDefault(MetadataKeys.partitionName(partition), Map.of())));
    }

    /**
     * Reads one base file of this index whole. It lists, by partition, the files that the table had when the metadata
     * table was compacted.
     */
    public static Map<String, List<StoredFile>> readBaseFile(TableAccess table, StoredFile file) {
        return table.parse(file.path(), () -> {
            Map<String, List<StoredFile>> listing = new HashMap<>();
            try (FileBytes bytes = table.storage().open(file)) {
                HFile records = HFile.open(table.caches(), table.identify(file), 0, bytes);
                Schema schema = records.schema().orElseThrow(() -> new MalformedException("it records no schema"));
                records.find(table.caches(), bytes, List.of(EMPTY_SLICE), SearchMode.PREFIX, (key, value) -> {
                    String partition = MetadataKeys.partitionPath(key.toStringUtf8());
                    listing.put(partition, files(partition, fold(null, AvroValue.of(schema, value))));
                });
            }
            listing.remove(ALL_PARTITIONS);
            return listing;
        });
    }

    private static List<StoredFile> files(String partition, Map<String, Long> sizes) {
        return sizes.entrySet().stream()
                .map(file -> new StoredFile(StoredFile.join(partition, file.getKey()), file.getValue(), 0))
                .toList();
    }

    private Map<String, Map<String, Long>> read(List<String> keys) {
        return metadata.lookup(metadata.shards(PARTITION), keys, FilesIndex::fold);
    }

    /** Applies one record to the sizes of a partition's files, by their names. */
    public static Map<String, Long> fold(@Nullable Map<String, Long> older, AvroValue record) {
        Map<String, Long> sizes = older == null ? new HashMap<>() : older;
        record.field("filesystemMetadata").forEachEntry((name, file) -> {
            if (file.field("isDeleted").isTrue()) {
                sizes.remove(name);
            } else {
                sizes.merge(name, file.field("size").asLong(), Math::max);
            }
        });
        return sizes;
    }
}
