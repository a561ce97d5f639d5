/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.avro;

import static io.airlift.slice.Slices.wrappedBuffer;
import static io.hudinative.format.encoding.MalformedException.checkFormat;

import io.airlift.slice.Slice;
import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.format.encoding.MalformedException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.avro.Schema;

/**
 * A lazily decoded view of one Avro value, used for Hudi's metadata records.
 *
 * <p>Fields are found by name in the writer's schema, and a field that the writer's Hudi release did not have reads as
 * null. Unlike Avro's own readers, this class never allocates by a size that the data declares, so a damaged length
 * cannot exhaust the heap.
 */
public final class AvroValue {
    static final AvroValue NULL = new AvroValue(Schema.create(Schema.Type.NULL), new byte[0], 0, 0);

    private final Schema schema;
    private final byte[] bytes;
    private final int start;
    private final int limit;
    private int[] fieldStarts;
    // This is the position of the last field whose offset is already in fieldStarts.
    private int lastFound;

    private AvroValue(Schema schema, byte[] bytes, int start, int limit) {
        this.schema = schema;
        this.bytes = bytes;
        this.start = start;
        this.limit = limit;
    }

    public static AvroValue of(Schema schema, Slice encoded) {
        return at(schema, new ByteCursor(encoded));
    }

    /** Returns the value at the cursor, and moves the cursor past it. */
    public static AvroValue read(Schema schema, ByteCursor in) {
        AvroValue value = at(schema, new ByteCursor(in.bytes(), in.position(), in.limit()));
        AvroBinary.skip(schema, in);
        return value;
    }

    private static AvroValue at(Schema schema, ByteCursor in) {
        Schema branch = schema.isUnion()
                ? schema.getTypes()
                        .get(AvroBinary.readBranch(in, schema.getTypes().size()))
                : schema;
        return branch.getType() == Schema.Type.NULL
                ? NULL
                : new AvroValue(branch, in.bytes(), in.position(), in.limit());
    }

    public boolean isNull() {
        return schema.getType() == Schema.Type.NULL;
    }

    /** Returns the value's schema. For a union, that is the schema of the branch that was written. */
    public Schema schema() {
        return schema;
    }

    public AvroValue field(String name) {
        if (isNull()) {
            return NULL;
        }
        expect(schema.getType() == Schema.Type.RECORD, "record");
        Schema.Field field = schema.getField(name);
        if (field == null) {
            return NULL;
        }
        if (fieldStarts == null) {
            fieldStarts = new int[schema.getFields().size()];
            fieldStarts[0] = start;
        }
        ByteCursor in = new ByteCursor(bytes, fieldStarts[Math.min(lastFound, field.pos())], limit);
        while (lastFound < field.pos()) {
            AvroBinary.skip(schema.getFields().get(lastFound).schema(), in);
            fieldStarts[++lastFound] = in.position();
        }
        return at(field.schema(), in);
    }

    public boolean isTrue() {
        expect(isNull() || schema.getType() == Schema.Type.BOOLEAN, "boolean");
        return !isNull() && cursor().readByte() != 0;
    }

    public long asLong() {
        expect(schema.getType() == Schema.Type.INT || schema.getType() == Schema.Type.LONG, "whole number");
        return cursor().readZigZag();
    }

    public long asLong(long whenNull) {
        return isNull() ? whenNull : asLong();
    }

    public Slice asSlice() {
        expect(schema.getType() == Schema.Type.STRING || schema.getType() == Schema.Type.BYTES, "string");
        ByteCursor in = cursor();
        return in.readSlice(in.readZigZag());
    }

    public String asString() {
        return asSlice().toStringUtf8();
    }

    public String asString(String whenNull) {
        return isNull() ? whenNull : asString();
    }

    public List<AvroValue> items() {
        List<AvroValue> items = new ArrayList<>();
        if (!isNull()) {
            expect(schema.getType() == Schema.Type.ARRAY, "array");
            forEachItem(in -> items.add(read(schema.getElementType(), in)));
        }
        return items;
    }

    public void forEachEntry(BiConsumer<String, AvroValue> action) {
        if (!isNull()) {
            expect(schema.getType() == Schema.Type.MAP, "map");
            forEachItem(in -> action.accept(in.readString(in.readZigZag()), read(schema.getValueType(), in)));
        }
    }

    private void forEachItem(Consumer<ByteCursor> reader) {
        ByteCursor in = cursor();
        for (int count = AvroBinary.readItemCount(in); count > 0; count = AvroBinary.readItemCount(in)) {
            for (int item = 0; item < count; item++) {
                int before = in.position();
                reader.accept(in);
                checkFormat(in.position() > before, "a collection's items hold no data");
            }
        }
    }

    /** Returns a cursor at the value's first byte, for types that this class has no accessor for. */
    public ByteCursor cursor() {
        return new ByteCursor(bytes, start, limit);
    }

    private void expect(boolean holds, String wanted) {
        if (!holds) {
            throw new MalformedException("an Avro %s stands where a %s must"
                    .formatted(schema.getType().getName(), wanted));
        }
    }

    /** Returns the value as it is encoded. */
    public Slice encoded() {
        ByteCursor in = cursor();
        AvroBinary.skip(schema, in);
        return wrappedBuffer(bytes, start, in.position() - start);
    }
}
