/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudinative.tools.result.Rows;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.function.Executable;

/** The tables' commits are days old, so a replica that lacks one has been behind for that long. */
@ExtendWith(OperationsLake.Shared.class)
final class TestStaleReplicas {
    private static final String TABLE = "v9_mor_trips";
    private static final String WEST = "SELECT to_milliseconds(lag), detail FROM \"%s$replicas\" WHERE region = 'west'";

    @Test
    void failoverBeforeAnyQueryShowsEverywhereWithAnUnknownLag(OperationsLake lake) throws Throwable {
        replicate(lake, "unseen", true);
        double before = metric(lake, "RegionFailovers");
        whileEastIsDown(lake, () -> {
            assertThat(lake.value("geo", "EXPLAIN ANALYZE VERBOSE SELECT * FROM unseen"))
                    .contains("plan.failedOverTo.west");
            assertThat(lake.query("geo", WEST.formatted("unseen")).getFirst())
                    .containsExactly(Rows.NULL, "it stands in for the primary");
            assertThatThrownBy(() -> lake.query("bounded", "TABLE unseen"))
                    .hasMessageContaining("hudi.region.failover-max-age");
        });
        lake.awaitLog("local:///east/lake/unseen has failed over: west", "Its lag is unknown");
        assertThat(metric(lake, "RegionFailovers")).isGreaterThan(before);
        assertThat(metric(lake, "Failovers")).isPositive();
        assertThat(metric(lake, "Available")).isPositive();
    }

    @Test
    void lagIsHowLongAgoTheReplicaFirstLackedACommit(OperationsLake lake) throws Throwable {
        replicate(lake, "behind", true);
        long since = Long.parseLong(lake.value(
                "geo", "SELECT to_milliseconds(current_timestamp - max(completed_at)) FROM \"behind$history\""));
        assertThat(Long.parseLong(
                        lake.query("geo", WEST.formatted("behind")).getFirst().getFirst()))
                .isBetween(since, since + 600_000);
        assertThat(metric(lake, "LagSeconds")).isGreaterThanOrEqualTo(since / 1e3);
        whileEastIsDown(lake, () -> {
            assertThatThrownBy(() -> lake.query("geo", "SET SESSION geo.max_staleness = '1h'", "TABLE behind"))
                    .hasMessageContaining("No replica");
            assertThat(lake.query("geo", "SET SESSION geo.max_staleness = '%sms'".formatted(2 * since), "TABLE behind"))
                    .isNotEmpty();
        });
    }

    @Test
    void replicaThatWasJustSeenToBeCurrentMeetsTheBound(OperationsLake lake) throws Throwable {
        replicate(lake, "current", false);
        List<List<String>> rows = lake.query("bounded", "TABLE \"current\"");
        assertThat(lake.query("bounded", WEST.formatted("current")).getFirst().getFirst())
                .isEqualTo("0");
        whileEastIsDown(
                lake,
                () -> assertThat(lake.query("bounded", "TABLE \"current\"")).containsExactlyInAnyOrderElementsOf(rows));
    }

    /** A transaction takes its snapshot when it first names a table, and lists files only for a scan. */
    @Test
    void queryThatLosesThePrimaryWhilePlanningFailsOver(OperationsLake lake) throws Throwable {
        replicate(lake, "planned", false);
        List<List<String>> rows = lake.query("hudi", "TABLE " + lake.table(TABLE));
        try (Connection connection = lake.server().connect("geo")) {
            connection.setAutoCommit(false);
            Rows.query(connection, "DESCRIBE lake.planned");
            whileEastIsDown(lake, () -> {
                String key = rows.getFirst().get(2);
                assertThat(Rows.query(
                                        connection,
                                        "SELECT * FROM lake.planned WHERE _hoodie_record_key = '%s'".formatted(key))
                                .values())
                        .containsExactly(rows.getFirst());
                assertThat(Rows.query(connection, "TABLE lake.planned").values())
                        .containsExactlyInAnyOrderElementsOf(rows);
            });
        }
        lake.awaitLog("went down during a query", "lake/planned has failed over");
    }

    @Test
    void regionLocationThatMatchesNoTableIsReported(OperationsLake lake) throws Exception {
        assertThat(lake.query("mistyped", "TABLE " + lake.table(TABLE))).isNotEmpty();
        lake.awaitLog("local:///main/lake/v9_mor_trips lies below none of hudi.region.locations");
    }

    private static void replicate(OperationsLake lake, String name, boolean withoutLastCommit) throws Exception {
        lake.unpack(TABLE, "east/lake/" + name);
        Path copy = lake.unpack(TABLE, "west/lake/" + name);
        String last = lake.value("hudi", "SELECT max(timestamp) FROM \"%s$timeline\"".formatted(lake.table(TABLE)));
        try (Stream<Path> files = Files.walk(copy)) {
            for (Path file : files.filter(path ->
                            withoutLastCommit && path.getFileName().toString().contains(last))
                    .toList()) {
                Files.delete(file);
            }
        }
    }

    private static void whileEastIsDown(OperationsLake lake, Executable checks) throws Throwable {
        Path away = Files.move(lake.root().resolve("east"), lake.root().resolve("away"));
        try {
            checks.execute();
        } finally {
            Files.move(away, lake.root().resolve("east"));
        }
    }

    /** Returns the greatest value of a metric of the catalog {@code geo}, from the metrics endpoint. */
    private static double metric(OperationsLake lake, String attribute) throws IOException, InterruptedException {
        try (HttpClient client = HttpClient.newHttpClient()) {
            HttpRequest request = HttpRequest.newBuilder(lake.server().uri().resolve("/metrics"))
                    .header("X-Trino-User", TrinoServer.USER)
                    .build();
            return client.send(request, HttpResponse.BodyHandlers.ofLines())
                    .body()
                    .filter(line -> line.matches("JMX_\\w*_geo_\\w*ATTRIBUTE_" + attribute + " \\d.*"))
                    .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                    .max()
                    .orElseThrow();
        }
    }
}
