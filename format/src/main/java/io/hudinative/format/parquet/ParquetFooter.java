/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.parquet;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.hudinative.adapter.FileCiphers;
import io.hudinative.format.cache.Retained;
import io.hudinative.format.type.EpochUnits;
import io.hudinative.format.type.HudiType;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.FileMetadata;
import io.trino.parquet.metadata.ParquetMetadata;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.column.statistics.LongStatistics;
import org.apache.parquet.schema.MessageType;

/**
 * @param fileLength at which the footer was found
 * @param properties the writer's short notes; its bloom filter and schemas are left out
 */
public record ParquetFooter(
        long fileLength,
        MessageType schema,
        ParquetColumn root,
        List<BlockMetadata> rowGroups,
        Optional<String> createdBy,
        Map<String, String> properties,
        boolean encrypted)
        implements Retained {
    private static final int MAX_PROPERTY_LENGTH = 256;

    static ParquetFooter of(long fileLength, ParquetMetadata metadata, FileCiphers ciphers) throws IOException {
        // Of a column whose key is not at hand, nothing is known but its name.
        List<BlockMetadata> groups = metadata.getBlocks().stream()
                .filter(group -> group.rowCount() > 0)
                .map(group -> new BlockMetadata(
                        group.fileRowCountOffset(),
                        group.rowCount(),
                        group.columns().stream()
                                .filter(chunk -> !ciphers.locks(chunk.getPath()))
                                .toList()))
                .toList();
        FileMetadata file = metadata.getFileMetaData();
        return new ParquetFooter(
                fileLength,
                file.getSchema(),
                ParquetColumn.ofRoot(file.getSchema(), columnsTooLargeForMillis(groups)),
                groups,
                Optional.ofNullable(file.getCreatedBy()),
                ImmutableMap.copyOf(Maps.filterValues(
                        file.getKeyValueMetaData(), value -> value != null && value.length() <= MAX_PROPERTY_LENGTH)),
                ciphers.encrypted());
    }

    private static Set<List<String>> columnsTooLargeForMillis(List<BlockMetadata> groups) {
        return groups.stream()
                .flatMap(group -> group.columns().stream())
                .filter(chunk -> chunk.getStatistics() instanceof LongStatistics bounds
                        && bounds.hasNonNullValue()
                        && !(EpochUnits.mayBeMillis(bounds.getMin()) && EpochUnits.mayBeMillis(bounds.getMax())))
                .map(chunk -> chunk.getPath().toList())
                .collect(toImmutableSet());
    }

    public HudiType type() {
        return root.type();
    }

    /** Whether an index gives each page's place, and all pages are of format version 1 and not encrypted. */
    public boolean pagesAddressable() {
        return !encrypted
                && rowGroups.stream()
                        .flatMap(group -> group.columns().stream())
                        .allMatch(chunk -> chunk.getOffsetIndexReference() != null
                                && chunk.getEncodingStats() != null
                                && !chunk.getEncodingStats().usesV2Pages());
    }

    public long rowCount() {
        return rowGroups.isEmpty()
                ? 0
                : rowGroups.getLast().fileRowCountOffset() + rowGroups.getLast().rowCount();
    }

    @Override
    public long retainedBytes() {
        return 1000 + 700L * schema.getPaths().size() * (rowGroups.size() + 1);
    }
}
