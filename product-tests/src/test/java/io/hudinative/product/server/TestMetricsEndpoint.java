/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SampleLakeServer.class)
final class TestMetricsEndpoint {
    @Test
    void theConnectorsCountsMoveAfterAQuery(TrinoServer server) throws IOException, InterruptedException, SQLException {
        server.flushCaches("hudi");
        String before = scrape(server);
        server.query("hudi", "SELECT sum(fare) FROM rides.trips");
        String after = scrape(server);
        for (String attribute : List.of("SlicesConsidered", "BytesRead", "CacheHits")) {
            assertThat(total(after, attribute)).as(attribute).isGreaterThan(total(before, attribute));
        }
    }

    @Test
    void eachCacheAndRegionHasASeriesOfItsOwn(TrinoServer server)
            throws IOException, InterruptedException, SQLException {
        server.query("hudi", "SELECT sum(fare) FROM rides.trips");
        assertThat(scrape(server)
                        .lines()
                        .filter(line -> line.startsWith("JMX_trino_plugin_hudinative"))
                        .map(line -> line.substring(0, line.lastIndexOf(' '))))
                .anyMatch(series -> series.endsWith("_Cache_snapshots_ATTRIBUTE_Hits"))
                .doesNotHaveDuplicates();
    }

    /** Returns the sum of a metric over all catalogs. */
    private static double total(String metrics, String attribute) {
        List<String> samples = metrics.lines()
                .filter(line ->
                        line.matches("JMX_trino_plugin_hudinative\\w*_HudiStats_ATTRIBUTE_" + attribute + " .*"))
                .toList();
        assertThat(samples).as(metrics).isNotEmpty();
        return samples.stream()
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    private static String scrape(TrinoServer server) throws IOException, InterruptedException {
        try (HttpClient client = HttpClient.newHttpClient()) {
            HttpRequest request = HttpRequest.newBuilder(server.uri().resolve("/metrics"))
                    .header("X-Trino-User", TrinoServer.USER)
                    .build();
            return client.send(request, HttpResponse.BodyHandlers.ofString()).body();
        }
    }
}
