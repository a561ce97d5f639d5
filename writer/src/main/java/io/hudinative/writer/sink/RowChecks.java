/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.sink;

import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;

import com.google.common.collect.Streams;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.reader.page.Blocks;
import io.hudinative.writer.file.RowLayout;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.ColumnarArray;
import io.trino.spi.block.ColumnarMap;
import io.trino.spi.block.RowBlock;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Refuses rows that Hudi's readers would fail on, or would take for deletes. */
record RowChecks(TableDefinition table, RowLayout layout) {
    /** @param assigned says whether the statement gave a column its value */
    void check(Page rows, Predicate<ColumnReference> assigned) {
        List<HudiField> fields = layout.fileType().fields();
        for (int channel = RowLayout.DATA; channel < rows.getChannelCount(); channel++) {
            HudiField field = fields.get(channel + MetaColumns.STANDARD.size() - RowLayout.DATA);
            checkNulls(field, field.name(), rows.getBlock(channel));
        }
        for (ColumnReference field : table.merge().orderingFields()) {
            if (assigned.test(field)
                    && !table.keys().fields().isEmpty()
                    && Blocks.hasNull(layout.select(rows, List.of(field)).getBlock(0))) {
                throw new TrinoException(
                        CONSTRAINT_VIOLATION, "The ordering field %s must not be null".formatted(field));
            }
        }
        for (MergeRules.DeleteMarker marker : table.merge().deleteMarkers()) {
            List<ColumnReference> column = List.of(marker.column());
            if (layout.fileType().field(marker.column().root().name()).isPresent()) {
                Page values = layout.select(rows, column);
                if (IntStream.range(0, values.getPositionCount())
                        .mapToObj(position ->
                                RecordKeys.plainTexts(column, values, position).getFirst())
                        .anyMatch(text -> text != null && marker.values().contains(text))) {
                    throw new TrinoException(
                            CONSTRAINT_VIOLATION,
                            "Hudi takes a row whose column %s is one of %s for a delete. Use DELETE or MERGE to delete rows"
                                    .formatted(marker.column(), marker.values()));
                }
            }
        }
    }

    private static void checkNulls(HudiField field, String path, Block values) {
        if (!field.nullable() && Blocks.hasNull(values)) {
            throw new TrinoException(CONSTRAINT_VIOLATION, "NULL value not allowed for NOT NULL column: " + path);
        }
        if (!field.type().nested() || !requiresValues(field.type())) {
            return;
        }
        List<Block> children = switch (field.type().kind()) {
            case LIST -> List.of(ColumnarArray.toColumnarArray(values).getElementsBlock());
            case MAP ->
                List.of(
                        ColumnarMap.toColumnarMap(values).getKeysBlock(),
                        ColumnarMap.toColumnarMap(values).getValuesBlock());
            default -> RowBlock.getNullSuppressedRowFieldsFromBlock(values);
        };
        Streams.forEachPair(
                field.type().fields().stream(),
                children.stream(),
                (child, block) -> checkNulls(child, path + "." + child.name(), block));
    }

    private static boolean requiresValues(HudiType type) {
        return type.fields().stream().anyMatch(field -> !field.nullable() || requiresValues(field.type()));
    }
}
