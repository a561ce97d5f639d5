/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Collections2;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.UnpackedTables;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TestTimeline {
    @ParameterizedTest
    @CsvSource({
        "10.commit, COMMIT, COMPLETED,",
        "10.inflight, COMMIT, INFLIGHT,",
        "10.commit.requested, COMMIT, REQUESTED,",
        "10.deltacommit.inflight, DELTACOMMIT, INFLIGHT,",
        "10_25.deltacommit, DELTACOMMIT, COMPLETED, 25",
        "10.clustering.requested, CLUSTERING, REQUESTED,",
        "10_11.clean, CLEAN, COMPLETED, 11"
    })
    void readsNamesOfBothLayouts(String name, Action action, TimelineInstant.State state, String completion) {
        assertThat(timeline(name).instants())
                .containsExactly(new TimelineInstant(
                        InstantTime.of("10"),
                        Optional.ofNullable(completion).map(InstantTime::of),
                        action,
                        state,
                        file(name)));
    }

    @Test
    void ignoresOtherFiles() {
        assertThat(timeline("hoodie.properties", ".10.commit.crc", "10.commit.tmp", "10.schemacommit", "10")
                        .instants())
                .isEmpty();
    }

    @Test
    void keepsTheFurthestStateThoughTheActionChanges() {
        List<String> names = List.of("10.compaction.requested", "10.compaction.inflight", "10_15.commit");
        for (List<String> order : Collections2.permutations(names)) {
            assertThat(timeline(order.toArray(String[]::new)).instants())
                    .extracting(instant -> instant.file().name())
                    .containsExactly("10_15.commit");
        }
    }

    @Test
    void pendingAndRolledBackWritesAreNotCommitted() {
        Timeline timeline =
                timeline("20.commit", "30.inflight", "45.rollback", "50.deltacommit", "60.compaction.requested");

        assertThat(committed(timeline)).containsExactly("10", "20", "50");
        assertThat(timeline.newest()).contains(InstantTime.of("50"));
    }

    @Test
    void pendingWriteOlderThanTheStartIsNotTakenForArchived() {
        assertThat(committed(timeline("20.deltacommit.inflight", "40.deltacommit")))
                .containsExactly("10", "30", "40");
    }

    @Test
    void firstWriteCommitsNothingWhilePending() {
        assertThat(committed(timeline("30.commit.requested", "30.inflight"))).isEmpty();
    }

    @Test
    void holesAfterASavepointWereArchived() {
        Timeline timeline = timeline("20.commit", "20.savepoint", "40.commit", "60.commit");

        assertThat(committed(timeline)).containsExactly("10", "20", "30", "40", "60");
        assertThat(timeline.find(InstantTime.of("20")).orElseThrow().action()).isEqualTo(Action.COMMIT);
    }

    @Test
    void oldCleanDoesNotMoveTheStart() {
        assertThat(committed(timeline("15.clean", "25.rollback", "40.commit"))).containsExactly("10", "20", "30", "40");
    }

    @Test
    void instantsCompareAsTextAndMayBePadded() {
        CommittedInstants committed =
                timeline("20200101000000.commit", "20200103000000.commit").committed();

        assertThat(List.of("20191231235959123", "20200103000000", "20200103000000999"))
                .map(InstantTime::of)
                .allMatch(committed::contains);
        assertThat(List.of("20200102000000999", "20200103000000998"))
                .map(InstantTime::of)
                .noneMatch(committed::contains);
    }

    @Test
    void completionOrderCanDifferFromRequestedOrder() {
        List<TimelineInstant> writes =
                timeline("10_50.deltacommit", "20_30.deltacommit").writes();

        assertThat(writes).extracting(instant -> instant.time().text()).containsExactly("10", "20");
        assertThat(writes.get(0).cursor()).isGreaterThan(writes.get(1).cursor());
    }

    @Test
    void restrictionHidesWritesWithoutTakingThemForArchived() {
        Timeline restricted = timeline("20.commit", "40.commit", "50.commit")
                .restrictTo(instant -> instant.time().text().equals("40"));

        assertThat(committed(restricted)).containsExactly("10", "40");
        assertThat(restricted.hiddenWrites())
                .extracting(instant -> instant.time().text())
                .containsExactly("20", "50");
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_mor_trips", "v8_mor_trips", "v9_cow_trips"})
    void commitsNameTheFilesThatTheyWrote(String table) {
        List<Commit> commits = UnpackedTables.latest(table).commits();

        assertThat(commits).hasSizeGreaterThan(3).allSatisfy(commit -> {
            assertThat(commit.metadata().schema()).isPresent();
            assertThat(commit.metadata().writes())
                    .isNotEmpty()
                    .allSatisfy((partition, writes) -> assertThat(writes)
                            .allSatisfy(write -> assertThat(UnpackedTables.folder(table)
                                            .resolve(partition)
                                            .resolve(write.fileName()))
                                    .hasSize(write.fileSize())));
        });
    }

    @Test
    void historyKnowsWhenArchivedWritesCompleted() {
        Snapshot snapshot = UnpackedTables.latest("v9_mor_archived");
        ArchivedTimeline history =
                new ArchivedTimeline(snapshot.table(), snapshot.properties().historyFolder());
        InstantTime start = snapshot.timeline().committed().archivedBefore();
        InstantTime archived = InstantTime.of(history.files().getFirst().name().split("_", 2)[0]);

        ArchiveEvidence evidence = snapshot.archive();
        assertThat(evidence.completionTime(archived).orElseThrow()).isStrictlyBetween(archived, start);
        assertThat(evidence.completionTime(start)).isEmpty();
    }

    private static List<String> committed(Timeline timeline) {
        return Stream.of("10", "20", "30", "40", "50", "60")
                .filter(time -> timeline.committed().contains(InstantTime.of(time)))
                .toList();
    }

    private static Timeline timeline(String... names) {
        return Timeline.of(Stream.of(names).map(TestTimeline::file).toList());
    }

    private static StoredFile file(String name) {
        return new StoredFile(".hoodie/" + name, 1, 0);
    }
}
