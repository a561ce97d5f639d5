/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import io.hudinative.tools.result.Rows;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.IntFunction;

/** A query to the Trino server, timed from its submission to its last row. */
record JdbcContender(
        String name, Connection connection, List<String> preparation, IntFunction<String> sql, Answer answer)
        implements Contender {
    interface Answer {
        Rows in(int round) throws SQLException;
    }

    JdbcContender(String name, Connection connection, IntFunction<String> sql, Answer answer) {
        this(name, connection, List.of(), sql, answer);
    }

    @Override
    public void prepare() throws SQLException {
        execute(connection, preparation);
    }

    @Override
    public Rows run(int round) throws SQLException {
        return Rows.query(connection, sql.apply(round));
    }

    @Override
    public Rows expected(int round) throws SQLException {
        return answer.in(round);
    }

    static void execute(Connection connection, List<String> statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                // Closing a result that has not been read cancels its query.
                if (statement.execute(sql)) {
                    Rows.of(statement.getResultSet());
                }
            }
        }
    }
}
