/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.common.collect.ImmutableList;
import io.hudinative.connector.testing.Warehouse;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.timeline.Timeline;
import io.trino.testing.MaterializedResult;
import io.trino.testing.QueryFailedException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Fails, and then kills, each kind of statement at its storage calls. The table is then as it was before or after, and
 * takes writes. A run tries a few calls of each statement; {@code -Dsweep.calls=1000} tries them all.
 */
@Tag("slow")
final class TestFaultSweep {
    private static final int CALLS = Integer.getInteger("sweep.calls", 2);
    private static final String STATEMENTS = System.getProperty("sweep.statements", ".*");
    private static final String ABSENT = "no table";
    private static final String PIPELINE = TestDerivedTables.step("swept", "sums");

    private static FaultyDisk disk;
    private static Runnable diskAtStart;

    @BeforeAll
    static void createTables() throws Exception {
        disk = new FaultyDisk();
        diskAtStart = prepare(disk);
    }

    private static Runnable prepare(FaultyLake lake) {
        Warehouse shop = lake.shop();
        shop.orders(
                "swept",
                "MERGE_ON_READ",
                "('trino.upkeep', 'false')",
                "('hoodie.metadata.record.index.min.filegroup.count', '2')",
                "('hoodie.keep.min.commits', '2')",
                "('hoodie.keep.max.commits', '3')",
                "('hoodie.metadata.compact.max.delta.commits', '1')");
        shop.run(
                "CREATE TABLE sums (city varchar, total bigint) "
                        + Warehouse.properties(
                                "primary_key = ARRAY['city'], indexes = ARRAY[]", "('trino.upkeep', 'false')"),
                "INSERT INTO swept VALUES (1, 1, 'a', 'oslo'), (2, 2, 'b', 'lima')",
                "INSERT INTO swept VALUES (3, 4, 'c', 'oslo')",
                PIPELINE,
                "UPDATE swept SET ts = 8 WHERE id = 1",
                "DELETE FROM swept WHERE id = 3");
        return lake.save();
    }

    static Stream<String> statements() {
        String created = Warehouse.properties(
                "primary_key = ARRAY['id'], ordering_fields = ARRAY['ts'], partitioned_by = ARRAY['city']",
                "('hoodie.metadata.record.index.min.filegroup.count', '2')");
        return Stream.of(
                        "CREATE TABLE fresh %s AS TABLE swept".formatted(created),
                        "CREATE OR REPLACE TABLE swept %s AS SELECT * FROM swept WHERE id = 2".formatted(created),
                        "INSERT INTO swept VALUES (1, 9, 'moved', 'lima'), (4, 1, 'new', 'pune')",
                        "UPDATE swept SET note = 'updated'",
                        "DELETE FROM swept WHERE id = 2",
                        "MERGE INTO swept t USING (VALUES 1, 5) s (id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET ts = 0 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 1, 'new', 'lima')",
                        "TRUNCATE TABLE swept",
                        "ALTER TABLE swept RENAME COLUMN note TO remark",
                        "DROP TABLE swept",
                        "ALTER TABLE swept EXECUTE compact",
                        "ALTER TABLE swept EXECUTE optimize",
                        "ALTER TABLE swept EXECUTE clean(retained_commits => 1)",
                        "ALTER TABLE swept EXECUTE purge_history",
                        "ALTER TABLE swept EXECUTE savepoint",
                        "ALTER TABLE swept EXECUTE rollback_to_instant('<previous>')",
                        "ALTER TABLE swept EXECUTE create_index('record_index')",
                        "ALTER TABLE swept EXECUTE drop_index('column_stats')",
                        "ALTER TABLE swept EXECUTE enable_writes")
                .filter(sql -> sql.matches(STATEMENTS));
    }

    @ParameterizedTest
    @MethodSource("statements")
    void onLocalDisk(String statement) {
        sweep(disk, diskAtStart, statement);
    }

    @Test
    void onS3() throws Exception {
        try (FaultyBucket bucket = new FaultyBucket()) {
            Runnable start = prepare(bucket);
            statements().forEach(statement -> sweep(bucket, start, statement));
        }
    }

    private static void sweep(FaultyLake lake, Runnable start, String statement) {
        Warehouse shop = lake.shop();
        String table = statement.contains("fresh") ? "fresh" : "swept";
        reset(lake, start);
        String sql = statement.replace(
                "<previous>",
                shop.rows("SELECT instant FROM \"swept$history\" WHERE action = 'deltacommit'")
                        .reversed()
                        .get(1));
        List<String> before = state(shop, table);
        List<Fault> faults = faults(lake, sql);
        List<String> after = state(shop, table);
        for (Fault fault : faults) {
            reset(lake, start);
            Optional<String> error = attempt(lake, sql, fault);
            List<String> state = state(shop, table);
            String subject = "%s, with call %s %s, gave %s"
                    .formatted(sql, fault.failing(), fault.kills() ? "fatal" : "failing", error);
            boolean undecided = fault.kills() || sql.matches("DROP.*|.*rollback.*");
            assertThat(state)
                    .as(subject)
                    .isIn(error.isEmpty() ? List.of(after) : undecided ? List.of(before, after) : List.of(before));
            assertThatCode(() -> goOn(lake, table, state)).as(subject).doesNotThrowAnyException();
        }
    }

