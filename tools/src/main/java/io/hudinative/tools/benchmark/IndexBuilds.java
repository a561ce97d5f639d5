/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import static java.util.stream.Collectors.joining;

import io.hudinative.tools.project.CommandFailure;
import io.hudinative.tools.server.Vitals;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Times the building of a record index, and measures the coordinator's heap during it at two sizes. */
record IndexBuilds(Workshop workshop, Optional<SparkWriter> spark) {
    private static final Duration SAMPLE_PAUSE = Duration.ofMillis(100);
    // A small table's build is so short that it is repeated until its peak has had as many chances to show.
    private static final int LEAST_SAMPLES = 15;

    /** @param original a table of all the trips */
    void run(String original) throws IOException, InterruptedException, SQLException {
        Trips trips = workshop.trips();
        dropIndex(original);
        TableCopies copies = new TableCopies(workshop, original);
        List<Side> sides = new ArrayList<>(List.of(new Side(
                TrinoWriter.NATIVE,
                workshop.rounds(3),
                _ -> copies.next(),
                _ -> createIndex(copies.current()),
                _ -> check(copies.current(), trips))));
        spark.ifPresent(peer -> sides.add(new Side(
                peer.name(),
                workshop.sparkRounds(1),
                _ -> {
                    // With the index on, Spark would build it as a side effect of opening the table for a write.
                    peer.useRecordIndex(false);
                    peer.copyFrom(original);
                },
                _ -> peer.createRecordIndex(),
                _ -> check(peer.tableName(), trips))));
        Series.run("create_index('record_index')", sides);

        TrinoWriter small = TrinoWriter.hudi(workshop, TrinoWriter.NATIVE, workshop.tenthOfTrips());
        small.create();
        dropIndex(small.tableName());
        System.out.printf(
                "The coordinator's heap after full collections, in an untimed create_index:%n%n| Table | Before, MB | Largest, MB | Growth, MB | Collections |%n|---|---:|---:|---:|---:|%n%s%s%n",
                heapDuringBuild(small.tableName(), small.trips()), heapDuringBuild(original, trips));
    }

    /** Left alone, the collector runs seldom and keeps old garbage, so this forces one full collection after another. */
    private String heapDuringBuild(String name, Trips trips) throws IOException, InterruptedException, SQLException {
        Vitals coordinator = new Vitals(workshop.arena().cluster().coordinator());
        long before = coordinator.liveHeapMegabytes();
        List<Long> samples = new ArrayList<>();
        while (samples.size() < LEAST_SAMPLES) {
            sampleBuild(name, coordinator, samples);
        }
        check(name, trips);
        long largest = Collections.max(samples);
        return "| %s | %d | %d | %d | %d |%n"
                .formatted(trips.label(), before, largest, largest - before, samples.size());
    }

    private void sampleBuild(String name, Vitals coordinator, List<Long> samples)
            throws IOException, InterruptedException {
        FutureTask<String> build = new FutureTask<>(() -> {
            createIndex(name);
            return name;
        });
        Thread.startVirtualThread(build);
        do {
            Thread.sleep(SAMPLE_PAUSE);
            samples.add(coordinator.liveHeapMegabytes());
        } while (!build.isDone());
        try {
            build.get();
        } catch (ExecutionException e) {
            throw new CommandFailure(e.getCause().getMessage(), e);
        }
    }

    private void dropIndex(String name) throws SQLException {
        workshop.execute("ALTER TABLE %s EXECUTE drop_index('record_index')".formatted(workshop.hudi(name)));
        workshop.checkRecordIndex(name, false);
    }

    private void createIndex(String name) throws SQLException {
        workshop.execute("ALTER TABLE %s EXECUTE create_index('record_index')".formatted(workshop.hudi(name)));
    }

    /** The index is trusted here, so a key that it lacks or misplaces is a missing row. */
    private void check(String name, Trips trips) throws SQLException {
        workshop.checkRecordIndex(name, true);
        String keys = workshop
                .query("SELECT uuid FROM %s WHERE uuid > '8' ORDER BY uuid LIMIT 200".formatted(trips.table()))
                .values()
                .stream()
                .map(row -> "'" + row.getFirst() + "'")
                .collect(joining(", ", " WHERE uuid IN (", ")"));
        List<String> trust = List.of("trust_unique_keys", "trust_key_columns", "trust_record_index_misses");
        for (String property : trust) {
            workshop.execute("SET SESSION %s.%s = true".formatted(Scratch.HUDI, property));
        }
        workshop.checkTrips(workshop.hudi(name) + keys, trips.table() + keys);
        for (String property : trust) {
            workshop.execute("RESET SESSION %s.%s".formatted(Scratch.HUDI, property));
        }
    }
}
