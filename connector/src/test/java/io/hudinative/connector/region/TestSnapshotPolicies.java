/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.region;

import static io.hudinative.connector.region.SimulatedNode.FAILOVER;
import static io.hudinative.connector.region.SimulatedNode.STRICT;
import static io.hudinative.connector.region.SimulatedNode.pinnedTo;
import static io.hudinative.connector.region.SimulatedNode.policy;
import static io.hudinative.format.HudiErrorCode.HUDI_REGION_UNAVAILABLE;
import static io.hudinative.region.RegionPolicy.Kind.BOUNDED_STALENESS;
import static io.hudinative.region.RegionPolicy.Kind.LATEST;
import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;
import static java.time.temporal.ChronoUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.airlift.units.Duration;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.history.TimeTravel;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.region.RegionPolicy;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Which region gives the snapshot. The table has five commits, a few seconds apart. */
final class TestSnapshotPolicies {
    private static final TableFiles TABLE = TableFiles.of("v8_mor_trips");
    private static final RegionPolicy WITHIN_AN_HOUR = policy(BOUNDED_STALENESS, "1h", false);

    private final SimulatedRegion east = new SimulatedRegion("east").hold(TABLE);
    private final SimulatedRegion west = new SimulatedRegion("west").hold(TABLE);

    @AutoClose
    private final SimulatedNode node = new SimulatedNode(east, west);

    @Test
    void withoutFailoverAnOutageIsAnError() {
        east.goDown();
        assertRefused(STRICT, "Region east is down: Connection refused", "hudi.region.failover-enabled");
    }

    @Test
    void aReplicaWithCommitThreeButNotCommitTwoShowsCommitOne() {
        String completed = TABLE.commits().get(1).file().path();
        west.hold(TABLE.without(completed::equals));
        east.goDown();
        assertThat(node.rows(FAILOVER)).isEqualTo(rowsAfter(1));
    }

    @Test
    void aServedCommitIsMissedThoughTheReplicaHasNoTraceOfIt() {
        east.hold(TABLE.after(4));
        node.snapshot(FAILOVER);
        west.hold(TABLE.withoutCommit(4));
        east.goDown();
        assertRefused(FAILOVER, "west is whole up to " + time(3), "instant " + time(4) + " is not complete there");
    }

    @Test
    void aConfirmedFailoverStopsAtWhatThePrimaryLastShowed() {
        east.hold(TABLE.after(3));
        node.snapshot(FAILOVER);
        west.hold(TABLE.withoutCommit(4));
        east.goDown();
        assertThat(node.rows(SimulatedNode.confirmedOnly("0s"))).isEqualTo(rowsAfter(3));

        east.hold(TABLE).recover();
        node.snapshot(FAILOVER);
        east.goDown();
        assertRefused(SimulatedNode.confirmedOnly("0s"), "instant " + time(4) + " is not complete there");
        west.hold(TABLE);
        assertThat(node.rows(SimulatedNode.confirmedOnly("0s"))).isEqualTo(rowsAfter(5));
    }

    @Test
    void aReplicaConfirmsNothing() {
        node.snapshot(pinnedTo("west"));
        east.goDown();
        assertRefused(SimulatedNode.confirmedOnly("1h"), "has not seen", "hudi.region.failover-confirmed-only");
    }

    @Test
    void aGapInTheLogNumbersOfVersionSixShowsAMissingCommit() {
        TableFiles table = TableFiles.of("v6_mor_trips");
        west.hold(table.withoutCommit(3));
        east.goDown();
        assertThat(node.rows(FAILOVER)).isEqualTo(SnapshotRows.of(table.after(2)));
    }

    @Test
    void aMergeOnReadTableNeedsItsWholeArchive() {
        TableFiles table = TableFiles.of("v9_mor_archived");
        String oldest = table.contents().tailMap(".hoodie/timeline/history/").firstKey();
        west.hold(table.without(oldest::equals));
        east.goDown();
        assertRefused(FAILOVER, "it lacks a part of .hoodie/timeline/history");
    }

