/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.avro;

import static io.hudinative.format.encoding.MalformedException.checkFormat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.hudinative.format.avro.AvroBinary;
import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.internals.BlockClasses;
import io.hudinative.metadata.schema.AvroTypes;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.MapBlockBuilder;
import io.trino.spi.block.RowBlockBuilder;
import io.trino.spi.block.VariableWidthBlockBuilder;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.Decimals;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;

/**
 * Decodes the values of one Avro schema straight into Trino blocks. The schema is analyzed once, in the constructor, so
 * that decoding a value is only a switch and a write.
 */
final class ValueDecoder {
    private enum Encoding {
        NULL,
        BOOLEAN,
        INT,
        LONG,
        FLOAT,
        DOUBLE,
        BYTES,
        FIXED,
        ENUM,
        DECIMAL,
        RECORD,
        ARRAY,
        MAP,
        UNION
    }

    private static final int NOT_A_UNION = -1;
    private static final int SKIPPED = -1;

    private final Schema schema;
    private final Encoding encoding;

    private final int valueBranch;
    private final int branchCount;
    private final long multiplier;
    private final boolean shortDecimal;
    private final Slice[] symbols;
    private final ValueDecoder[] children;
    // For each child, the index of the result's field that it fills, or SKIPPED.
    private final int[] targets;

    /**
     * @param type the type to produce, whose struct fields are matched with the schema's by name. It is empty for a
     *     value that is only ever skipped
     */
    ValueDecoder(Schema declared, Optional<HudiType> type) {
        List<Schema> branches = AvroTypes.branches(declared);
        boolean nullable = declared.isUnion() && branches.size() == 1;
        this.schema = nullable ? branches.getFirst() : declared;
        this.valueBranch = nullable ? declared.getTypes().indexOf(schema) : NOT_A_UNION;
        this.branchCount = declared.isUnion() ? declared.getTypes().size() : 0;
        HudiType.Kind kind = type.map(HudiType::kind).orElse(HudiType.Kind.BYTES);
        this.multiplier = TrinoTypes.unitsPerStoredUnit(kind);
        this.shortDecimal = type.map(HudiType::precision).orElse(0) <= Decimals.MAX_SHORT_PRECISION;
        this.symbols = schema.getType() == Schema.Type.ENUM
                ? schema.getEnumSymbols().stream().map(Slices::utf8Slice).toArray(Slice[]::new)
                : new Slice[0];
        this.encoding = switch (schema.getType()) {
            case NULL -> Encoding.NULL;
            case BOOLEAN -> Encoding.BOOLEAN;
            case INT -> kind == HudiType.Kind.TIME_MILLIS ? Encoding.LONG : Encoding.INT;
            case LONG -> Encoding.LONG;
            case FLOAT -> Encoding.FLOAT;
            case DOUBLE -> Encoding.DOUBLE;
            case STRING, BYTES -> kind == HudiType.Kind.DECIMAL ? Encoding.DECIMAL : Encoding.BYTES;
            case FIXED -> kind == HudiType.Kind.DECIMAL ? Encoding.DECIMAL : Encoding.FIXED;
            case ENUM -> Encoding.ENUM;
            case RECORD -> Encoding.RECORD;
            case ARRAY -> Encoding.ARRAY;
            case MAP -> Encoding.MAP;
            case UNION -> Encoding.UNION;
        };

        List<Schema> parts = type.isEmpty()
                ? List.of()
                : switch (encoding) {
                    case RECORD -> Lists.transform(schema.getFields(), Schema.Field::schema);
                    case UNION -> schema.getTypes();
                    case ARRAY -> List.of(schema.getElementType());
                    case MAP -> List.of(schema.getValueType());
                    default -> List.of();
                };
        this.targets = new int[parts.size()];
        this.children = new ValueDecoder[parts.size()];
        for (int index = 0; index < parts.size(); index++) {
            List<HudiField> fields = type.orElseThrow().fields();
            String name = encoding == Encoding.RECORD
                    ? schema.getFields().get(index).name()
                    : "member" + branches.indexOf(parts.get(index));
            targets[index] = type.get().namedFields()
                    ? Iterables.indexOf(fields, field -> field.name().equals(name))
                    : fields.size() - 1;
            Optional<Integer> target = Optional.of(targets[index]).filter(field -> field != SKIPPED);
            children[index] = new ValueDecoder(parts.get(index), target.map(type.get()::child));
        }
    }

