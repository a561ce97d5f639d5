/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.trino.Session;
import io.trino.testing.MaterializedResult;
import io.trino.testing.QueryRunner;

/** Compares a query's rows with those that it has when the engine pushes nothing into the connector. */
final class Pushdowns {
    private static final String PUSHED = "pruned on|aggregated to|top \\d+ by";

    private Pushdowns() {}

    /**
     * Runs a query with empty caches, and again with what that run cached, and returns the trace of the first run. It
     * fails if the connector took nothing over, as the comparison would then be of two equal plans.
     */
    static QueryTrace assertSameColdAndWarm(Session.SessionBuilder session, String sql) {
        return assertSameColdAndWarm(session, sql, PUSHED);
    }

    /** @param inPlan a regular expression for what {@code EXPLAIN} must show */
    static QueryTrace assertSameColdAndWarm(Session.SessionBuilder session, String sql, String inPlan) {
        QueryRunner runner = TestLake.shared().runner();
        Session pushing = session.build();
        runner.execute(pushing, "CALL system.flush_caches()");
        QueryTrace cold = QueryTrace.of(runner, pushing, sql);
        MaterializedResult warm = runner.execute(pushing, sql);
        assertThat(plan(pushing, sql)).as(sql).containsPattern(inPlan);
        MaterializedResult expected = withoutPushdown(pushing, sql);
        assertThat(cold.rows()).as(sql).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(warm.getMaterializedRows()).as("warm: %s", sql).containsExactlyInAnyOrderElementsOf(expected);
        return cold;
    }

    static QueryTrace cold(String sql) {
        return assertSameColdAndWarm(TestLake.session(), sql);
    }

    static MaterializedResult withoutPushdown(Session session, String sql) {
        return TestLake.shared()
                .query(
                        Session.builder(session)
                                .setSystemProperty("allow_pushdown_into_connectors", "false")
                                .build(),
                        sql);
    }

    static String plan(Session session, String sql) {
        return (String) TestLake.shared().query(session, "EXPLAIN " + sql).getOnlyValue();
    }
}
