/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.demo;

/** Queries to try, printed before the prompt. */
final class Suggestions {
    static final String FOR_SAMPLE_LAKE = """
            The table trips is merge-on-read: its tips, refunds and deletes are still in log files. Try:

              -- Base files and logs, merged
              SELECT status, count(*) AS trips, sum(fare) AS fares, sum(tip) AS tips FROM trips GROUP BY status ORDER BY status;

              -- One key, found through the record index
              SELECT trip_id, city, fare, tip, status FROM trips WHERE trip_id = 'trip-0042';

              -- A join with a copy-on-write table
              SELECT vehicle.kind, sum(tip) AS tips FROM trips JOIN drivers USING (driver_id) GROUP BY 1 ORDER BY 1;

              -- The base files alone: no tips, and the deleted trips are back
              SET SESSION hudi.read_optimized = true;
              SELECT status, count(*) AS trips, sum(fare) AS fares, sum(tip) AS tips FROM trips GROUP BY status;
              RESET SESSION hudi.read_optimized;
            """;

    static final String FOR_WRITING_SAMPLE_LAKE = """
              -- A write to the demo's own copy of the lake. Spark made this table, so it first has to name a lock
              ALTER TABLE trips EXECUTE enable_writes;
              UPDATE trips SET tip = 5.00 WHERE trip_id = 'trip-0042';
              SELECT trip_id, tip FROM trips WHERE trip_id = 'trip-0042';
            """;

    static final String FOR_EMPTY_WAREHOUSE = """
            The warehouse has no table yet. Try:

              CREATE SCHEMA IF NOT EXISTS shop;
              CREATE TABLE shop.orders (id bigint, item varchar) WITH (primary_key = ARRAY['id']);
              INSERT INTO shop.orders VALUES (1, 'teapot');
              SELECT * FROM shop.orders;
            """;

    static final String FOR_LAGGING_REPLICA = """
              -- How far each region has got
              SELECT region, role, health, newest_whole_instant, lag, missing_files FROM "trips$replicas";

              -- regionBytes shows that only the last commit's files come from the east
              EXPLAIN ANALYZE VERBOSE SELECT sum(fare) FROM trips;

              -- The primary's answer, with the deletes
              SELECT count(*) AS trips FROM trips;

              -- The west alone: the deleted trips are still there
              SET SESSION hudi.region_policy = 'PINNED';
              SET SESSION hudi.pinned_region = 'west';
              SELECT count(*) AS trips FROM trips;
              RESET SESSION hudi.region_policy;
            """;

    private Suggestions() {}

    static String forRegions(LaggingReplica replica) {
        return """
                East is the primary. West is the local region, and lacks the last commit of trips, which deletes 40 rows. Try:

                %1$s
                Then take the primary down from another terminal: mv %2$s/east %2$s/lost

                  -- The west holds all of this table, and stands in
                  SELECT count(*) FROM drivers;

                  -- This one would go back in time, which is an error until you allow it
                  SELECT count(*) FROM trips;
                  SET SESSION hudi.max_staleness = '1h';
                  SELECT count(*) FROM trips;
                """.formatted(FOR_LAGGING_REPLICA, replica.folder());
    }

    static String forWarehouse(Warehouse warehouse) {
        if (warehouse.tables().isEmpty()) {
            return FOR_EMPTY_WAREHOUSE;
        }
        Warehouse.Table table = warehouse.tables().getFirst();
        return """
                Tables in %s: %d. Try:

                  SHOW SCHEMAS;
                  SHOW TABLES FROM %3$s;
                  SELECT * FROM %3$s.%4$s LIMIT 10;
                """.formatted(
                        warehouse.folder(), warehouse.tables().size(), quoted(table.schema()), quoted(table.name()));
    }

    private static String quoted(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }
}
