/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudinative.product.server.SampleLakeServer;
import io.hudinative.tools.project.CommandFailure;
import io.hudinative.tools.result.Rows;
import io.hudinative.tools.server.TrinoServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SampleLakeServer.class)
@Tag("slow")
final class TestRace {
    @Test
    void oneWrongAnswerFailsTheRace(TrinoServer server) throws SQLException {
        try (Connection connection = server.connect("hudi")) {
            Contender right = new JdbcContender("right", connection, round -> "SELECT " + round, TestRace::number);
            Contender capped = new JdbcContender(
                    "capped", connection, round -> "SELECT least(1, " + round + ")", TestRace::number);

            assertThat(new Race(List.of(right, capped), 2).measure())
                    .allSatisfy(timings -> assertThat(timings.milliseconds()).hasSize(2))
                    .extracting(Timings::contender)
                    .containsExactly("right", "capped");
            assertThatThrownBy(new Race(List.of(right, capped), 3)::measure)
                    .isInstanceOf(CommandFailure.class)
                    .hasMessage("\"capped\" gave [[1]] in round 2, but the answer is [[2]]");
        }
    }

    @Test
    void reportsMediansAgainstTheBaseline() {
        String table = Report.table(
                "Scan",
                List.of(
                        new Timings("base", List.of(300.0, 100.0, 200.0)),
                        new Timings("other", List.of(50.0, 40.0, 90.0))));
        assertThat(table.replaceAll(" +", " ").lines())
                .contains(
                        "Scan, 3 rounds:",
                        "| base | 200.0 | 120.0 to 280.0 | | 1.00 |",
                        "| other | 50.0 | 42.0 to 82.0 | | 0.25 |");
    }

    private static Rows number(int value) {
        return new Rows(List.of(List.of(String.valueOf(value))));
    }
}