    private boolean readNull(ByteCursor in) {
        return valueBranch != NOT_A_UNION
                && !in.takeIf(2 * valueBranch)
                && AvroBinary.readBranch(in, branchCount) != valueBranch;
    }

    void skip(ByteCursor in) {
        if (!readNull(in)) {
            AvroBinary.skip(schema, in);
        }
    }

    void decode(RecordBatch records, BlockBuilder out) {
        for (int record = 0; record < records.size; record++) {
            ByteCursor in = records.rest(record);
            decode(in, out);
            records.positions[record] = in.position();
        }
    }

    private void decode(ByteCursor in, BlockBuilder out) {
        if (readNull(in)) {
            out.appendNull();
            return;
        }
        switch (encoding) {
            case NULL -> out.appendNull();
            case BOOLEAN -> BooleanType.BOOLEAN.writeBoolean(out, in.readByte() != 0);
            case INT -> BlockClasses.writeInt(out, (int) in.readZigZag());
            case LONG -> BlockClasses.writeLong(out, in.readZigZag() * multiplier);
            case FLOAT -> BlockClasses.writeInt(out, in.readLittleEndianInt());
            case DOUBLE -> BlockClasses.writeLong(out, in.readLittleEndianLong());
            case BYTES -> copy(in, in.readZigZag(), out);
            case FIXED -> copy(in, schema.getFixedSize(), out);
            case ENUM ->
                ((VariableWidthBlockBuilder) out).writeEntry(symbols[AvroBinary.readBranch(in, symbols.length)]);
            case DECIMAL -> decodeDecimal(in, out);
            case RECORD -> decodeRecord(in, (RowBlockBuilder) out);
            case ARRAY -> decodeArray(in, (ArrayBlockBuilder) out);
            case MAP -> decodeMap(in, (MapBlockBuilder) out);
            case UNION -> decodeUnion(in, out);
        }
    }

    private static void copy(ByteCursor in, long length, BlockBuilder out) {
        ((VariableWidthBlockBuilder) out).writeEntry(in.bytes(), in.take(length), (int) length);
    }

    private void decodeDecimal(ByteCursor in, BlockBuilder out) {
        long length = schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : in.readZigZag();
        int start = in.take(length);
        byte[] bytes = in.bytes();
        long low = length > 0 && bytes[start] < 0 ? -1 : 0;
        long high = low;
        for (int offset = start; offset < in.position(); offset++) {
            high = high << 8 | low >>> 56;
            low = low << 8 | (bytes[offset] & 0xFF);
        }
        if (shortDecimal) {
            BlockClasses.writeLong(out, low);
        } else {
            BlockClasses.writeLongDecimal(out, high, low);
        }
    }

    private void decodeRecord(ByteCursor in, RowBlockBuilder out) {
        out.buildEntry(fields -> {
            for (int index = 0; index < children.length; index++) {
                if (targets[index] == SKIPPED) {
                    children[index].skip(in);
                } else {
                    children[index].decode(in, fields.get(targets[index]));
                }
            }
        });
    }

    private void decodeArray(ByteCursor in, ArrayBlockBuilder out) {
        out.buildEntry(elements -> {
            for (int count = AvroBinary.readItemCount(in); count > 0; count = AvroBinary.readItemCount(in)) {
                for (int item = 0; item < count; item++) {
                    int before = in.position();
                    children[0].decode(in, elements);
                    checkFormat(in.position() > before, "a collection's items hold no data");
                }
            }
        });
    }

    private void decodeMap(ByteCursor in, MapBlockBuilder out) {
        out.buildEntry((keys, values) -> {
            for (int count = AvroBinary.readItemCount(in); count > 0; count = AvroBinary.readItemCount(in)) {
                for (int item = 0; item < count; item++) {
                    copy(in, in.readZigZag(), keys);
                    children[0].decode(in, values);
                }
            }
        });
    }

    private void decodeUnion(ByteCursor in, BlockBuilder out) {
        int branch = AvroBinary.readBranch(in, branchCount);
        if (children[branch].encoding == Encoding.NULL) {
            out.appendNull();
            return;
        }
        ((RowBlockBuilder) out).buildEntry(members -> {
            for (int member = 0; member < members.size(); member++) {
                if (member == targets[branch]) {
                    children[branch].decode(in, members.get(member));
                } else {
                    members.get(member).appendNull();
                }
            }
        });
        if (targets[branch] == SKIPPED) {
            children[branch].skip(in);
        }
    }
}
