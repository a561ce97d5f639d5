/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.hudinative.metadata.slice.FileListing;
import io.hudinative.metadata.storage.StoredFile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Lists a table from its metadata table. */
public final class FilesIndex implements FileListing {
    public static final String PARTITION = "files";

    private static final String ALL_PARTITIONS = "__all_partitions__";

    private final MetadataTable metadata;

    public FilesIndex(MetadataTable metadata) {
        this.metadata = metadata;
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
                partition -> records.getOrDefault(MetadataKeys.partitionName(partition), Map.of()).entrySet().stream()
                        .map(file -> new StoredFile(StoredFile.join(partition, file.getKey()), file.getValue(), 0))
                        .toList());
    }

    private Map<String, Map<String, Long>> read(List<String> keys) {
        return metadata.lookup(metadata.shards(PARTITION), keys, (older, record) -> {
            Map<String, Long> sizes = older == null ? new HashMap<>() : older;
            record.field("filesystemMetadata").forEachEntry((name, file) -> {
                if (file.field("isDeleted").isTrue()) {
                    sizes.remove(name);
                } else {
                    sizes.merge(name, file.field("size").asLong(), Math::max);
                }
            });
            return sizes;
        });
    }
}
