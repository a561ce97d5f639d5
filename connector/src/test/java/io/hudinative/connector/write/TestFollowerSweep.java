/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.hudinative.connector.testing.Warehouse;
import io.hudinative.format.time.InstantTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Fails and kills a pipeline and a replication at their storage calls, as {@link TestFaultSweep} does other statements.
 * Both follow a table that Spark writes.
 */
@Tag("slow")
final class TestFollowerSweep {
    private static final String SMALL_INDEX = "('hoodie.metadata.record.index.min.filegroup.count', '2')";
    private static final List<String> CITIES = List.of("oslo", "lima");
    private static final int KEYS = 6;

    private static FaultyDisk disk;
    private static Warehouse shop;
    private static SparkShop spark;

    private final Random random = new Random(Long.getLong("sweep.seed", 1));
    private int version;

    @BeforeAll
    static void start() throws Exception {
        disk = new FaultyDisk("followed");
        shop = disk.shop();
        spark = new SparkShop();
    }

    @AfterAll
    static void stopSpark() {
        spark.close();
    }

    @Test
    void pipelineAppliesEachChangeOnce() {
        String source = create("orders", "MERGE_ON_READ");
        String step = TestDerivedTables.step(source, "sums");
        shop.run(
                "CREATE TABLE sums (city varchar, total bigint) "
                        + Warehouse.properties(
                                "primary_key = ARRAY['city'], indexes = ARRAY[]", "('trino.upkeep', 'false')"),
                step);
        write(source);

        whileSparkWrites(source, "east/shop/sums", step, fault -> {
            fault.attempt(disk, step);
            disk.letTimePass("east/shop/sums");
            String first = shop.lastCommit(source);
            shop.run(step);
            // The step has read one of the states that the source has had since.
            List<String> sums = shop.rows("SELECT * FROM sums WHERE total <> 0");
            assertThat(commitsFrom(source, first))
                    .as("%s gave %s", fault, sums)
                    .anyMatch(commit ->
                            sums.equals(shop.rows("SELECT city, sum(ts) FROM %s FOR VERSION AS OF '%s' GROUP BY city"
                                    .formatted(source, commit))));
        });
    }

    @Test
    void replicaFollowsALiveWriter() {
        String source = create("live", "MERGE_ON_READ");
        String replicate = "ALTER TABLE live EXECUTE replicate";
        shop.run(replicate);
        write(source);

        whileSparkWrites(source, "west/shop/live", replicate, fault -> {
            Optional<String> error = fault.attempt(disk, replicate);
            TableState replica = replicaState(source);
            assertThat(commitsFrom(source, ""))
                    .as("%s gave %s and %s", fault, error, replica)
                    .anyMatch(commit ->
                            replica.equals(TableState.of(shop, "%s FOR VERSION AS OF '%s'".formatted(source, commit))));
            disk.letTimePass("west/shop/live");
            shop.run(replicate);
        });
    }

    /** The primary's changes in these cases cannot be copied as a plain row of commits. */
    @ParameterizedTest
    @ValueSource(strings = {"archived", "rolled_back", "purged", "compacted", "first_copy"})
    void replicaHasOnlyStatesOfThePrimary(String table) {
        create(table, table.equals("rolled_back") ? "COPY_ON_WRITE" : "MERGE_ON_READ");
        String alter = "ALTER TABLE %s EXECUTE ".formatted(table);
        String replicate = alter + "replicate";
        List<TableState> states = new ArrayList<>();
        Consumer<Runnable> change = step -> {
            step.run();
            states.add(TableState.of(shop, table));
        };
        change.accept(() -> write(table));
        switch (table) {
            case "first_copy" -> states.add(TableState.ABSENT);
            case "compacted" -> shop.run(replicate, alter + "compact");
            case "rolled_back" -> {
                String saved = shop.lastCommit(table);
                shop.run(alter + "savepoint");
                for (String rows : List.of("true", "id = 0", "id = 0", "id = 0")) {
                    change.accept(() -> shop.run("UPDATE %s SET ts = ts + 1 WHERE %s".formatted(table, rows)));
                }
                shop.run(
                        alter + "clean(retained_commits => 1)",
                        replicate,
                        alter + "rollback_to_instant('%s')".formatted(saved));
            }
            default -> {
                shop.run(replicate);
                // This replaces a file group by a commit that is then archived, and keeps the other group.
                change.accept(() -> shop.with("insert_mode", "OVERWRITE")
                        .run("INSERT INTO %s VALUES (100, 1, 'new', 'oslo')".formatted(table)));
                for (int commit = 0; commit < 4; commit++) {
                    change.accept(() -> shop.run("UPDATE %s SET ts = ts + 1".formatted(table)));
                }
                shop.run(alter + "purge_history");
                if (table.equals("archived")) {
                    shop.run(
                            "ALTER TABLE archived SET PROPERTIES extra_properties = MAP(ARRAY['trino.upkeep', 'hoodie.keep.min.commits', 'hoodie.keep.max.commits', 'hoodie.clean.commits.retained'], ARRAY['true', '2', '3', '1'])");
                    change.accept(() -> shop.run("UPDATE archived SET ts = ts + 1"));
                    assertThat(shop.files(table)).anyMatch(path -> path.startsWith(".hoodie/timeline/history/"));
                }
            }
        }
        change.accept(() -> write(table));
        sweepReplication(table, states);
    }

