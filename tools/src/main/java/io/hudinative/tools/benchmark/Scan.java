/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.hudinative.tools.result.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The scans of the trips table. Each is valid in both Trino's and Spark's SQL. */
public enum Scan {
    NARROW("3-column aggregate", "SELECT status, count(*), sum(fare), sum(passengers) FROM %s GROUP BY status"),
    WIDE("aggregate of all 14 columns", """
            SELECT max(uuid), max(ts), max(rider), max(driver), max(begin_lat), max(begin_lon), max(end_lat), max(end_lon),
                sum(fare), sum(tip), sum(passengers), max(status), max(day), max(city) FROM %s"""),
    SELECTIVE(
            "5 columns of the 0.1% of rows that a filter leaves",
            "SELECT count(*), max(uuid), max(rider), sum(tip), max(day) FROM %s WHERE fare >= 99.9"),
    COUNT("count(*)", "SELECT count(*) FROM %s");

    private final String description;
    private final String sql;

    Scan(String description, String sql) {
        this.description = description;
        this.sql = sql;
    }

    String description() {
        return description;
    }

    public String on(String table) {
        return sql.formatted(table);
    }

    /** Returns Spark's answer to this scan. Spark is asked only once for each table. */
    Rows sparksAnswer(Arena arena, BenchmarkTable table) throws IOException {
        if (this == NARROW) {
            return table.recordedBySpark("aggregate");
        }
        Path file = table.folder()
                .resolveSibling("%s.%s.json".formatted(table.name(), Integer.toHexString(sql.hashCode())));
        if (!Files.exists(file)) {
            new ObjectMapper().writeValue(file.toFile(), arena.peers().sparkSql(table, on(HudiPeers.VIEW)));
        }
        return new ObjectMapper().readValue(file.toFile(), Rows.class);
    }
}
