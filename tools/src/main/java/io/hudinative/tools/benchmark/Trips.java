/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import static java.lang.Math.ceilDiv;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Locale;

/**
 * Trips to write, staged as plain Parquet files in an Iceberg table, so that reading them costs every side the same.
 * Expected rows are queries of these files, in which this connector has no part.
 *
 * @param size the number of trips before the benchmark's table had any deleted
 */
record Trips(String name, long size) {
    static final String COLUMNS = BenchmarkTable.trips(0).columnList();

    /** A trip's number, which trips.sql leaves in the ordering field. An update here adds whole days to that. */
    static final String NUMBER = "(ts - 1700000000000) % 86400000";

    /** Each key falls at random into one of this many lots, so a lot is 5% of the rows. */
    static final int LOTS = 20;

    static final String LOT = "from_base(substr(uuid, 1, 8), 16) % " + LOTS;

    /** What every update here does to a row. */
    static final String ASSIGNMENTS = "ts = ts + 86400000, tip = CAST(tip + 1 AS decimal(10, 2))";

    private static final String SCHEMA = "staged";

    /** Takes the table's rows. If Spark has not written it, Trino makes up rows of the same kind. */
    static Trips stage(Workshop workshop, BenchmarkTable table) throws SQLException {
        System.err.println(table.isWritten() ? "  Staging " + table.sqlName() : "  Generating the trips");
        workshop.execute("CREATE SCHEMA %s.%s".formatted(Scratch.ICEBERG, SCHEMA));
        return new Trips("trips", table.rows())
                .fill(
                        workshop,
                        table.isWritten()
                                ? Arena.Catalogs.LOCAL.warm() + "." + table.sqlName()
                                : generated(table.rows()));
    }

    Trips stageFirst(Workshop workshop, long count) throws SQLException {
        return new Trips("first_" + count, count).fill(workshop, "%s WHERE %s < %d".formatted(table(), NUMBER, count));
    }

    /** Stages the updated versions of the first lots, each in a file of its own, and returns them. */
    Trips stageUpdates(Workshop workshop, int lots) throws SQLException {
        Trips updates = new Trips("%s_updates_%d".formatted(name, lots), size);
        workshop.execute(
                "CREATE TABLE IF NOT EXISTS %s WITH (partitioning = ARRAY['lot']) AS SELECT *, %s AS lot FROM %s WHERE %s"
                        .formatted(updates.table(), LOT, updated(table(), "true"), inFirstLots(lots)));
        return updates;
    }

    private Trips fill(Workshop workshop, String source) throws SQLException {
        workshop.execute("CREATE TABLE %s WITH (partitioning = ARRAY['city']) AS SELECT %s FROM %s"
                .formatted(table(), COLUMNS, source));
        return this;
    }

    String table() {
        return String.join(".", Scratch.ICEBERG, SCHEMA, name);
    }

    Path files(Scratch scratch) {
        return scratch.icebergFolder(SCHEMA).resolve(name).resolve("data");
    }

    String label() {
        return String.format(Locale.ROOT, "%,d rows", size);
    }

    static String inFirstLots(int lots) {
        return LOT + " < " + lots;
    }

    /** Returns a relation of trips as it is after {@link #ASSIGNMENTS} where the condition holds. */
    static String updated(String relation, String condition) {
        return updatedTimes(relation, "if(%s, 1, 0)".formatted(condition));
    }

    /** @param times an expression for how often the row has been updated */
    static String updatedTimes(String relation, String times) {
        String columns = COLUMNS.replace(" ts,", " ts + 86400000 * CAST(times AS bigint) AS ts,")
                .replace(" tip,", " CAST(tip + times AS decimal(10, 2)) AS tip,");
        return "(SELECT %s FROM (SELECT *, %s AS times FROM %s))".formatted(columns, times, relation);
    }

    private static String generated(long rows) {
        return """
                (SELECT
                    regexp_replace(lower(to_hex(md5(to_utf8(CAST(id AS varchar))))), '(.{8})(.{4})(.{4})(.{4})(.{12})', '$1-$2-$3-$4-$5') AS uuid,
                    1700000000000 + id AS ts,
                    'rider-' || CAST(chance[1] %% 500000 AS varchar) AS rider,
                    'driver-' || CAST(chance[2] %% 20000 AS varchar) AS driver,
                    chance[3] %% 1000000 / 1e4 AS begin_lat,
                    chance[4] %% 1000000 / 1e4 AS begin_lon,
                    chance[5] %% 1000000 / 1e4 AS end_lat,
                    chance[6] %% 1000000 / 1e4 AS end_lon,
                    chance[7] %% 10000 / 1e2 AS fare,
                    CAST(chance[8] %% 2000 / 1e2 AS decimal(10, 2)) AS tip,
                    CAST(chance[9] %% 6 + 1 AS integer) AS passengers,
                    CAST(ARRAY['completed', 'cancelled', 'refunded', 'disputed'][chance[10] %% 4 + 1] AS varchar) AS status,
                    date_add('day', chance[11] %% 365, DATE '2024-01-01') AS day,
                    format('city_%%02d', id * %2$d / %1$d) AS city
                FROM (
                    SELECT id, transform(sequence(1, 11),
                        salt -> bitwise_right_shift(from_big_endian_64(xxhash64(to_big_endian_64(id * 16 + salt))), 1)) AS chance
                    FROM (SELECT sequential_number AS id FROM TABLE(sequence(start => 0, stop => %1$d - 1)))))""".formatted(rows, ceilDiv(rows, BenchmarkTable.ROWS_PER_PARTITION));
    }
}
