/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Times CREATE TABLE AS, then MERGE and then UPDATE on each writer's table, and checks its rows after each. */
final class WriteStatements {
    private final Workshop workshop;
    private final List<TripsWriter> writers;

    /** The rows that each writer's table must have, by the writer's name. Spark has fewer rounds, and so other rows. */
    private final Map<String, String> expected = new HashMap<>();

    WriteStatements(Workshop workshop, List<TripsWriter> writers) {
        this.workshop = workshop;
        this.writers = List.copyOf(writers);
    }

    void run() throws IOException, InterruptedException, SQLException {
        Series.run(
                "CREATE TABLE AS, with " + Scratch.CODEC,
                writers.stream().map(this::create).toList());

        List<Side> merges = new ArrayList<>();
        int lots = Math.min(
                Trips.LOTS,
                writers.stream().mapToInt(WriteStatements::mergeRounds).max().orElseThrow());
        for (TripsWriter writer : writers) {
            merges.add(merge(writer, writer.trips().stageUpdates(workshop, lots)));
        }
        Series.run("A MERGE that updates a random 5%", merges);

        List<Side> updates = new ArrayList<>();
        for (TripsWriter writer : writers) {
            updates.add(update(writer));
        }
        Series.run("An UPDATE of one key", updates);
    }

    private Side create(TripsWriter writer) {
        expected.put(writer.name(), writer.trips().table());
        return new Side(
                writer.name(),
                writer.rounds(3, 1),
                _ -> writer.dropIfExists(),
                _ -> writer.create(),
                _ -> check(writer, "false"));
    }

    private static int mergeRounds(TripsWriter writer) {
        return writer.rounds(4, 2);
    }

    private Side merge(TripsWriter writer, Trips updates) {
        return new Side(
                writer.name(),
                mergeRounds(writer),
                round -> writer.merge(updates, round % Trips.LOTS),
                last -> check(writer, Trips.inFirstLots(last + 1)));
    }

    private Side update(TripsWriter writer) throws SQLException {
        int rounds = writer.rounds(11, 3);
        // Keys are hashes, so those next to the middle lie in any file, and within every file's range of keys.
        List<String> keys = workshop
                .query("SELECT uuid FROM %s WHERE uuid > '8' ORDER BY uuid LIMIT %d"
                        .formatted(writer.trips().table(), rounds))
                .values()
                .stream()
                .map(List::getFirst)
                .toList();
        return new Side(
                writer.name(),
                keys.size(),
                round -> writer.update(keys.get(round)),
                _ -> check(writer, "uuid BETWEEN '%s' AND '%s'".formatted(keys.getFirst(), keys.getLast())));
    }

    private void check(TripsWriter writer, String updatedRows) throws SQLException {
        expected.put(writer.name(), Trips.updated(expected.get(writer.name()), updatedRows));
        workshop.checkTrips(writer.table(), expected.get(writer.name()));
        writer.checkIndexes();
    }
}
