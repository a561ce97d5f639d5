/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.hudinative.writer.Column;
import io.hudinative.writer.Columns;
import io.hudinative.writer.Row;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Compares seeded scans of one table with the rows that it must have. */
final class ScanChecker {
    private static final int CONDITIONS_PER_CHECK = 5;

    private final ConnectorScanner scanner;
    private final String table;
    private final Dice dice;
    private int count;

    ScanChecker(ConnectorScanner scanner, String table, Dice dice) {
        this.scanner = scanner;
        this.table = table;
        this.dice = dice;
    }

    /** Returns the number of scans so far. */
    int count() {
        return count;
    }

    void expectWholeTable(List<Row> rows, Columns columns) {
        expect(rows, columns, Condition.TRUE, Reading.ALL_INDEXES);
        expect(rows, columns, Condition.TRUE, Reading.TINY_LIMITS);
    }

    void expectFiltered(List<Row> rows, Columns columns, ConditionGenerator conditions, List<Integer> ids) {
        expect(rows, columns, conditions.keys(ids), Reading.ALL_INDEXES);
        for (int index = 0; index < CONDITIONS_PER_CHECK; index++) {
            Condition condition = conditions.next();
            expect(rows, columns, condition, Reading.ALL_INDEXES);
            expect(rows, columns, condition, index == 0 ? Reading.TINY_LIMITS : Reading.NO_INDEXES);
        }
    }

    /**
     * Checks one scan against the expected rows. The scan selects random columns, and sometimes none, as a count does.
     */
    void expect(List<Row> rows, Columns columns, Condition condition, Reading reading) {
        int percentSelected = dice.oneOf(List.of(0, 25, 25, 100));
        Set<Column> selected = columns.list().stream()
                .filter(column ->
                        dice.chance(percentSelected) || condition.columns().contains(column))
                .collect(toImmutableSet());
        List<Row> expected = rows.stream()
                .filter(condition::test)
                .map(row -> row.only(selected))
                .toList();
        assertThat(difference(expected, scan(columns, selected, condition, reading)))
                .as("%s: %s where %s", reading, selected, condition.ranks())
                .isEmpty();
    }

    List<Row> scan(Columns columns, Set<Column> selected, Condition condition, Reading reading) {
        count++;
        return scanner.scan(table, columns, selected, condition, reading);
    }

    static Optional<String> difference(List<Row> expected, List<Row> actual) {
        Multiset<Row> missing =
                Multisets.difference(ImmutableMultiset.copyOf(expected), ImmutableMultiset.copyOf(actual));
        Multiset<Row> extra =
                Multisets.difference(ImmutableMultiset.copyOf(actual), ImmutableMultiset.copyOf(expected));
        return missing.isEmpty() && extra.isEmpty()
                ? Optional.empty()
                : Optional.of("%s rows missing %s, %s too many %s"
                        .formatted(
                                missing.size(), Iterables.limit(missing, 2), extra.size(), Iterables.limit(extra, 2)));
    }
}
