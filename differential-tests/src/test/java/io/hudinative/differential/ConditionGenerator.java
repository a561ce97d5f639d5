/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static io.trino.spi.type.BigintType.BIGINT;

import io.hudinative.writer.Column;
import io.hudinative.writer.Columns;
import io.hudinative.writer.Row;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.ValueSet;
import java.util.List;
import java.util.stream.Stream;

/** Draws conditions around the values of real rows, live and dead, since a pruner goes wrong at a file's bounds. */
final class ConditionGenerator {
    private final Dice dice;
    private final Columns columns;
    private final List<Row> samples;

    ConditionGenerator(Dice dice, Columns columns, List<Row> samples) {
        this.dice = dice;
        this.columns = columns;
        this.samples = samples;
    }

    Condition next() {
        return switch (dice.between(0, 9)) {
            case 0 -> keys(values(Column.ID, dice.between(1, 6)));
            case 1 -> keys(values(Column.ID, dice.between(1, 6))).and(onColumn());
            case 2, 3 -> onColumn().and(onColumn());
            default -> onColumn();
        };
    }

    /** A lookup of the given ids, often in a form that gives whole keys where they include the partition. */
    Condition keys(List<Integer> ids) {
        Condition condition = Condition.of(Column.ID, in(ids));
        return columns.type(Column.PART) == null || dice.chance(40)
                ? condition
                : condition.and(Condition.of(Column.PART, in(values(Column.PART, 4))));
    }

    private Condition onColumn() {
        Column column = dice.oneOf(columns.list());
        return Condition.of(column, dice.chance(20) ? domain(column).union(domain(column)) : domain(column));
    }

    private Domain domain(Column column) {
        int rank = value(column);
        long value = rank;
        return switch (dice.between(0, 10)) {
            case 0, 1 -> in(List.of(rank));
            case 2 -> Domain.create(ValueSet.of(BIGINT, value).complement(), false);
            case 3 -> within(Range.lessThan(BIGINT, value));
            case 4 -> within(Range.lessThanOrEqual(BIGINT, value));
            case 5 -> within(Range.greaterThan(BIGINT, value));
            case 6 -> within(Range.greaterThanOrEqual(BIGINT, value));
            case 7 -> within(Range.range(BIGINT, value, true, Math.max(value, dice.rankNear(rank, 30)), true));
            case 8 -> in(values(column, 3));
            case 9 -> Domain.onlyNull(BIGINT);
            default -> Domain.notNull(BIGINT);
        };
    }

    private static Domain in(List<Integer> ranks) {
        return Domain.multipleValues(
                BIGINT, ranks.stream().map(Integer::longValue).toList());
    }

    private static Domain within(Range range) {
        return Domain.create(ValueSet.ofRanges(range), false);
    }

    private List<Integer> values(Column column, int count) {
        return Stream.generate(() -> value(column)).limit(count).toList();
    }

    private int value(Column column) {
        int sampled = samples.isEmpty()
                ? dice.rank()
                : dice.oneOf(samples).get(column).orElseGet(dice::rank);
        return dice.chance(80) ? sampled : dice.rankNear(sampled, 2);
    }
}
