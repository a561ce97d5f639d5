/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.plan;

import io.hudinative.commit.index.FileIndexes;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.PartitionStatsIndex;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.index.SecondaryIndex;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.TableDefinition;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * An index of the metadata table that has an entry for each row.
 *
 * @param column the column of a secondary index, or empty for the record index
 * @param routedByValue whether a secondary index keeps all entries of a value in one shard
 */
public record KeyIndex(String name, int shards, Optional<ColumnReference> column, boolean routedByValue) {
    /** Returns the indexes of a table, and fails if it has one that we cannot keep right. */
    public static List<KeyIndex> allOf(Snapshot snapshot, TableDefinition definition) {
        List<KeyIndex> indexes = new ArrayList<>();
        for (String name : new TreeSet<>(snapshot.properties().metadataPartitions())) {
            MetadataTable metadata = snapshot.index(name)
                    .orElseThrow(() -> unsupported(snapshot, "the index %s without a file listing".formatted(name)));
            if (name.equals(RecordIndex.PARTITION)) {
                if (new RecordIndex(metadata).partitioned()) {
                    throw unsupported(snapshot, "a record index for each partition");
                }
                indexes.add(new KeyIndex(name, metadata.shards(name).size(), Optional.empty(), false));
            } else if (name.startsWith(SecondaryIndex.PREFIX)) {
                ColumnReference column = metadata.definition(name)
                        .filter(index -> index.sourceFields().size() == 1)
                        .flatMap(index -> ColumnReference.find(
                                definition.schema(), index.sourceFields().getFirst()))
                        .filter(found ->
                                SecondaryIndex.KINDS.contains(found.type().kind()))
                        .orElseThrow(() -> unsupported(
                                snapshot,
                                "the secondary index %s, which is not on one text or integer column".formatted(name)));
                indexes.add(new KeyIndex(
                        name,
                        metadata.shards(name).size(),
                        Optional.of(column),
                        new SecondaryIndex(metadata, name).routedByValue()));
            } else if (!Set.of(
                            FilesIndex.PARTITION,
                            ColumnStatsIndex.PARTITION,
                            PartitionStatsIndex.PARTITION,
                            FileIndexes.BLOOM_FILTERS)
                    .contains(name)) {
                throw unsupported(snapshot, "the index " + name);
            }
        }
        return indexes;
    }

    private static TrinoException unsupported(Snapshot snapshot, String index) {
        return TableProperties.unsupported(
                snapshot.table().location(),
                index + ". Trino cannot keep that right, so it writes to the table only after drop_index");
    }
}