    @Test
    void propertiesThatAreHalfCopiedAreNotUsed() {
        west.hold(TABLE.cut(TableProperties.PATH, TABLE.contents().get(TableProperties.PATH).length - 3));
        east.goDown();
        assertRefused(FAILOVER, "west holds no whole snapshot", TableProperties.PATH);
    }

    @Test
    void aReplicaMovesOnWithEachFileThatCompletesASnapshot() throws IOException {
        String ofFourth = TABLE.dataFiles(4).getFirst();
        String ofFifth = TABLE.dataFiles(5).getFirst();
        west.hold(TABLE.without(Set.of(ofFourth, ofFifth)::contains));
        east.goDown();
        assertThat(node.rows(FAILOVER)).isEqualTo(rowsAfter(3));
        west.receive(TABLE, ofFourth);
        assertThat(node.rows(FAILOVER)).isEqualTo(rowsAfter(4));
        west.receive(TABLE, ofFifth);
        assertThat(node.rows(FAILOVER)).isEqualTo(rowsAfter(5));
    }

    @Test
    void aBaseFileThatTheNewestSnapshotNoLongerNeedsIsAwaitedToo() throws IOException {
        TableFiles table = TableFiles.of("v9_cow_replace");
        west.hold(table.without(TableFiles::isData));
        east.goDown();
        assertRefused(FAILOVER, "west holds no whole snapshot");
        for (String path : table.dataFiles(1)) {
            west.receive(table, path);
        }
        assertThat(node.rows(FAILOVER)).isEqualTo(SnapshotRows.of(table.after(1)));
    }

    @Test
    void aTableNeverGoesBackUnlessMaxStalenessAllowsIt() {
        west.hold(TABLE.withoutCommit(5));
        assertThat(node.rows(FAILOVER)).isEqualTo(rowsAfter(5));
        east.goDown();
        assertRefused(
                FAILOVER, "Region east is down", "west is whole up to " + time(4), "has served instant " + time(5));
        node.setClock(completion(5).plusSeconds(3));
        assertRefused(policy(LATEST, "1s", true), "max_staleness");
        assertThat(node.rows(policy(LATEST, "5s", true))).isEqualTo(rowsAfter(4));
        node.setClock(completion(5).plusSeconds(6));
        assertRefused(policy(LATEST, "5s", true), "max_staleness");
        assertRefused(FAILOVER, "has served instant " + time(5));
    }

    @Test
    void theReplicaThatGotFurthestStandsInAndIsNotGoneBackFrom() {
        SimulatedRegion north = new SimulatedRegion("north").hold(TABLE);
        west.hold(TABLE.withoutCommit(5));
        east.goDown();
        try (SimulatedNode three = new SimulatedNode(east, west, north)) {
            assertThat(three.origin(FAILOVER)).isEqualTo("north");
            assertThat(three.rows(FAILOVER)).isEqualTo(rowsAfter(5));
            assertThat(north.takeDataReads()).containsExactlyInAnyOrderElementsOf(TABLE.dataFiles(5));

            north.goDown();
            assertThatThrownBy(() -> three.snapshot(FAILOVER))
                    .hasMessageContainingAll("west is whole up to " + time(4), "north does not answer");

            west.hold(TABLE);
            assertThat(three.origin(FAILOVER)).isEqualTo("west");
        }
    }

    @Test
    void oneReplicaWithDamagedMetadataDoesNotStopAnother() {
        SortedMap<String, byte[]> files = new TreeMap<>(TABLE.contents());
        files.put(TableProperties.PATH, "hoodie.table.name=t\nhoodie.table.type=MERGE_ON_READ\n".getBytes(UTF_8));
        west.hold(new TableFiles(files));
        east.goDown();
        try (SimulatedNode three = new SimulatedNode(east, west, new SimulatedRegion("north").hold(TABLE))) {
            assertThat(three.origin(FAILOVER)).isEqualTo("north");
        }
    }

