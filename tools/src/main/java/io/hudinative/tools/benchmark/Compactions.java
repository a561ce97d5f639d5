/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import io.hudinative.tools.project.CommandFailure;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Times compactions. Each round of a side starts from the same files. */
record Compactions(Workshop workshop, Trips trips, Optional<SparkWriter> spark) {
    private static final int ROUNDS = 3;

    void afterRandomUpdates(TrinoWriter original) throws IOException, InterruptedException, SQLException {
        String condition = Trips.inFirstLots(1);
        original.updateWhere(condition);
        String expected = Trips.updated(trips.table(), condition);
        List<Side> sides = hudiSides(original.tableName(), expected);
        sides.add(1, iceberg(condition, expected));
        Series.run("compact, after updates to a random 5%", sides);
    }

    /** A city's file has only two row groups, so this table has no partitions, and thus files of the largest size. */
    void afterUpdatesToFewRowGroups() throws IOException, InterruptedException, SQLException {
        TrinoWriter original = new TrinoWriter(
                workshop, TrinoWriter.NATIVE, trips, Scratch.HUDI, "unpartitioned", TrinoWriter.hudiProperties());
        original.create();
        // A sequence number ends with a counter that rises through a file.
        String keys = workshop.iceberg("leading_keys");
        workshop.execute("""
                CREATE TABLE %s AS
                WITH places AS (
                    SELECT uuid, _hoodie_file_name AS file, CAST(split_part(_hoodie_commit_seqno, '_', 3) AS bigint) AS place FROM %s),
                bounds AS (SELECT file, min(place) + (max(place) - min(place)) / 10 AS bound FROM places GROUP BY file)
                SELECT uuid FROM places JOIN bounds USING (file) WHERE place < bound AND place %% 2 = 0""".formatted(keys, original.table()));
        String condition = "uuid IN (SELECT uuid FROM %s)".formatted(keys);
        original.updateWhere(condition);
        long files = workshop.number("SELECT count(*) FROM " + workshop.hudi(original.tableName() + "$slices"));
        Series.run(
                "compact, after updates to 5%% that lie in the first tenth of each file (files: %d)".formatted(files),
                hudiSides(original.tableName(), Trips.updated(trips.table(), condition)));
    }

    private List<Side> hudiSides(String original, String expected) throws SQLException {
        if (logFiles(original) == 0) {
            throw new CommandFailure("%s has no log to compact".formatted(workshop.hudi(original)));
        }
        TableCopies copies = new TableCopies(workshop, original);
        List<Side> sides = new ArrayList<>(List.of(new Side(
                TrinoWriter.NATIVE,
                workshop.rounds(ROUNDS),
                _ -> copies.next(),
                _ -> workshop.execute("ALTER TABLE %s EXECUTE compact".formatted(workshop.hudi(copies.current()))),
                _ -> check(copies.current(), expected))));
        spark.ifPresent(peer -> sides.add(new Side(
                peer.name(),
                workshop.sparkRounds(1),
                _ -> peer.copyFrom(original),
                _ -> peer.compact(),
                _ -> check(peer.tableName(), expected))));
        return sides;
    }

    private Side iceberg(String condition, String expected) throws SQLException {
        TrinoWriter writer = TrinoWriter.iceberg(workshop, trips);
        writer.create();
        writer.updateWhere(condition);
        long snapshot = workshop.number("SELECT snapshot_id FROM %s WHERE name = 'main'"
                .formatted(workshop.iceberg(writer.tableName() + "$refs")));
        return new Side(
                "Iceberg's optimize",
                workshop.rounds(ROUNDS),
                _ -> workshop.execute(
                        "ALTER TABLE %s EXECUTE rollback_to_snapshot(%d)".formatted(writer.table(), snapshot)),
                _ -> workshop.execute("ALTER TABLE %s EXECUTE optimize".formatted(writer.table())),
                _ -> workshop.checkTrips(writer.table(), expected));
    }

    private void check(String name, String expected) throws SQLException {
        if (logFiles(name) > 0) {
            throw new CommandFailure("%s still has logs after its compaction".formatted(workshop.hudi(name)));
        }
        workshop.checkTrips(workshop.hudi(name), expected);
        workshop.checkRecordIndex(name, true);
    }

    private long logFiles(String name) throws SQLException {
        return workshop.number("SELECT sum(log_files) FROM " + workshop.hudi(name + "$slices"));
    }
}