    private static void goOn(FaultyLake lake, String table, List<String> state) {
        Warehouse shop = lake.shop();
        lake.letTimePass();
        if (state.contains(ABSENT)) {
            shop.orders(table, "COPY_ON_WRITE");
        }
        shop.run("INSERT INTO %s VALUES (77, 1, 'later', 'oslo')".formatted(table));
        if (lake.expiresHeartbeats()) {
            shop.run("ALTER TABLE %s EXECUTE clean".formatted(table));
            assertThat(shop.rows("SELECT action FROM \"%s$history\" WHERE state <> 'COMPLETED'".formatted(table)))
                    .isEmpty();
            Timeline timeline = shop.snapshot(table).timeline();
            assertThat(shop.files(table).stream()
                            .filter(path -> path.startsWith("city="))
                            .flatMap(path -> FileName.parse(new StoredFile(path, 0, 0).name()).stream()))
                    .allMatch(name -> timeline.committed().contains(name.instant()));
        }
        shop.holds(
                table,
                Stream.concat(
                                state.stream().filter(row -> Character.isDigit(row.charAt(0))),
                                Stream.of("77 1 later oslo"))
                        .toArray(String[]::new));
    }

    @Test
    void pipelineAppliesEachChangeOnce() {
        reset(disk, diskAtStart);
        for (Fault fault : faults(disk, PIPELINE)) {
            reset(disk, diskAtStart);
            attempt(disk, PIPELINE, fault);
            disk.letTimePass();
            disk.shop().run("INSERT INTO swept VALUES (2, 16, 'b', 'lima')", PIPELINE);
            assertThat(disk.shop().rows("TABLE sums"))
                    .as("call %s", fault.failing())
                    .containsExactly("lima 16", "oslo 8");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "first copy",
                "ALTER TABLE swept EXECUTE compact",
                "ALTER TABLE swept EXECUTE rollback_to_instant('<previous>')",
                "ALTER TABLE swept EXECUTE purge_history"
            })
    void replicaHasOnlyStatesOfThePrimary(String change) {
        Warehouse shop = disk.shop();
        String replicate = "ALTER TABLE swept EXECUTE replicate";
        reset(disk, diskAtStart);
        List<List<String>> states = new ArrayList<>(List.of(state(shop, "swept")));
        if (change.startsWith("ALTER")) {
            shop.run(
                    replicate,
                    change.replace(
                            "<previous>",
                            shop.rows("SELECT instant FROM \"swept$history\"")
                                    .reversed()
                                    .get(1)));
            states.add(state(shop, "swept"));
        } else {
            states.add(List.of(ABSENT));
        }
        for (String write : List.of(
                "INSERT INTO swept VALUES (5, 1, 'e', 'pune'), (1, 9, 'f', 'oslo')",
                "DELETE FROM swept WHERE id = 2")) {
            shop.run(write);
            states.add(state(shop, "swept"));
        }
        Runnable start = disk.save();
        for (Fault fault : faults(disk, replicate)) {
            reset(disk, start);
            Optional<String> error = attempt(disk, replicate, fault);
            disk.replica().run("CALL system.flush_caches()");
            assertThat(state(disk.replica(), "swept"))
                    .as("call %s gave %s", fault.failing(), error)
                    .isIn(error.isEmpty() ? List.of(states.getLast()) : states);
            disk.letTimePass();
            shop.run(replicate);
            assertThat(state(disk.replica(), "swept")).isEqualTo(states.getLast());
            disk.replica().isValid("swept");
            Predicate<String> ofTable = path -> !path.contains("/.trino/");
            assertThat(disk.replica().files("swept").stream().filter(ofTable))
                    .containsExactlyElementsOf(
                            shop.files("swept").stream().filter(ofTable).toList());
        }
    }

    /** Runs the statement undisturbed, and picks among its calls. */
    private static List<Fault> faults(FaultyLake lake, String sql) {
        Fault count = Fault.none();
        lake.run("CALL system.flush_caches()", Fault.none());
        lake.run(sql, count);
        Random random = new Random(Long.getLong("sweep.seed", 1) + sql.length());
        return Stream.of(false, true)
                .flatMap(kills -> {
                    List<Integer> calls = new ArrayList<>(
                            IntStream.range(0, count.calls(kills)).boxed().toList());
                    Collections.shuffle(calls, random);
                    return calls.stream().limit(CALLS).sorted().map(call -> Fault.at(call, kills));
                })
                .toList();
    }

    private static Optional<String> attempt(FaultyLake lake, String sql, Fault fault) {
        try {
            lake.run(sql, fault);
            return Optional.empty();
        } catch (QueryFailedException e) {
            return Optional.of(e.getMessage());
        }
    }

    private static void reset(FaultyLake lake, Runnable start) {
        start.run();
        lake.shop().run("CALL system.flush_caches()");
    }

    /** Returns the table's rows, and the names of its columns. */
    private static List<String> state(Warehouse shop, String table) {
        try {
            MaterializedResult result = shop.runner().execute(shop.session(), "TABLE " + table);
            List<String> names = result.getColumnNames().stream()
                    .filter(not(MetaColumns::contains))
                    .toList();
            return ImmutableList.<String>builder()
                    .add(names.toString())
                    .addAll(shop.rows("SELECT %s FROM %s".formatted(String.join(", ", names), table)))
                    .build();
        } catch (QueryFailedException e) {
            assertThat(e).hasMessageContaining("does not exist");
            return List.of(ABSENT);
        }
    }
}
