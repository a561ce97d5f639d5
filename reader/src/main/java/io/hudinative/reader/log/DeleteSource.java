/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.log;

import static io.trino.spi.type.VarcharType.VARCHAR;

import io.airlift.slice.Slice;
import io.hudinative.format.log.DeleteBlock;
import io.hudinative.format.log.DeleteOrdering;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.page.PageStream;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads a delete block as rows. Each row has a record key and ordering values, converted to the types of the table's
 * ordering fields. The table's other columns are null.
 */
final class DeleteSource extends LogSource {
    DeleteSource(Origin origin) {
        super(origin);
    }

    @Override
    int readCount() {
        AtomicInteger count = new AtomicInteger();
        DeleteBlock.read(content(), (_, _) -> count.incrementAndGet());
        return count.get();
    }

    @Override
    long bufferBytes() {
        return block().contentLength();
    }

    @Override
    public boolean has(ColumnReference column) {
        return false;
    }

    @Override
    PageStream decode(List<ColumnReference> columns, Optional<RoaringBitmap> records, int pageRows) {
        List<ColumnReference> ordering = origin.context().definition().merge().orderingFields();
        BlockBuilder keys = VARCHAR.createBlockBuilder(null, rowCount());
        BlockBuilder plain = BooleanType.BOOLEAN.createBlockBuilder(null, rowCount());
        BlockBuilder rounded = BooleanType.BOOLEAN.createBlockBuilder(null, rowCount());
        List<Type> types = Blocks.types(ordering);
        List<BlockBuilder> values = types.stream()
                .map(type -> type.createBlockBuilder(null, rowCount()))
                .toList();
        DeleteBlock.read(content(), (key, value) -> {
            VARCHAR.writeSlice(keys, key);
            List<DeleteOrdering> parts =
                    value instanceof DeleteOrdering.Several several ? several.values() : List.of(value);
            boolean comparable = parts.size() == ordering.size() && value != DeleteOrdering.Plain.PLAIN;
            for (int field = 0; field < ordering.size(); field++) {
                Optional<NullableValue> converted = parts.size() == ordering.size()
                        ? convert(parts.get(field), ordering.get(field).type())
                        : Optional.empty();
                TypeUtils.writeNativeValue(
                        types.get(field),
                        values.get(field),
                        converted.map(NullableValue::getValue).orElse(null));
                // As in Hudi, a delete whose ordering value cannot be compared always wins.
                comparable &= converted.isPresent()
                        || parts.get(Math.min(field, parts.size() - 1)) == DeleteOrdering.Plain.PLAIN;
            }
            BooleanType.BOOLEAN.writeBoolean(plain, !comparable);
            // Writers pass such a time through a java.sql.Timestamp that they create from whole milliseconds, so a time
            // without microseconds may have lost them.
            BooleanType.BOOLEAN.writeBoolean(
                    rounded, value instanceof DeleteOrdering.Micros(long micros) && micros % 1000 == 0);
        });
        Map<ColumnReference, Block> blocks = new HashMap<>();
        for (int field = 0; field < ordering.size(); field++) {
            blocks.put(ordering.get(field), values.get(field).build());
        }
        blocks.put(RecordKeyColumn.STORED, keys.build());
        blocks.put(PLAIN_DELETE, plain.build());
        blocks.put(ROUNDED_DELETE, rounded.build());
        columns.forEach(column -> blocks.putIfAbsent(
                column, RunLengthEncodedBlock.create(TrinoTypes.of(column.type()), null, rowCount())));
        Page page = new Page(rowCount(), columns.stream().map(blocks::get).toArray(Block[]::new));
        return PageStream.of(
                records.isEmpty()
                        ? page
                        : page.copyPositions(
                                records.get().toArray(), 0, records.get().getCardinality()));
    }

    /**
     * Converts a delete's ordering value to the ordering field's type, or returns empty if that is impossible.
     * Different writers store the same column's values as different types, and the column's type may have changed
     * since.
     */
    private static Optional<NullableValue> convert(DeleteOrdering value, HudiType type) {
        Type trinoType = TrinoTypes.of(type);
        return switch (value) {
            case DeleteOrdering.Whole(long number) ->
                switch (type.kind()) {
                    case BOOLEAN -> Optional.of(NullableValue.of(trinoType, number != 0));
                    case INT, DATE ->
                        number == (int) number ? Optional.of(NullableValue.of(trinoType, number)) : Optional.empty();
                    case FLOAT, DOUBLE, DECIMAL, STRING, BYTES -> TrinoTypes.parse(type, Long.toString(number));
                    default ->
                        Optional.of(NullableValue.of(trinoType, number * TrinoTypes.unitsPerStoredUnit(type.kind())));
                };
            case DeleteOrdering.Micros(long micros) ->
                type.kind().timestamp() ? Optional.of(NullableValue.of(trinoType, micros)) : Optional.empty();
            case DeleteOrdering.Floating(double number) -> TrinoTypes.parse(type, Double.toString(number));
            case DeleteOrdering.Decimal(BigDecimal number) -> TrinoTypes.parse(type, number.toPlainString());
            case DeleteOrdering.Bytes(Slice bytes) ->
                trinoType.getJavaType() == Slice.class
                        ? Optional.of(NullableValue.of(trinoType, bytes))
                        : TrinoTypes.parse(type, bytes.toStringUtf8());
            case DeleteOrdering.Plain _, DeleteOrdering.Several _ -> Optional.empty();
        };
    }
}
