/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.key;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.VarcharType.VARCHAR;

import io.airlift.slice.XxHash64;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.reader.evolution.ValueText;
import io.hudinative.reader.page.Blocks;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.block.VariableWidthBlockBuilder;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.Type;
import java.util.Arrays;
import java.util.List;

/**
 * Gives the record keys of rows, by which Hudi matches updates and deletes with earlier versions. They are normally
 * stored in {@code _hoodie_record_key}. For a table without meta columns they are computed from the key fields.
 */
public record RecordKeyColumn(RecordKeys keys) {
    /** The {@code _hoodie_record_key} column. It needs no field id, because meta columns are never renamed. */
    public static final ColumnReference STORED =
            ColumnReference.of(HudiField.of(MetaColumns.RECORD_KEY, HudiType.STRING));

    public RecordKeyColumn {
        if (!keys.stored() && keys.fields().isEmpty()) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Rows cannot be matched in a Hudi table that has neither meta fields nor record key fields");
        }
    }

    /** Returns the columns that {@link #keys} needs from a base file or a data block. */
    public List<ColumnReference> columns() {
        return keys.stored() ? List.of(STORED) : keys.fields();
    }

    /** Returns the record key of each row of a page that starts with the {@link #columns}. */
    public VariableWidthBlock keys(SourcePage page) {
        return keys.stored() ? Blocks.flatText(page.getBlock(0)) : build(page);
    }

    /**
     * Returns the keys of a delete block, spelled as {@link #keys} spells them. Some writers spell a key of one field
     * as {@code id:7}, where the computed key is {@code 7}.
     */
    public VariableWidthBlock deletedKeys(Block named) {
        if (keys.stored() || !keys.mayNameLoneField()) {
            return Blocks.flatText(named);
        }
        String prefix = keys.fields().getFirst().dottedName() + ":";
        VariableWidthBlockBuilder builder = VARCHAR.createBlockBuilder(null, named.getPositionCount());
        for (int position = 0; position < named.getPositionCount(); position++) {
            String key = VARCHAR.getSlice(named, position).toStringUtf8();
            builder.writeEntry(utf8Slice(key.startsWith(prefix) ? key.substring(prefix.length()) : key));
        }
        return builder.buildValueBlock();
    }

    private VariableWidthBlock build(SourcePage page) {
        List<Type> types = Blocks.types(keys.fields());
        VariableWidthBlockBuilder builder = VARCHAR.createBlockBuilder(null, page.getPositionCount());
        String[] values = new String[types.size()];
        for (int position = 0; position < page.getPositionCount(); position++) {
            for (int field = 0; field < values.length; field++) {
                Block block = page.getBlock(field);
                values[field] = block.isNull(position)
                        ? null
                        : ValueText.of(keys.fields().get(field).type(), types.get(field), block, position);
            }
            builder.writeEntry(utf8Slice(keys.encode(Arrays.asList(values))));
        }
        return builder.buildValueBlock();
    }

    public static long hash(VariableWidthBlock keys, int position) {
        return XxHash64.hash(keys.getRawSlice(), keys.getRawSliceOffset(position), keys.getSliceLength(position));
    }
}
