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
 * The parts of a Parquet file's footer that are worth caching.
 *
 * @param fileLength the length at which the footer was found, which can differ from the length that Hudi recorded
 * @param properties the footer's short key-value pairs, which leaves out the bloom filter and most schemas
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
        // The metadata of an encrypted column cannot be read without its key, so such chunks are left out.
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

    /**
     * Returns whether single pages can be fetched and decoded. That needs an offset index for every column, and pages
     * that are of format version 1 and not encrypted.
     */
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
