/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static io.hudinative.differential.ScanChecker.difference;
import static io.hudinative.format.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.writer.Columns;
import io.hudinative.writer.Row;
import io.hudinative.writer.TableLayout;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;

/** Checks the connector against the model, along one seed's history. */
final class DifferentialRun {
    private static final int STEPS = 10;

    private final ConnectorScanner scanner;
    private final String table;
    private final Dice historyDice;
    private final Dice queryDice;
    private final TableLayout layout;
    private final ScanChecker scans;
    private int steps;
    private int changeQueries;
    // What a consumer of the change feed holds, and where it has got to.
    private Multiset<Row> mirror = HashMultiset.create();
    private String cursor = "0";

    /** @param hudiFault why the history ended early, through no fault of the connector */
    record Result(String layout, int steps, int queries, Optional<String> hudiFault) {}

    DifferentialRun(ConnectorScanner scanner, long seed) {
        this.scanner = scanner;
        this.table = "history_" + seed;
        this.historyDice = new Dice(seed);
        this.queryDice = historyDice.fork();
        this.layout = LayoutGenerator.layout(historyDice);
        this.scans = new ScanChecker(scanner, table, queryDice);
    }

    /** Throws an {@link AssertionError} at the connector's first wrong answer. */
    Result run() {
        TableHistory history = new TableHistory(historyDice, layout, scanner.folder(table));
        Optional<String> hudiFault = Optional.empty();
        try {
            while (steps < STEPS && hudiFault.isEmpty()) {
                // Unchecked steps let a cached snapshot fall several commits behind.
                hudiFault = advance(history)
                        .or(() -> steps == STEPS || queryDice.chance(50) ? check(history) : Optional.empty());
            }
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("%s%n%s%nThe steps are in %s".formatted(e, layout, saveSteps(history)), e);
        }
        return new Result(
                layout.toString(),
                steps,
                scans.count() + changeQueries,
                hudiFault.map(fault -> "%s%nThe steps are in %s".formatted(fault, saveSteps(history))));
    }

    private Optional<String> advance(TableHistory history) {
        try {
            history.advance();
            steps++;
            return Optional.empty();
        } catch (RuntimeException e) {
            return Optional.of("Hudi's writer failed: "
                    + Throwables.getStackTraceAsString(Throwables.getRootCause(e))
                            .lines()
                            .limit(8)
                            .collect(joining("\n")));
        }
    }

    private Optional<String> check(TableHistory history) {
        Columns columns = history.columns();
        List<Row> expected = history.model().snapshot();
        List<Row> actual = scans.scan(columns, columns.types().keySet(), Condition.TRUE, Reading.NO_INDEXES);
        Optional<String> difference = difference(expected, actual);
        if (difference.isPresent()) {
            assertThat(difference(history.readWithHudi(), actual))
                    .as("the difference from Hudi's reader, when that from the model is: %s", difference.get())
                    .isEmpty();
            return Optional.of("Hudi's reader agrees with the connector, and not with the model: " + difference.get());
        }
        followChanges(expected, columns);
        List<Row> baseRows = history.model().baseRows();
        // Rows that logs have changed are where merges and indexes go wrong.
        List<Row> changed =
                List.copyOf(Sets.symmetricDifference(new LinkedHashSet<>(expected), new LinkedHashSet<>(baseRows)));
        ConditionGenerator conditions = new ConditionGenerator(
                queryDice, columns, changed.isEmpty() || queryDice.chance(25) ? expected : changed);

        scans.expectWholeTable(expected, columns);
        scans.expect(baseRows, columns, conditions.next(), Reading.READ_OPTIMIZED);
        scans.expectFiltered(expected, columns, conditions, history.busiestIds());
        return Optional.empty();
    }

    /** Checks that applying the change feed to the last checked snapshot gives the expected rows. */
    private void followChanges(List<Row> expected, Columns columns) {
        try {
            changeQueries++;
            ConnectorScanner.Changes changes =
                    scanner.changes(table, columns, cursor, steps % 2 == 0 ? Reading.ALL_INDEXES : Reading.TINY_LIMITS);
            if (changes.current()) {
                assertThat(difference(
                                ImmutableList.<Row>builder()
                                        .addAll(expected)
                                        .addAll(changes.removed())
                                        .build(),
                                ImmutableList.<Row>builder()
                                        .addAll(mirror)
                                        .addAll(changes.added())
                                        .build()))
                        .as("the changes after %s", cursor)
                        .isEmpty();
                mirror = HashMultiset.create(expected);
                cursor = changes.cursor();
            }
        } catch (TrinoException e) {
            // A write that died after its commit to the metadata table is rolled back just as a completed one is.
            assertThat(e)
                    .matches(HUDI_INSTANT_UNAVAILABLE::matches)
                    .hasMessageFindingMatch("cleaner has removed|have been archived|holds undone rows");
            mirror = HashMultiset.create(expected);
            cursor = TestTables.latest(TestTables.access(scanner.folder(table))).timeline().writes().stream()
                    .map(TimelineInstant::cursor)
                    .max(naturalOrder())
                    .orElseThrow()
                    .toString();
        }
    }

    private Path saveSteps(TableHistory history) {
        try {
            return Files.writeString(scanner.folder(table).resolveSibling(table + ".txt"), history.describe());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
