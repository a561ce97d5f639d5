/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.region;

import static io.hudinative.connector.region.SimulatedNode.STRICT;
import static io.hudinative.format.HudiErrorCode.HUDI_FILESYSTEM_ERROR;
import static io.hudinative.format.HudiErrorCode.HUDI_REGION_UNAVAILABLE;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import io.airlift.units.Duration;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.metadata.snapshot.Snapshot;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Which region each file comes from, and what a node concludes about a region from its answers. */
final class TestFileRouting {
    private static final TableFiles TABLE = TableFiles.of("v8_mor_trips");
    private static final List<String> ROWS = SnapshotRows.of(TABLE);
    private static final String PATH = TABLE.dataFiles(1).getFirst();
    private static final byte[] CONTENT = TABLE.contents().get(PATH);
    private static final StoredFile FILE = new StoredFile(PATH, CONTENT.length, 0);

    private final SimulatedRegion east = new SimulatedRegion("east").hold(TABLE);
    private final SimulatedRegion west = new SimulatedRegion("west").hold(TABLE);

    @AutoClose
    private final SimulatedNode node = new SimulatedNode(east, west);

    @Test
    void aReplicaInSyncServesEveryDataAndIndexFile() {
        assertThat(node.rows(STRICT)).isEqualTo(ROWS);
        assertThat(east.takeRequests())
                .noneMatch(request -> FileName.parse(new StoredFile(request.path(), 0, 0).name())
                        .isPresent());
        assertThat(west.takeRequests())
                .anyMatch(request -> request.read() && request.path().startsWith(".hoodie/metadata/files/"));
    }

    @Test
    void onlyTheFilesThatAReplicaLacksCrossRegions() {
        west.hold(TABLE.withoutCommit(5).cut(PATH, 100));
        assertThat(node.rows(STRICT)).isEqualTo(ROWS);
        assertThat(east.takeDataReads()).isEqualTo(Sets.union(Set.copyOf(TABLE.dataFiles(5)), Set.of(PATH)));
        assertThat(node.counters().values())
                .containsKeys("regionFallbacks.west.missing", "regionFallbacks.west.incomplete");
        assertThat(node.health(west).errors()).isZero();
    }

    @Test
    void aWholeCopyIsRememberedAndAMissingOneIsAskedForAgain() throws IOException {
        west.hold(TABLE.without(PATH::equals));
        read(node);
        assertThat(east.takeDataReads()).containsExactly(PATH);
        west.receive(TABLE, PATH);
        read(node);
        west.takeRequests();
        read(node);
        assertThat(west.takeRequests()).containsExactly(new SimulatedRegion.Request(PATH, true));
        assertThat(east.takeRequests()).isEmpty();
    }

    @Test
    void aRememberedCopyThatIsGoneComesFromThePrimary() {
        read(node);
        west.hold(TABLE.without(PATH::equals));
        read(node);
        assertThat(east.takeDataReads()).containsExactly(PATH);
        assertThat(node.health(west).errors()).isZero();
    }

    @Test
    void aReadThatFailsMidwayContinuesFromAnotherRegion() {
        byte[] buffer = new byte[CONTENT.length];
        try (FileBytes bytes = node.storage().open(FILE)) {
            bytes.readFully(0, buffer, 0, 100);
            west.goDown();
            bytes.readFully(100, buffer, 100, buffer.length - 100);
        }
        assertThat(buffer).isEqualTo(CONTENT);
        assertThat(node.counters().values())
                .isEqualTo(Map.of(
                        "regionBytes.west",
                        100L,
                        "regionBytes.east",
                        buffer.length - 100L,
                        "regionFallbacks.west.down",
                        1L));
    }

    @Test
    void aQueryThatIsPlannedOutlivesThePrimary() {
        Snapshot snapshot = plan(node);
        east.goDown();
        assertThat(SnapshotRows.of(snapshot)).isEqualTo(ROWS);
    }

    @Test
    void aThirdRegionServesWhatTheOthersCannot() {
        SimulatedRegion north = new SimulatedRegion("north").hold(TABLE);
        west.hold(TABLE.without(PATH::equals));
        try (SimulatedNode three = new SimulatedNode(east, west, north)) {
            Snapshot snapshot = plan(three);
            east.goDown();
            assertThat(SnapshotRows.of(snapshot)).isEqualTo(ROWS);
            assertThat(north.takeDataReads()).containsExactly(PATH);
        }
    }