    @Test
    void thePrimaryTakesOverWhenItIsBack() {
        west.hold(TABLE.withoutCommit(5));
        east.goDown();
        for (int query = 0; query < 4; query++) {
            assertThat(node.origin(FAILOVER)).isEqualTo("west");
        }
        assertThat(node.health(east).available()).isFalse();
        east.recover();
        assertThat(node.rows(FAILOVER)).isEqualTo(rowsAfter(5));
    }

    @Test
    void oneFailedRequestIsNoReasonToFailOver() {
        west.hold(TABLE.withoutCommit(5));
        AtomicBoolean failed = new AtomicBoolean();
        east.fail(_ -> {
            if (!failed.getAndSet(true)) {
                throw new IOException("Connection reset");
            }
        });
        assertThat(node.rows(FAILOVER)).isEqualTo(rowsAfter(5));
    }

    @Test
    void aTableThatKeepsFailingFailsOverAlone() {
        east.fail(request -> {
            if (!request.path().isEmpty()) {
                throw new IOException("Slow down");
            }
        });
        for (int query = 0; query < 4; query++) {
            assertThat(node.origin(FAILOVER)).isEqualTo("west");
            assertThat(node.health(east).available()).isTrue();
        }
    }

    @Test
    void lagOfAWriterEastOfUtcIsMeasuredInItsZone() {
        TableFiles table = TABLE.withPropertiesComment("#Fri Dec 25 21:00:00 JST 2026\n");
        east.hold(table);
        west.hold(table.withoutCommit(5));
        node.setClock(completion(5).minus(9, HOURS).plusSeconds(600));
        assertThat(node.table().report().getLast().lag()).contains(java.time.Duration.ofMinutes(10));

        node.snapshot(FAILOVER);
        east.goDown();
        assertRefused(policy(LATEST, "5m", true), "max_staleness");
        assertThat(node.rows(policy(LATEST, "15m", true))).isEqualTo(rowsAfter(4));
    }

    @Test
    void lagInAnUnknownZoneIsTheLongestPossible() {
        TableFiles table = TABLE.withPropertiesComment("");
        east.hold(table);
        west.hold(table.withoutCommit(5));
        node.setClock(completion(5));
        assertThat(node.table().report().getLast().lag()).contains(java.time.Duration.ofHours(14));
        assertThat(node.origin(WITHIN_AN_HOUR)).isEqualTo("east");
    }

    @Test
    void lagCountsFromBeforeACommitThatOnlyALaterOneHintsAt() {
        west.hold(TABLE.without(TABLE.commits().get(1).file().path()::equals));
        east.goDown();
        node.setClock(completion(5));
        assertThat(node.table().report().getLast().lag().orElseThrow())
                .isGreaterThanOrEqualTo(java.time.Duration.between(completion(2), completion(5)));
    }

    @Test
    void aReplicaThatMissedARollbackIsBehind() {
        TableFiles table = TableFiles.of("v9_mor_inflight");
        String rollback = table.contents().keySet().stream()
                .filter(path -> path.matches("\\.hoodie/timeline/.*\\.rollback"))
                .findFirst()
                .orElseThrow();
        SortedMap<String, byte[]> rolledBack =
                new TreeMap<>(TABLE.withoutCommit(5).contents());
        rolledBack.put(
                ".hoodie/timeline/20991231230000000_20991231230000000.rollback",
                table.contents().get(rollback));
        east.hold(new TableFiles(rolledBack));

        assertThat(node.rows(FAILOVER)).isEqualTo(rowsAfter(4));
        assertThat(node.table().report().getLast().lag().orElseThrow()).isPositive();
        east.goDown();
        assertRefused(FAILOVER, "has served instant " + time(4));
    }

    @Test
    void aDroppedTableStaysDroppedUntilThePrimaryHasItAgain() {
        node.snapshot(FAILOVER);
        east.dropTable();
        assertThat(node.table().snapshot(FAILOVER)).isEmpty();
        east.goDown();
        assertThat(node.table().snapshot(FAILOVER)).isEmpty();
        assertThat(node.table().snapshot(pinnedTo("west"))).isEmpty();
        assertThat(node.table().exists()).isFalse();
        east.hold(TABLE).recover();
        assertThat(node.rows(FAILOVER)).isEqualTo(rowsAfter(5));
    }

