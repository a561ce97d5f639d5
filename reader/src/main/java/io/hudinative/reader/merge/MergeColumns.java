/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import static io.trino.spi.type.BooleanType.BOOLEAN;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Lists;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.reader.evolution.ValueText;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.page.Blocks;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * The columns that the merge needs of one log block, whatever the query selects: the key, the ordering fields, and the
 * columns that mark deletes.
 */
final class MergeColumns {
    private final MergeRules rules;
    private final LogSource block;
    private final List<MergeRules.DeleteMarker> markers;
    private final List<ColumnReference> columns = new ArrayList<>();
    private final int firstOrdering;

    /** @param keyColumns the columns of the record key, or none if the merge matches rows by position */
    MergeColumns(MergeRules rules, LogSource block, List<ColumnReference> keyColumns) {
        this.rules = rules;
        this.block = block;
        this.markers = rules.deleteMarkers().stream()
                .filter(marker -> block.has(marker.column()))
                .toList();
        columns.addAll(block.deletes() && !keyColumns.isEmpty() ? List.of(RecordKeyColumn.STORED) : keyColumns);
        this.firstOrdering = columns.size();
        columns.addAll(rules.orderingFields());
        columns.addAll(
                block.deletes()
                        ? List.of(LogSource.PLAIN_DELETE, LogSource.ROUNDED_DELETE)
                        : Lists.transform(markers, MergeRules.DeleteMarker::column));
    }

    /** Returns the columns to read, starting with the key columns. */
    List<ColumnReference> columns() {
        return columns;
    }

    Block[] ordering(SourcePage page) {
        return Blocks.of(page, firstOrdering, rules.orderingFields().size());
    }

    /** Returns the kind of each entry of a page of the {@link #columns}. */
    EntryKind[] kinds(SourcePage page) {
        EntryKind[] kinds = new EntryKind[page.getPositionCount()];
        int firstFlag = firstOrdering + rules.orderingFields().size();
        if (block.deletes()) {
            Block plain = page.getBlock(firstFlag);
            Block rounded = page.getBlock(firstFlag + 1);
            for (int position = 0; position < kinds.length; position++) {
                EntryKind valued =
                        BOOLEAN.getBoolean(rounded, position) ? EntryKind.ROUNDED_DELETE : EntryKind.VALUED_DELETE;
                kinds[position] = BOOLEAN.getBoolean(plain, position) ? EntryKind.PLAIN_DELETE : valued;
            }
            return kinds;
        }
        Arrays.fill(kinds, block.block().partial() ? EntryKind.PARTIAL_RECORD : EntryKind.RECORD);
        for (int index = 0; index < markers.size(); index++) {
            IntPredicate marked = matcher(markers.get(index), page.getBlock(firstFlag + index));
            for (int position = 0; position < kinds.length; position++) {
                if (marked.test(position)) {
                    kinds[position] = lacksOrdering(page, position) ? EntryKind.PLAIN_DELETE : EntryKind.MARKED_DELETE;
                }
            }
        }
        return kinds;
    }

    private static IntPredicate matcher(MergeRules.DeleteMarker marker, Block values) {
        HudiType type = marker.column().type();
        Type trinoType = TrinoTypes.of(type);
        if (type.kind() == HudiType.Kind.STRING) {
            List<Slice> texts = marker.values().stream().map(Slices::utf8Slice).toList();
            return position -> !values.isNull(position) && texts.contains(VARCHAR.getSlice(values, position));
        }
        return position ->
                !values.isNull(position) && marker.values().contains(ValueText.of(type, trinoType, values, position));
    }

    /**
     * Returns whether a record has no ordering value. Hudi uses the int 0 to mean "none", so a real 0 counts as none
     * too.
     */
    private boolean lacksOrdering(SourcePage page, int position) {
        if (rules.orderingFields().size() != 1) {
            return false;
        }
        Block value = page.getBlock(firstOrdering);
        return value.isNull(position)
                || (rules.orderingFields().getFirst().type().kind() == HudiType.Kind.INT
                        && INTEGER.getInt(value, position) == 0);
    }
}
