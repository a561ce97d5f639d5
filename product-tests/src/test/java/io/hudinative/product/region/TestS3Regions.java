/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.region;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.tools.project.Project;
import io.hudinative.tools.region.NetworkLink;
import io.hudinative.tools.region.S3Regions;
import io.hudinative.tools.result.Rows;
import io.hudinative.tools.server.Plugin;
import io.hudinative.tools.server.PropertiesFile;
import io.hudinative.tools.server.ServerLauncher;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The packaged plugin on two real S3 servers. East is the primary, and Trino runs in the west. */
@Tag("slow")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
final class TestS3Regions {
    private static final Path TRIPS = Project.SAMPLE_LAKE.resolve("rides/trips");
    private static final String ALL_ROWS = "SELECT trip_id, fare, tip, status, city FROM ";

    @TempDir
    private static Path root;

    @AutoClose
    private static S3Regions regions;

    @AutoClose
    private static TrinoServer server;

    /** The table's rows after each commit, as read from a local folder with no regions. */
    private static final List<Rows> HISTORY = new ArrayList<>();

    @BeforeAll
    static void start() throws IOException, InterruptedException, SQLException {
        replicator("trips").finish();
        regions = new S3Regions(root.resolve("east"), root.resolve("west"));
        PropertiesFile replicated =
                regions.replicated().with("hudi.region.retry-interval", "0s").with("hudi.region.timeout", "30s");
        server = new ServerLauncher()
                .withQuickStart()
                .withPlugin(Plugin.packaged())
                .withCatalog("plain", PropertiesFile.directoryCatalog(root.resolve("east")))
                .withCatalog("geo", replicated)
                .withCatalog(
                        "impatient",
                        replicated.with("hudi.region.retry-interval", "1h").with("hudi.region.timeout", "5s"))
                .withCatalog(
                        "mixed",
                        replicated
                                .with("fs.local.enabled", "true")
                                .with("local.location", root.toString())
                                .with("hudi.region.locations", "east=s3://east/,west=local:///disk"))
                .start();

        Replicator writer = replicator("history");
        while (writer.committed() < writer.commits()) {
            writer.commit();
            HISTORY.add(server.query("plain", ALL_ROWS + "rides.history"));
        }
        Rows spark = new Rows(Rows.recordedBySpark(TRIPS, "rows").values().stream()
                .map(row -> Stream.of(0, 5, 6, 7, 9).map(row::get).toList())
                .toList());
        assertThat(HISTORY.getLast().matches(spark)).isTrue();
    }

    @BeforeEach
    void mend() throws IOException, InterruptedException, SQLException {
        for (S3Regions.Site site : List.of(regions.east(), regions.west())) {
            site.link().setState(NetworkLink.State.OPEN);
            site.link().setDelay(Duration.ZERO);
            if (!site.server().running()) {
                site.server().start();
            }
        }
        server.flushCaches("geo");
    }

    @Test
    void withTheReplicaInSyncNoDataByteCrossesRegions() throws SQLException {
        NetworkLink east = regions.east().link();
        east.setDelay(Duration.ofMillis(50));
        long eastBytes = east.dataBytes();
        long westBytes = regions.west().link().dataBytes();
        assertLatest("geo");
        assertThat(server.query("geo", "SELECT tip FROM rides.trips WHERE trip_id = 'trip-0042'")
                        .values())
                .containsExactly(List.of("4.21"));
        assertThat(east.dataBytes()).isEqualTo(eastBytes);
        assertThat(regions.west().link().dataBytes() - westBytes).isGreaterThan(300_000);

        long requests = east.requests();
        assertLatest("geo");
        assertThat(east.requests() - requests)
                .as("the properties and the timeline")
                .isEqualTo(2);
    }