    @Test
    void boundedStalenessMakesNoRequestToThePrimary() {
        west.hold(TABLE.withoutCommit(5));
        node.setClock(completion(4).plusSeconds(3500));
        assertThat(node.rows(WITHIN_AN_HOUR)).isEqualTo(rowsAfter(4));
        assertThat(east.takeRequests()).isEmpty();

        node.setClock(completion(4).plusSeconds(3700));
        assertThat(node.rows(WITHIN_AN_HOUR)).isEqualTo(rowsAfter(5));
        assertThat(node.origin(WITHIN_AN_HOUR)).isEqualTo("east");
    }

    @Test
    void anIdleTableCostsOneLookAtThePrimaryPerBound() {
        assertThat(node.origin(WITHIN_AN_HOUR)).isEqualTo("east");
        node.advance(Duration.valueOf("59m"));
        assertThat(node.origin(WITHIN_AN_HOUR)).isEqualTo("west");
        node.advance(Duration.valueOf("2m"));
        assertThat(node.origin(WITHIN_AN_HOUR)).isEqualTo("east");
    }

    @Test
    void aDeclaredInstantComesFromTheLocalReplicaOnceThatHasIt() {
        west.hold(TABLE.withoutCommit(5));
        Snapshot local =
                node.table().snapshotReaching(time(3), STRICT).orElseThrow().snapshot();
        assertThat(SnapshotRows.of(new TimeTravel(local).cappedAt(time(3)))).isEqualTo(rowsAfter(3));
        assertThat(east.takeRequests()).isEmpty();
        assertThat(node.table()
                        .snapshotReaching(time(5), STRICT)
                        .orElseThrow()
                        .route()
                        .origin()
                        .name())
                .isEqualTo("east");
    }

    @Test
    void aPinnedQueryAsksOneRegionAlone() {
        west.hold(TABLE.withoutCommit(5));
        assertThat(node.rows(pinnedTo("west"))).isEqualTo(rowsAfter(4));
        assertThat(east.takeRequests()).isEmpty();
        west.takeRequests();
        assertThat(node.rows(pinnedTo("east"))).isEqualTo(rowsAfter(5));
        assertThat(west.takeRequests()).isEmpty();
    }

    @Test
    void aPinnedRegionMustExistAndAnswer() {
        assertTrinoExceptionThrownBy(() -> node.snapshot(pinnedTo("south")))
                .hasErrorCode(INVALID_SESSION_PROPERTY)
                .hasMessageContainingAll("[east, west]", "south");
        west.goDown();
        assertRefused(pinnedTo("west"), "Region west is down");
    }

    private void assertRefused(RegionPolicy policy, String... reasons) {
        assertTrinoExceptionThrownBy(() -> node.snapshot(policy))
                .hasErrorCode(HUDI_REGION_UNAVAILABLE)
                .hasMessageContainingAll(reasons);
    }

    private static List<String> rowsAfter(int commits) {
        return SnapshotRows.of(TABLE.after(commits));
    }

    private static InstantTime time(int commit) {
        return TABLE.commits().get(commit - 1).time();
    }

    private static Instant completion(int commit) {
        return TABLE.commits()
                .get(commit - 1)
                .completionTime()
                .orElseThrow()
                .toInstant(UTC)
                .orElseThrow();
    }

    @Test
    void pendingWriteDoesNotMakeEachQueryListTheReplica() {
        west.hold(TABLE.without(
                path -> path.equals(TABLE.commits().getLast().file().path())));
        assertThat(node.rows(pinnedTo("west"))).isEqualTo(rowsAfter(4));
        node.snapshot(pinnedTo("west"));
        assertThat(west.takeRequests())
                .extracting(SimulatedRegion.Request::path)
                .contains("");
        node.snapshot(pinnedTo("west"));
        assertThat(west.takeRequests())
                .extracting(SimulatedRegion.Request::path)
                .isNotEmpty()
                .doesNotContain("");
    }
}
