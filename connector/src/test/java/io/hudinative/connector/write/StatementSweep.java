/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.airlift.log.Logger;
import io.airlift.slice.Slice;
import io.hudinative.connector.testing.Warehouse;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Fails, and then kills, one statement at its storage calls. The table must then be as it was before or after, and take
 * writes. Many calls leave the same files behind, and the table is written to only once for each such outcome.
 */
final class StatementSweep {
    private static final Logger log = Logger.get(StatementSweep.class);

    private final FaultyLake lake;
    private final Warehouse shop;
    private final Optional<SparkShop> spark;
    private final String table;
    private final String folder;
    private final String sql;
    private final Map<String, Slice> start;
    private final TableState before;
    private final Set<Multiset<String>> checked = new HashSet<>();
    private final Set<Set<String>> shownToSpark = new HashSet<>();

    StatementSweep(FaultyLake lake, Optional<SparkShop> spark, String table, String sql) {
        this.lake = lake;
        this.shop = lake.shop();
        this.spark = spark;
        this.table = table;
        this.folder = "east/shop/" + table;
        this.sql = sql;
        this.start = lake.contents(folder);
        this.before = TableState.of(shop, table);
    }

    void run() {
        Runnable reset = lake.save(folder);
        try {
            List<Fault> faults = Fault.of(lake, sql);
            TableState after = TableState.of(shop, table);
            for (Fault fault : faults) {
                reset.run();
                Optional<String> error = fault.attempt(lake, sql);
                boolean undecided = fault.kills() || sql.matches("DROP.*|.*rollback.*");
                assertThatCode(() -> check(
                                error.isEmpty() ? List.of(after) : undecided ? List.of(before, after) : List.of(before),
                                error.isPresent()))
                        .as("%s, with %s, gave %s", sql, fault, error)
                        .doesNotThrowAnyException();
            }
            log.info(
                    "%s faults, %s outcomes, %s of them shown to Spark: %s",
                    faults.size(), checked.size(), shownToSpark.size(), sql);
        } finally {
            reset.run();
            shop.run("CALL system.flush_caches()");
        }
    }

    private void check(List<TableState> allowed, boolean failed) {
        Multiset<String> outcome = outcome();
        TableState state = TableState.of(shop, table);
        assertThat(state).isIn(allowed);
        if (checked.add(outcome)) {
            lake.letTimePass(folder);
            if (spark.isPresent() && !state.equals(TableState.ABSENT) && shownToSpark.add(forSpark(outcome))) {
                Runnable back = lake.save(folder);
                goOnWithSpark(spark.get(), state, outcome);
                back.run();
                lake.letTimePass(folder);
                shop.run("CALL system.flush_caches()");
            }
            goOn(state);
        } else if (!failed && !state.equals(TableState.ABSENT)) {
            // A statement that has got over a failed read could have built on it.
            shop.isValid(table);
        }
    }

    /** Returns how the files differ from those at the start. New files' names lose their times and ids. */
    private Multiset<String> outcome() {
        MapDifference<String, Slice> difference = Maps.difference(start, lake.contents(folder));
        Multiset<String> outcome = HashMultiset.create();
        difference.entriesOnlyOnLeft().keySet().forEach(path -> outcome.add("deleted " + path));
        difference
                .entriesDiffering()
                .forEach((path, content) -> outcome.add(
                        "changed %s %s".formatted(path, content.rightValue().length())));
        difference
                .entriesOnlyOnRight()
                .forEach((path, content) -> outcome.add("%s %s"
                        .formatted(
                                content.length() == 0 ? "empty" : "new", path.replaceAll("[0-9a-f-]{36,}|\\d+", "#"))));
        return outcome;
    }

    /** Spark's write takes seconds, so it meets one outcome for each state of the two timelines and the properties. */
    private static Set<String> forSpark(Multiset<String> outcome) {
        return outcome.stream()
                .filter(change -> change.matches(".*/(timeline/.*|hoodie.properties.*)"))
                .map(change -> change.replaceAll("\\d+", "#"))
                .collect(toImmutableSet());
    }

    private void goOnWithSpark(SparkShop engine, TableState state, Multiset<String> outcome) {
        Path location = shop.folder().resolve(table);
        if (outcome.stream().anyMatch(change -> change.contains(".restore."))) {
            // Spark never reads a state on the way back, and has the table again once Trino has finished the rollback.
            engine.refusal(location)
                    .ifPresentOrElse(
                            refusal -> assertThat(refusal).contains("until Trino has finished rollback_to_instant"),
                            () -> assertThat(engine.rows(location)).isIn(before.rows(), state.rows()));
            shop.run("ALTER TABLE %s EXECUTE clean".formatted(table));
        }
        assertThat(engine.rows(location)).as("Spark's rows").isEqualTo(state.rows());
        // Hudi's lock file has no lease. It is broken by Trino's next write, or deleted by the operator.
        lake.delete(folder + "/.hoodie/lock");
        engine.upsert(location, "VALUES (88, 1, 'spark', 'oslo')");
        assertThat(TableState.of(shop, table).rows()).containsExactlyInAnyOrder(state.rowsAnd("88 1 spark oslo"));
        // Spark leaves a dead clustering pending.
        shop.run("ALTER TABLE %s EXECUTE clean".formatted(table));
        shop.holds(table, state.rowsAnd("88 1 spark oslo"));
    }

    private void goOn(TableState state) {
        if (state.equals(TableState.ABSENT)) {
            shop.orders(table, "COPY_ON_WRITE", "('hoodie.metadata.record.index.min.filegroup.count', '2')");
        }
        shop.run("INSERT INTO %s VALUES (77, 1, 'later', 'oslo')".formatted(table));
        shop.run("ALTER TABLE %s EXECUTE clean".formatted(table));
        List<StoredFile> files = lake.contents(folder).keySet().stream()
                .map(path -> new StoredFile(path.substring(folder.length() + 1), 0, 0))
                .toList();
        Timeline timeline = Timeline.of(files.stream()
                .filter(file -> file.folder().equals(".hoodie/timeline"))
                .toList());
        assertThat(timeline.instants()).allMatch(TimelineInstant::completed);
        assertThat(files.stream()
                        .filter(file -> file.folder().startsWith("city="))
                        .flatMap(file -> FileName.parse(file.name()).stream()))
                .allMatch(name -> timeline.committed().contains(name.instant()));
        shop.holds(table, state.rowsAnd("77 1 later oslo"));
    }
}
