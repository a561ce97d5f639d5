/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.product.project.Outcome;
import io.hudinative.product.server.SampleLakeServer;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.server.TrinoCli;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The queries that the demo prints must work when pasted into its CLI. */
@ExtendWith(SampleLakeServer.class)
final class TestSuggestions {
    @Test
    void forSampleLake(TrinoServer server) throws IOException, InterruptedException {
        assertThat(paste(server, Suggestions.FOR_SAMPLE_LAKE))
                .contains("refunded,79,0.00,", "trip-0042,san_francisco,21.06,4.21,completed")
                .anyMatch(line -> line.startsWith("hatchback,"))
                .anyMatch(line -> line.startsWith("completed,2000,"));
    }

    @Test
    void forAnyWarehouse(TrinoServer server) throws IOException, InterruptedException {
        List<String> output =
                paste(server, Suggestions.forWarehouse(Warehouse.open(Project.SAMPLE_LAKE.toString(), false)));
        assertThat(output)
                .contains("rides", "drivers", "trips")
                .filteredOn(line -> line.contains("driver-"))
                .hasSize(10);
    }

    private static List<String> paste(TrinoServer server, String suggestions) throws IOException, InterruptedException {
        String statements = suggestions.lines().skip(1).collect(Collectors.joining("\n"));
        return Outcome.of(
                        TrinoCli.fetch()
                                .command(
                                        server,
                                        List.of("--catalog=hudi", "--schema=rides", "--output-format=CSV_UNQUOTED")),
                        statements)
                .success();
    }
}
