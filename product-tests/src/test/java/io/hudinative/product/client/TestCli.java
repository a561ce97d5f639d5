/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.product.project.Outcome;
import io.hudinative.product.server.SampleLakeServer;
import io.hudinative.tools.server.TrinoCli;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SampleLakeServer.class)
final class TestCli {
    @Test
    void printsMergedRowsAndLookups(TrinoServer server) throws IOException, InterruptedException {
        Outcome outcome = execute(server, """
                SELECT status, count(*) FROM trips GROUP BY status ORDER BY status;
                SELECT trip_id, fare, tip, updated_at FROM trips WHERE trip_id IN ('trip-0042', 'trip-0049');
                SELECT vehicle FROM drivers WHERE driver_id = 1
                """);
        assertThat(outcome.success())
                .containsExactly(
                        "adjusted\t104",
                        "completed\t1777",
                        "refunded\t79",
                        "trip-0042\t21.06\t4.21\t2025-03-03 05:30:00.000000 UTC",
                        "{kind=van, seats=7}");
    }

    @Test
    void namesMissingTable(TrinoServer server) throws IOException, InterruptedException {
        Outcome outcome = execute(server, "SELECT * FROM riders");
        assertThat(outcome.status()).isEqualTo(1);
        assertThat(outcome.errors()).anyMatch(line -> line.contains("Table 'hudi.rides.riders' does not exist"));
    }

    private static Outcome execute(TrinoServer server, String sql) throws IOException, InterruptedException {
        return Outcome.of(TrinoCli.fetch()
                .command(
                        server,
                        List.of("--catalog=hudi", "--schema=rides", "--output-format=TSV", "--execute=" + sql)));
    }
}
