/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.partition;

import com.google.common.base.Splitter;
import io.hudinative.format.storage.PartitionPaths;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import java.util.List;
import java.util.Optional;

/**
 * The partition columns of a table's metastore entry. They need not be the writer's: {@code yyyy/MM/dd} is often synced
 * as year, month and day.
 */
public record SyncedPartitioning(List<HudiField> keys) {
    public static final SyncedPartitioning NONE = new SyncedPartitioning(List.of());

    /** Returns the metastore's partition columns that the table's own schema lacks. */
    public List<ColumnReference> extraColumns(HudiType schema) {
        return keys.stream()
                .filter(key -> schema.field(key.name()).isEmpty())
                .map(ColumnReference::of)
                .toList();
    }

    /**
     * The extra columns' values as Hive sync's extractors find them: a folder each, or all folders for a lone column.
     */
    public List<PartitionValue> values(HudiType schema, String path) {
        List<ColumnReference> columns = extraColumns(schema);
        if (columns.isEmpty()) {
            return List.of();
        }
        List<String> folders = Splitter.on('/')
                .splitToStream(path)
                .map(folder -> PartitionPaths.unescape(folder.substring(folder.indexOf('=') + 1)))
                .toList();
        List<String> texts = keys.size() == 1 ? List.of(String.join("-", folders)) : folders;
        if (texts.size() != keys.size()) {
            return List.of();
        }
        return columns.stream()
                .map(column -> new PartitionValue(
                        column,
                        Optional.of(texts.get(keys.indexOf(column.root())))
                                .filter(text -> !text.isEmpty() && !text.equals(PartitionLayout.HIVE_DEFAULT)),
                        PartitionValue.Certainty.EXACT))
                .toList();
    }
}
