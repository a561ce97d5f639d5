/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.hudinative.adapter.ParquetCalls;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.storage.FileIdentity;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.internal.filter2.columnindex.ColumnIndexStore;

/**
 * The page indexes of one row group. The offset indexes, which say where each page lies, are cached, because every
 * lookup needs them.
 */
final class PageIndexes implements ColumnIndexStore {
    private static final CacheType<Key, Map<ColumnPath, OffsetIndex>> OFFSETS = new CacheType<>(
            "parquetPageOffsets",
            (key, offsets) -> key.file().retainedBytes()
                    + offsets.values().stream()
                            .mapToLong(index -> 250 + 20L * index.getPageCount())
                            .sum());
    private final ParquetFile file;
    private final BlockMetadata group;
    private final ColumnIndexStore stored;
    private Map<ColumnPath, OffsetIndex> offsets;

    private record Key(FileIdentity file, long start, long firstRow) {}

    private PageIndexes(ParquetFile file, ParquetDataSource source, BlockMetadata group, Set<ColumnPath> filtered) {
        this.file = file;
        this.group = group;
        Set<ColumnPath> all =
                group.columns().stream().map(ColumnChunkMetadata::getPath).collect(toImmutableSet());
        this.stored = ParquetCalls.pageIndexes(source, group, all, filtered);
    }

    /**
     * Returns the indexes, or empty if they cannot be used: files from before Parquet 1.11 have none, and Trino's
     * reader cannot skip the pages of an encrypted file.
     */
    static Optional<ColumnIndexStore> of(
            ParquetFile file, ParquetDataSource source, BlockMetadata group, Set<ColumnPath> filtered) {
        return !file.footer().encrypted()
                        && group.columns().stream().allMatch(column -> column.getOffsetIndexReference() != null)
                ? Optional.of(new PageIndexes(file, source, group, filtered))
                : Optional.empty();
    }

    @Override
    public ColumnIndex getColumnIndex(ColumnPath column) {
        return stored.getColumnIndex(column);
    }

    @Override
    public OffsetIndex getOffsetIndex(ColumnPath column) {
        if (offsets == null) {
            Key key = new Key(file.identity(), file.start(), group.fileRowCountOffset());
            List<ColumnPath> paths = Lists.transform(group.columns(), ColumnChunkMetadata::getPath);
            offsets = file.table().cache(OFFSETS).get(key, () -> Maps.toMap(paths, stored::getOffsetIndex));
        }
        return offsets.get(column);
    }
}