    @Test
    void queriesAreRightWhileTheTableChangesAndIsCopied() throws Exception {
        Replicator replicator = replicator("changing");
        replicator.commit();
        int served = 0;
        int failovers = 0;
        try (ExecutorService background = Executors.newSingleThreadExecutor()) {
            for (int round = 0; round < 3 * replicator.commits(); round++) {
                int before = replicator.committed();
                boolean commits = round % 3 == 2 && before < replicator.commits();
                double share = round % 3 == 1 && before % 2 == 0 ? 1 : 0.6;
                Future<Integer> work = background.submit(() -> {
                    // The delay makes the change land in the middle of the query.
                    Thread.sleep(30);
                    if (commits) {
                        replicator.commit();
                    }
                    replicator.replicate(share);
                    return replicator.committed();
                });
                int state = stateOf(server.query("geo", ALL_ROWS + "rides.changing"));
                assertThat(state).isGreaterThanOrEqualTo(Math.max(before, served));
                served = state;

                regions.east().link().setState(NetworkLink.State.CUT);
                try {
                    state = stateOf(server.query("geo", ALL_ROWS + "rides.changing"));
                    assertThat(state).isGreaterThanOrEqualTo(served);
                    served = state;
                    failovers++;
                } catch (SQLException e) {
                    assertThat(e.getMessage()).contains("Region east is down", "can stand in: west ");
                }
                regions.east().link().setState(NetworkLink.State.OPEN);
                assertThat(work.get()).isGreaterThanOrEqualTo(served);
            }
        }
        System.out.printf(
                "%d of %d queries with the primary cut off were answered%n", failovers, 3 * replicator.commits());
        assertThat(served).isEqualTo(replicator.commits());
        assertThat(failovers).isBetween(3, 3 * replicator.commits() - 1);
    }

    @Test
    void thePrimaryIsKilledMidQuery() throws SQLException {
        regions.west().link().midwayThroughNextBaseFile(regions.east().server()::kill);
        assertLatest("geo");
        assertThat(regions.east().server().running()).isFalse();

        server.flushCaches("geo");
        assertLatest("geo");
        assertThat(server.query("geo", "SELECT region, health FROM rides.\"trips$replicas\"")
                        .values())
                .containsExactly(List.of("east", "down"), List.of("west", "healthy"));
    }

    @Test
    void theReplicaIsKilledMidQuery() throws SQLException {
        long eastBytes = regions.east().link().dataBytes();
        regions.west().link().midwayThroughNextBaseFile(() -> {
            regions.west().server().kill();
            regions.west().link().setState(NetworkLink.State.CUT);
        });
        assertLatest("geo");
        assertThat(regions.west().server().running()).isFalse();
        assertThat(regions.east().link().dataBytes()).isGreaterThan(eastBytes);
    }

    @Test
    void aReplicaThatHangsMidQueryIsLeftAlone() throws SQLException {
        // The short time-out is not for servers that have only just started.
        assertLatest("geo");
        NetworkLink west = regions.west().link();
        west.midwayThroughNextBaseFile(() -> west.setState(NetworkLink.State.HANGING));
        assertLatest("impatient");

        long requests = west.requests();
        assertLatest("impatient");
        assertThat(west.requests()).isEqualTo(requests);
        assertThat(server.query("impatient", "SELECT detail FROM rides.\"trips$replicas\" WHERE health = 'down'")
                        .values())
                .containsExactly(List.of("Region west is down: no answer within 5.00s"));
    }

    @Test
    void regionsLieOnDifferentFileSystems() throws IOException, SQLException {
        Replicator replicator =
                new Replicator(TRIPS, root.resolve("east/rides/mixed"), root.resolve("disk/rides/mixed"), root, 1);
        while (replicator.committed() < replicator.commits()) {
            replicator.commit();
        }
        replicator.replicate(0.5);
        assertThat(stateOf(server.query("mixed", ALL_ROWS + "rides.mixed"))).isEqualTo(HISTORY.size());
        assertThat(server.query("mixed", "EXPLAIN ANALYZE VERBOSE " + ALL_ROWS + "rides.mixed")
                        .toString())
                .contains("read.regionBytes.east", "read.regionBytes.west");

        replicator.finish();
        regions.east().link().setState(NetworkLink.State.CUT);
        assertThat(stateOf(server.query("mixed", ALL_ROWS + "rides.mixed"))).isEqualTo(HISTORY.size());
    }

    private static Replicator replicator(String table) throws IOException {
        return new Replicator(
                TRIPS,
                root.resolve("east/rides").resolve(table),
                root.resolve("west/rides").resolve(table),
                root,
                table.hashCode());
    }

    private static void assertLatest(String catalog) throws SQLException {
        assertThat(stateOf(server.query(catalog, ALL_ROWS + "rides.trips"))).isEqualTo(HISTORY.size());
    }

    /** Returns how many commits the table had when it held these rows. */
    private static int stateOf(Rows rows) {
        return 1
                + IntStream.range(0, HISTORY.size())
                        .filter(state -> Set.copyOf(HISTORY.get(state).values()).equals(Set.copyOf(rows.values()))
                                && HISTORY.get(state).values().size()
                                        == rows.values().size())
                        .findFirst()
                        .orElseThrow(() -> new AssertionError(
                                "The primary never had these " + rows.values().size() + " rows"));
    }
}