    @Test
    void aFileThatNoHealthyRegionHasIsNamed() {
        west.hold(TABLE.without(PATH::equals));
        east.goDown();
        assertTrinoExceptionThrownBy(() -> read(node))
                .hasErrorCode(HUDI_REGION_UNAVAILABLE)
                .hasMessageContainingAll("Region east is down: Connection refused", PATH);
    }

    @Test
    void theBreakerOpensAfterThreeFailuresAndClosesOnAnAnswer() {
        west.goDown();
        for (int attempt = 0; attempt < 10; attempt++) {
            read(node);
        }
        assertThat(west.takeRequests())
                .as("three reads, and a look at the root")
                .hasSize(4);
        assertThat(node.health(west).available()).isFalse();

        node.advance(SimulatedNode.RETRY_INTERVAL);
        read(node);
        read(node);
        assertThat(west.takeRequests()).as("one probe in each interval").hasSize(1);

        west.recover();
        node.advance(SimulatedNode.RETRY_INTERVAL);
        read(node);
        assertThat(west.takeDataReads()).containsExactly(PATH);
        assertThat(node.health(west).available()).isTrue();
        assertThat(node.health(west).errors()).isEqualTo(4);
        assertThat(node.health(west).latencyMillis()).isPositive();
    }

    @Test
    void aRegionThatHangsIsLeftAfterOneTimeout() throws InterruptedException {
        CountDownLatch abandoned = new CountDownLatch(1);
        west.fail(_ -> {
            try {
                new CountDownLatch(1).await();
            } finally {
                abandoned.countDown();
            }
        });
        try (SimulatedNode impatient = new SimulatedNode(new Duration(1, SECONDS), east, west)) {
            read(impatient);
            read(impatient);
            assertThat(west.takeRequests()).as("a read, and a look at the root").hasSize(2);
            assertThat(impatient.health(west).available()).isFalse();
            assertThat(abandoned.await(1, MINUTES))
                    .as("the request is cancelled")
                    .isTrue();
        }
    }

    @Test
    void aTableThatHangsIsLeftAloneAndItsRegionStaysUp() {
        west.fail(request -> {
            if (!request.path().isEmpty()) {
                new CountDownLatch(1).await();
            }
        });
        try (SimulatedNode impatient = new SimulatedNode(new Duration(1, SECONDS), east, west)) {
            read(impatient);
            assertThat(impatient.health(west).available()).isTrue();
            west.recover();
            west.takeRequests();
            read(impatient);
            assertThat(west.takeRequests()).isEmpty();
            impatient.advance(SimulatedNode.RETRY_INTERVAL);
            read(impatient);
            assertThat(west.takeDataReads()).containsExactly(PATH);
        }
    }

    @Test
    void aFileThatOnlyThePrimaryHasIsReadAsSoonAsThatIsBack() {
        west.hold(TABLE.without(PATH::equals));
        east.goDown();
        for (int attempt = 0; attempt < 3; attempt++) {
            assertTrinoExceptionThrownBy(() -> read(node)).hasErrorCode(HUDI_REGION_UNAVAILABLE);
        }
        assertThat(node.health(east).available()).isFalse();
        east.recover();
        read(node);
    }

    @Test
    void aDeniedReplicaIsNoOutage() {
        west.fail(request -> {
            throw new AccessDeniedException(request.path());
        });
        assertThat(node.rows(STRICT)).isEqualTo(ROWS);
        assertThat(node.counters().get("regionFallbacks.west.denied")).isGreaterThan(3);
        assertThat(node.health(west).errors()).isZero();
    }

    @Test
    void aDeniedPrimaryDoesNotFailOver() {
        east.fail(request -> {
            throw new AccessDeniedException(request.path());
        });
        assertTrinoExceptionThrownBy(() -> node.snapshot(SimulatedNode.FAILOVER))
                .hasErrorCode(HUDI_FILESYSTEM_ERROR);
        assertThat(west.takeRequests()).isEmpty();
        assertThat(node.health(east).errors()).isZero();
    }

    private static Snapshot plan(SimulatedNode planner) {
        Snapshot snapshot = planner.snapshot(STRICT);
        snapshot.slices(snapshot.partitions());
        return snapshot;
    }

    private static void read(SimulatedNode reader) {
        assertThat(reader.storage().readFully(FILE, Integer.MAX_VALUE).getBytes())
                .isEqualTo(CONTENT);
    }
}
