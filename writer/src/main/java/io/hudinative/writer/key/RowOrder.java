/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.key;

import static io.airlift.slice.Slices.EMPTY_SLICE;

import io.airlift.slice.Slice;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.reader.merge.OrderingValues;
import io.hudinative.writer.file.RowLayout;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Gives a row's ordering value, which decides between two versions of the row. An instance is for one thread. */
public final class RowOrder {
    private final List<ColumnReference> fields;
    private final OrderingValues encoder;

    public RowOrder(TableDefinition table) {
        this.fields = table.merge().orderingFields();
        this.encoder = new OrderingValues(fields, table.merge().ordering() == MergeRules.Ordering.BINLOG_POSITION);
    }

    public List<ColumnReference> fields() {
        return fields;
    }

    public Block[] values(RowLayout layout, Page rows) {
        return valuesAt(layout.select(rows, fields), 0);
    }

    /** Returns the blocks of a page that has the {@link #fields} from a channel on. */
    public Block[] valuesAt(Page page, int firstChannel) {
        return IntStream.range(0, fields.size())
                .mapToObj(field -> page.getBlock(firstChannel + field))
                .toArray(Block[]::new);
    }

    /** Returns bytes that sort as the value does. All rows are equal in a table without ordering fields. */
    public Slice of(Block[] values, int position) {
        return fields.isEmpty() ? EMPTY_SLICE : encoder.encode(values, position);
    }

    public static boolean hasNull(Block[] values, int position) {
        return Arrays.stream(values).anyMatch(block -> block.isNull(position));
    }
}
