/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.trino.Session;
import io.trino.testing.MaterializedResult;
import io.trino.testing.QueryRunner;

/** Holds a query's rows against those that it has when the engine tells the connector nothing. */
final class Pushdowns {
    private Pushdowns() {}

    /** The second run has what the first one cached. Returns the first. */
    static QueryTrace assertSameColdAndWarm(Session.SessionBuilder session, String sql) {
        QueryRunner runner = TestLake.shared().runner();
        Session pushing = session.build();
        QueryTrace first = QueryTrace.of(runner, pushing, sql);
        MaterializedResult second = runner.execute(pushing, sql);
        Session plain = Session.builder(pushing)
                .setSystemProperty("allow_pushdown_into_connectors", "false")
                .build();
        MaterializedResult expected = runner.execute(plain, sql);
        assertThat(first.rows()).as(sql).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(second.getMaterializedRows()).as("warm: %s", sql).containsExactlyInAnyOrderElementsOf(expected);
        return first;
    }

    static QueryTrace cold(String sql) {
        TestLake.shared().query("CALL system.flush_caches()");
        return assertSameColdAndWarm(TestLake.session(), sql);
    }

    static String plan(Session session, String sql) {
        return (String) TestLake.shared().query(session, "EXPLAIN " + sql).getOnlyValue();
    }
}
