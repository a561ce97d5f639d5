/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.airlift.slice.Slices;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.HudiType.Kind;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.table.MergeRules;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.predicate.Domain;
import io.trino.spi.type.Int128;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class TestOrderingValues {
    /** Values of one type in strictly rising order, from null. */
    private record Ladder(HudiType type, Block values) {
        static <T> Ladder of(HudiType type, List<T> nativeValues) {
            Type trinoType = TrinoTypes.of(type);
            BlockBuilder builder =
                    trinoType.createBlockBuilder(null, nativeValues.size() + 1).appendNull();
            nativeValues.forEach(value -> TypeUtils.writeNativeValue(trinoType, builder, value));
            return new Ladder(type, builder.build());
        }

        static Ladder ofTexts(String... texts) {
            return of(HudiType.STRING, Stream.of(texts).map(Slices::utf8Slice).toList());
        }

        int steps() {
            return values.getPositionCount();
        }
    }

    private static final List<Ladder> LADDERS = List.of(
            Ladder.of(HudiType.of(Kind.BOOLEAN), List.of(false, true)),
            Ladder.of(HudiType.of(Kind.INT), List.of((long) Integer.MIN_VALUE, -1L, 0L, 255L, 256L, (long)
                    Integer.MAX_VALUE)),
            Ladder.of(
                    HudiType.of(Kind.LONG), List.of(Long.MIN_VALUE + 1, -256L, -1L, 0L, 1L, 1L << 32, Long.MAX_VALUE)),
            Ladder.of(HudiType.of(Kind.TIMESTAMP_MICROS), List.of(-1L, 0L, 1_700_000_000_000_000L)),
            // These values follow Java's order, because Hudi compares them in Java.
            Ladder.of(
                    HudiType.of(Kind.DOUBLE),
                    List.of(
                            Double.NEGATIVE_INFINITY,
                            -2.5,
                            -1.0,
                            -0.0,
                            0.0,
                            Double.MIN_VALUE,
                            Double.POSITIVE_INFINITY,
                            Double.NaN)),
            Ladder.of(
                    HudiType.of(Kind.FLOAT),
                    Stream.of(-2.5f, -1f, 0f, 1f, Float.NaN)
                            .map(value -> (long) Float.floatToIntBits(value))
                            .toList()),
            Ladder.of(HudiType.decimal(10, 2), List.of(-100L, 0L, 99L)),
            Ladder.of(
                    HudiType.decimal(30, 2),
                    List.of(
                            Int128.valueOf(-1, 0),
                            Int128.valueOf(-1),
                            Int128.valueOf(0),
                            Int128.valueOf(0, Long.MAX_VALUE),
                            Int128.valueOf(0, -1),
                            Int128.valueOf(1, 0))),
            Ladder.ofTexts(
                    "", "\0", "\0\0", "\0\1", "\1", "a", "a\0", "a\0b", "ab", "\u00e9", "\uff5e", "\ud83d\ude00"));

    @Test
    void comparesFieldByField() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            List<Ladder> fields = random.ints(1 + random.nextInt(3), 0, LADDERS.size())
                    .mapToObj(LADDERS::get)
                    .toList();
            List<int[]> rows = Stream.generate(() -> fields.stream()
                            .mapToInt(field -> random.nextInt(field.steps()))
                            .toArray())
                    .limit(25)
                    .toList();
            assertOrder(MergeRules.Ordering.VALUES, fields, rows);
        }
    }

    @Test
    void comparesBinlogPositionsAsNumbers() {
        Ladder positions = Ladder.ofTexts("2.9", "2.10", "2.100", "9.1", "10.0");
        List<int[]> rows = IntStream.range(0, positions.steps())
                .mapToObj(step -> new int[] {step})
                .toList();
        assertOrder(MergeRules.Ordering.BINLOG_POSITION, List.of(positions), rows);
    }

    @Test
    void greaterThanCoversEveryGreaterValue() {
        for (Ladder ladder : LADDERS) {
            MergeRules rules = rules(MergeRules.Ordering.VALUES, List.of(ladder));
            ColumnReference column = rules.orderingFields().getFirst();
            Type type = TrinoTypes.of(ladder.type());
            OrderingValues values = new OrderingValues(rules);
            for (int step = 0; step < ladder.steps(); step++) {
                values.add(new Block[] {ladder.values()}, step);
                Domain domain = values.greaterThan(step).getDomain(column, type);
                for (int greater = step + 1; greater < ladder.steps(); greater++) {
                    assertThat(domain.isAll()
                                    || domain.includesNullableValue(
                                            TypeUtils.readNativeValue(type, ladder.values(), greater)))
                            .as("%s: step %s above step %s", type, greater, step)
                            .isTrue();
                }
            }
        }
    }

    /** @param rows each row holds, for every field, an index into that field's ladder of values */
    private static void assertOrder(MergeRules.Ordering ordering, List<Ladder> fields, List<int[]> rows) {
        OrderingValues all = new OrderingValues(rules(ordering, fields));
        rows.forEach(row -> all.add(blocks(fields, row), 0));
        // The list is cleared and filled again, as NewerBaseRows does for each base row.
        OrderingValues one = new OrderingValues(rules(ordering, fields));
        for (int[] row : rows) {
            one.clear();
            one.add(blocks(fields, row), 0);
            assertThat(IntStream.range(0, rows.size())
                            .map(other -> Integer.signum(one.compare(0, all, other)))
                            .toArray())
                    .as("steps %s of %s", Arrays.toString(row), Lists.transform(fields, Ladder::type))
                    .isEqualTo(rows.stream()
                            .mapToInt(other -> Integer.signum(Arrays.compare(row, other)))
                            .toArray());
        }
    }

    private static Block[] blocks(List<Ladder> fields, int[] row) {
        return IntStream.range(0, row.length)
                .mapToObj(field -> fields.get(field).values().getRegion(row[field], 1))
                .toArray(Block[]::new);
    }

    private static MergeRules rules(MergeRules.Ordering ordering, List<Ladder> fields) {
        List<ColumnReference> columns = IntStream.range(0, fields.size())
                .mapToObj(index -> ColumnReference.of(
                        HudiField.of("field" + index, fields.get(index).type())))
                .toList();
        return new MergeRules(
                columns, ordering, MergeRules.Fill.NONE, "", List.of(), Optional.empty(), Optional.empty());
    }
}
