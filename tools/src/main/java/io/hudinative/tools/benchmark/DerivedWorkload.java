/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import io.hudinative.tools.project.CommandFailure;
import io.hudinative.tools.result.Rows;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Times what keeps totals by day right after a commit to one day, beside computing them all again. */
final class DerivedWorkload implements WriteWorkload {
    private static final int DAYS = 20;
    private static final String TOTALS = "SELECT day, count(*) AS trips, sum(tip) AS tips FROM %s GROUP BY day";
    private static final String COLUMNS = "day, trips, tips";
    private static final String DAY_NUMBER = "date_diff('day', DATE '2024-01-01', day)";

    // Each side has a catalog of its own, so that each has to read the commit by itself.
    private static final String PIPELINE = Scratch.HUDI_TWINS.get(0);
    private static final String VIEW = Scratch.HUDI_TWINS.get(1);
    private static final String AGAIN = Scratch.HUDI_TWINS.get(2);
    private static final String SCAN = Scratch.HUDI_TWINS.get(3);

    @Override
    public String name() {
        return "derived";
    }

    @Override
    public void run(Workshop workshop) throws IOException, InterruptedException, SQLException {
        Trips trips = workshop.trips();
        String source = "(SELECT %s FROM %s)"
                .formatted(
                        Trips.COLUMNS.replace(
                                " day,",
                                " date_add('day', %s * %d / %d, DATE '2024-01-01') AS day,"
                                        .formatted(Trips.NUMBER, DAYS, trips.size())),
                        trips.table());
        String view = workshop.in(VIEW, "totals_view");
        workshop.execute(
                "CREATE TABLE %s WITH (%s) AS SELECT * FROM %s"
                        .formatted(workshop.hudi("trips"), TrinoWriter.hudiProperties("day"), source),
                "CREATE TABLE %s (day date, trips bigint, tips decimal(38, 2)) WITH (primary_key = ARRAY['day'])"
                        .formatted(workshop.in(PIPELINE, "totals")),
                "CREATE MATERIALIZED VIEW %s GRACE PERIOD INTERVAL '0' SECOND AS %s"
                        .formatted(view, TOTALS.formatted(workshop.in(VIEW, "trips"))),
                "SET SESSION %s.aggregation_pushdown_enabled = false".formatted(SCAN));

        int rounds = workshop.rounds(7);
        // Round r updates the day r modulo DAYS, so this counts the rounds that have updated a row.
        String times = "if(%s, (%d - %s) / %d, 0)".formatted(Trips.inFirstLots(1), rounds + DAYS - 1, DAY_NUMBER, DAYS);
        String expected = "(" + TOTALS.formatted(Trips.updatedTimes(source, times)) + ")";
        Side.Step checkView = _ -> {
            checkFresh(workshop);
            workshop.checkRows(view, COLUMNS, expected);
        };
        List<Side> sides = List.of(
                new Side(
                        "A pipeline step",
                        rounds,
                        _ -> workshop.execute(pipelineStep(workshop)),
                        _ -> workshop.checkRows(workshop.in(PIPELINE, "totals"), COLUMNS, expected)),
                new Side("A refresh", rounds, _ -> workshop.execute("REFRESH MATERIALIZED VIEW " + view), checkView),
                again(workshop, "All again, from a scan", SCAN, rounds, expected),
                again(workshop, "All again, from kept summaries", AGAIN, rounds, expected));
        // The first run of each side reads the whole table, and is not what is timed.
        for (Side side : sides) {
            side.work().run(0);
        }
        List<Timings> results = Series.measure(
                round -> workshop.execute("UPDATE %s SET %s WHERE day = date_add('day', %d, DATE '2024-01-01') AND %s"
                        .formatted(workshop.hudi("trips"), Trips.ASSIGNMENTS, round % DAYS, Trips.inFirstLots(1))),
                sides);
        for (Timings subject : results.subList(0, 2)) {
            System.out.println(Report.coldAndWarm(
                    "%s, after a commit that updates 5%% of one of %d days".formatted(subject.contender(), DAYS),
                    List.of(subject, results.get(2), results.get(3))));
        }

        String oneFile = workshop.in(VIEW, "one_file");
        workshop.execute("CREATE TABLE %s AS SELECT * FROM %s".formatted(oneFile, expected));
        Rows totals = workshop.query("SELECT * FROM " + expected);
        Series.run(
                "A query of a fresh materialized view",
                List.of(
                        query(workshop, "The view", view, totals),
                        query(workshop, "A table of one file", oneFile, totals)));
    }

    private static String pipelineStep(Workshop workshop) {
        return """
                MERGE INTO %1$s totals USING (
                    SELECT day, sum(sign) AS trips, sum(if(sign > 0, tip, -tip)) AS tips
                    FROM (SELECT day, tip, if(_change_type IN ('insert', 'update_postimage'), 1, -1) AS sign
                        FROM TABLE(%2$s.system.table_changes(schema_name => '%3$s', table_name => 'trips', consumer => '%3$s.totals')))
                    GROUP BY day) change
                ON totals.day = change.day
                WHEN MATCHED THEN UPDATE SET trips = totals.trips + change.trips, tips = totals.tips + change.tips
                WHEN NOT MATCHED THEN INSERT (day, trips, tips) VALUES (change.day, change.trips, change.tips)""".formatted(workshop.in(PIPELINE, "totals"), PIPELINE, workshop.schema());
    }

    private static Side again(Workshop workshop, String name, String catalog, int rounds, String expected) {
        String table = workshop.in(catalog, "totals_of_" + catalog);
        return new Side(
                name,
                rounds,
                _ -> workshop.execute("CREATE OR REPLACE TABLE %s AS %s"
                        .formatted(table, TOTALS.formatted(workshop.in(catalog, "trips")))),
                _ -> workshop.checkRows(table, COLUMNS, expected));
    }

    /** Trino answers for a stale view from its query, which would hide a refresh that did nothing. */
    private static void checkFresh(Workshop workshop) throws SQLException {
        Rows freshness = workshop.query(
                "SELECT freshness FROM system.metadata.materialized_views WHERE catalog_name = '%s' AND schema_name = '%s'"
                        .formatted(VIEW, workshop.schema()));
        if (!freshness.values().equals(List.of(List.of("FRESH")))) {
            throw new CommandFailure("the materialized view is %s after its refresh".formatted(freshness.values()));
        }
    }

    private static Side query(Workshop workshop, String name, String table, Rows expected) {
        List<Rows> answers = new ArrayList<>();
        return new Side(name, workshop.rounds(51), _ -> answers.add(workshop.query("SELECT * FROM " + table)), _ -> {
            for (Rows answer : answers) {
                if (!expected.matches(answer)) {
                    throw new CommandFailure(
                            "%s gave %s, but the answer is %s".formatted(table, answer.values(), expected.values()));
                }
            }
        });
    }
}
