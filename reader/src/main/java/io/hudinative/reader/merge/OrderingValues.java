/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import static io.airlift.slice.SizeOf.sizeOf;
import static io.trino.spi.type.RealType.REAL;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.lang.Math.floorDiv;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.reader.page.Blocks;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.Type;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A list of ordering values, which decide the winner among the versions of a row. Each is encoded as one long or as one
 * byte string that sorts as the value does, so comparing needs no Trino types. Null sorts first.
 */
public final class OrderingValues {
    private final List<ColumnReference> fields;
    private final List<Type> types;
    private final boolean binlog;
    private final boolean numeric;

    private final LongArrayList numbers = new LongArrayList();
    private final DynamicSliceOutput bytes = new DynamicSliceOutput(0);
    private final IntArrayList ends = IntArrayList.of(0);

    OrderingValues(MergeRules rules) {
        this(rules.orderingFields(), rules.ordering() == MergeRules.Ordering.BINLOG_POSITION);
    }

    /** @param binlog whether the one field is MySQL's "file.position", which sorts as two numbers */
    public OrderingValues(List<ColumnReference> fields, boolean binlog) {
        this.fields = fields;
        this.types = Blocks.types(fields);
        this.binlog = binlog;
        this.numeric = types.size() == 1 && types.getFirst().getJavaType().isPrimitive();
    }

    /** Appends the ordering value of one row, given one block for each ordering field. */
    void add(Block[] columns, int position) {
        if (numeric) {
            numbers.add(columns[0].isNull(position) ? Long.MIN_VALUE : number(0, columns[0], position));
            return;
        }
        for (int field = 0; field < columns.length; field++) {
            Block block = columns[field];
            Type type = types.get(field);
            bytes.writeBoolean(!block.isNull(position));
            if (block.isNull(position)) {
                continue;
            }
            if (type.getJavaType().isPrimitive()) {
                writeNumber(number(field, block, position));
            } else if (type instanceof DecimalType) {
                Int128 value = (Int128) type.getObject(block, position);
                writeNumber(value.getHigh());
                writeNumber(value.getLow() ^ Long.MIN_VALUE);
            } else if (binlog) {
                Splitter.on('.')
                        .split(type.getSlice(block, position).toStringUtf8())
                        .forEach(part -> writeNumber(requireNonNullElse(Longs.tryParse(part), 0L)));
            } else {
                writeText(type.getSlice(block, position), field == columns.length - 1);
            }
        }
        ends.add(bytes.size());
    }

    /** Returns one row's value as bytes that sort as it does, and forgets the values that were added. */
    public Slice encode(Block[] columns, int position) {
        clear();
        add(columns, position);
        if (numeric) {
            writeNumber(numbers.getLong(0));
        }
        return bytes.slice().copy();
    }

    private long number(int field, Block block, int position) {
        Type type = types.get(field);
        return switch (fields.get(field).type().kind()) {
            case BOOLEAN -> type.getBoolean(block, position) ? 1 : 0;
            case FLOAT -> sortable(REAL.getFloat(block, position));
            case DOUBLE -> sortable(type.getDouble(block, position));
            default -> type.getLong(block, position);
        };
    }

    private static long sortable(double value) {
        long bits = Double.doubleToLongBits(value);
        return bits ^ (bits >> 63 & Long.MAX_VALUE);
    }

    private void writeNumber(long value) {
        bytes.writeLong(Long.reverseBytes(value ^ Long.MIN_VALUE));
    }

    /**
     * Writes text. If another field follows, zero bytes are escaped and the text is terminated, so that ("a", "z")
     * sorts before ("ab", "a").
     */
    private void writeText(Slice text, boolean last) {
        if (last) {
            bytes.writeBytes(text);
            return;
        }
        for (int index = 0; index < text.length(); index++) {
            bytes.writeByte(text.getByte(index));
            if (text.getByte(index) == 0) {
                bytes.writeByte(1);
            }
        }
        bytes.writeShort(0);
    }

    int size() {
        return numeric ? numbers.size() : ends.size() - 1;
    }

    void clear() {
        numbers.clear();
        bytes.reset();
        ends.size(1);
    }

    int compare(int index, OrderingValues other, int otherIndex) {
        if (numeric) {
            return Long.compare(numbers.getLong(index), other.numbers.getLong(otherIndex));
        }
        int start = ends.getInt(index);
        int otherStart = other.ends.getInt(otherIndex);
        int length = ends.getInt(index + 1) - start;
        int otherLength = other.ends.getInt(otherIndex + 1) - otherStart;
        return bytes.getUnderlyingSlice()
                .compareTo(start, length, other.bytes.getUnderlyingSlice(), otherStart, otherLength);
    }

    /** Compares two times by their milliseconds alone. The only ordering field must be a timestamp. */
    boolean inLaterMillisecond(int index, OrderingValues other, int otherIndex) {
        return floorDiv(numbers.getLong(index), 1000) > floorDiv(other.numbers.getLong(otherIndex), 1000);
    }

    /**
     * Returns a predicate that every row with a greater ordering value satisfies. It is "all" for types where no range
     * can say that.
     */
    TupleDomain<ColumnReference> greaterThan(int index) {
        Type type = types.getFirst();
        Optional<Range> range = Optional.empty();
        if (numeric
                && type.getJavaType() == long.class
                && !type.equals(REAL)
                && numbers.getLong(index) != Long.MIN_VALUE) {
            range = Optional.of(Range.greaterThan(type, numbers.getLong(index)));
        } else if (types.equals(List.of(VARCHAR)) && !binlog && ends.getInt(index + 1) > ends.getInt(index) + 1) {
            int start = ends.getInt(index) + 1;
            Slice text = bytes.getUnderlyingSlice().copy(start, ends.getInt(index + 1) - start);
            range = Optional.of(Range.greaterThan(type, text));
        }
        return range.map(values -> TupleDomain.withColumnDomains(
                        Map.of(fields.getFirst(), Domain.create(ValueSet.ofRanges(values), false))))
                .orElse(TupleDomain.all());
    }

    long retainedBytes() {
        return sizeOf(numbers.elements()) + bytes.getRetainedSize() + sizeOf(ends.elements());
    }
}