    private static void sweepReplication(String table, List<TableState> states) {
        String replicate = "ALTER TABLE %s EXECUTE replicate".formatted(table);
        String folder = "west/shop/" + table;
        Runnable reset = disk.save(folder);
        Set<List<String>> shownToSpark = new HashSet<>();
        for (Fault fault : Fault.of(disk, replicate)) {
            reset.run();
            Optional<String> error = fault.attempt(disk, replicate);
            TableState state = replicaState(table);
            assertThat(state).as("%s gave %s", fault, error).isIn(error.isEmpty() ? List.of(states.getLast()) : states);
            List<String> commits = disk.replica().files(table).stream()
                    .filter(path -> path.matches("\\.hoodie/(timeline/.*commit|hoodie.properties.*)"))
                    .toList();
            if (!state.equals(TableState.ABSENT)
                    && shownToSpark.add(Stream.concat(commits.stream(), state.rows().stream())
                            .toList())) {
                assertThat(spark.rows(disk.replica().folder().resolve(table)))
                        .as("Spark's rows after %s", fault)
                        .isEqualTo(state.rows());
            }
            disk.letTimePass(folder);
            shop.run(replicate);
            assertThat(replicaState(table))
                    .as("the rows after %s and a second run", fault)
                    .isEqualTo(states.getLast());
            assertThat(copiedFiles(folder))
                    .as("the files after %s and a second run", fault)
                    .isEqualTo(copiedFiles("east/shop/" + table));
        }
    }

    /** Checks each fault of a statement while Spark commits again and again. Each check finds the follower's folder a commit or more behind. */
    private void whileSparkWrites(String table, String follower, String sql, Consumer<Fault> check) {
        Runnable behind = disk.save(follower);
        for (List<Fault> batch : Lists.partition(Fault.of(disk, sql), 20)) {
            CompletableFuture<?> job = CompletableFuture.runAsync(() -> write(table));
            try {
                for (Fault fault : batch) {
                    behind.run();
                    check.accept(fault);
                }
            } finally {
                job.join();
            }
            shop.run(sql);
            behind = disk.save(follower);
            write(table);
        }
    }

    private String create(String table, String type) {
        shop.orders(table, type, "('trino.upkeep', 'false')", SMALL_INDEX);
        shop.run(
                "INSERT INTO %s SELECT id, 1, 'first', IF(id %% 2 = 0, 'oslo', 'lima') FROM UNNEST(sequence(0, %s)) t (id)"
                        .formatted(table, KEYS - 1));
        return table;
    }

    /** Has Spark upsert a row of each city. Its ordering value is greater than any that the table has. */
    private void write(String table) {
        version += 100;
        spark.upsert(
                shop.folder().resolve(table),
                IntStream.range(0, CITIES.size())
                        .mapToObj(city -> "(%s, %s, 'spark', '%s')"
                                .formatted(2 * random.nextInt(KEYS) + city, version, CITIES.get(city)))
                        .collect(joining(", ", "VALUES ", "")));
    }

    /** Returns a commit and those after it, the newest first. */
    private static List<String> commitsFrom(String table, String first) {
        return shop.snapshot(table)
                .timeline()
                .writeTimes()
                .map(InstantTime::text)
                .filter(time -> time.compareTo(first) >= 0)
                .toList()
                .reversed();
    }

    /** Returns each file's path and a hash of its content, without the files that belong to one place. */
    private static List<String> copiedFiles(String folder) {
        return disk.contents(folder).entrySet().stream()
                .filter(file -> !file.getKey().matches(".*/\\.(trino|temp|heartbeat|aux)/.*|.*\\.crc"))
                .map(file -> file.getKey().substring(folder.length()) + " "
                        + file.getValue().hashCode())
                .sorted()
                .toList();
    }

    private static TableState replicaState(String table) {
        disk.replica().run("CALL system.flush_caches()");
        return TableState.of(disk.replica(), table);
    }
}
