/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.slice;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.HashCode;
import io.hudinative.format.log.LogFile;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.timeline.ArchiveEvidence;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.CommitMetadata;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.metadata.timeline.WriteStat;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestSliceBuilder {
    private static final int LENGTH = 100;
    private static final String FIXED_ID = "00000001-0000-0000-0000-000000000000-0";

    private final List<StoredFile> instants = new ArrayList<>();
    private final List<Commit> commits = new ArrayList<>();
    private final List<StoredFile> listing = new ArrayList<>();

    private int initialVersion;
    private String operation = "";
    private Optional<InstantTime> builtOn = Optional.empty();

    @TempDir
    private Path table;

    @Test
    void takesTheNewestCommittedBaseFile() {
        commit("10_11.commit", base("a", 10), base("b", 10));
        commit("20_21.commit", base("a", 20));
        pending("30.inflight", base("a", 30), base("c", 30));
        // Its commit was rolled back.
        listed(base("b", 15));

        assertThat(fileNames(9)).containsExactly(base("a", 20), base("b", 10));
    }

    @Test
    void takesTheAttemptThatTheCommitNames() {
        commit("10_11.commit", "a_1-0-0_10.parquet");
        listed("a_0-0-0_10.parquet", "a_2-0-0_10.parquet");

        assertThat(fileNames(9)).containsExactly("a_1-0-0_10.parquet");
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 9})
    void contentKeySurvivesArchivalButNoAppend(int createdAt) {
        initialVersion = createdAt;
        commit("10_11.deltacommit", base("a", 10));
        commit("20_21.deltacommit", log("a", 20, 1));
        commit("30_31.deltacommit", base("b", 30));
        HashCode key = slices(9).getFirst().contentKey();

        archiveOldest();
        assertThat(slices(9).getFirst().contentKey()).isEqualTo(key);
        archiveOldest();
        assertThat(slices(9).getFirst().contentKey()).isEqualTo(key);
        commit("40_41.deltacommit", log("a", 40, 1));
        assertThat(slices(9).getFirst().contentKey()).isNotEqualTo(key);
    }

    @Test
    void contentKeyOfVersion6TellsWhichCommitsCountInTheSameFiles() {
        commit("05.deltacommit", base("b", 5));
        commit("10.deltacommit", base("a", 10));
        pending("20.deltacommit.inflight", log("a", 10, 1));
        commit("30.deltacommit", base("c", 30));
        FileSlice pending = slices(6).getFirst();

        archiveOldest();
        assertThat(slices(6).getFirst().contentKey()).isEqualTo(pending.contentKey());

        commit("20.deltacommit", log("a", 10, 1));
        FileSlice late = slices(6).getFirst();
        assertThat(late.files()).isEqualTo(pending.files());
        assertThat(late.contentKey()).isNotEqualTo(pending.contentKey());

        instants.removeIf(file -> file.name().startsWith("20."));
        commits.removeLast();
        assertThat(slices(6).getFirst().contentKey()).isEqualTo(pending.contentKey());

        archiveOldest();
        assertThat(slices(6).getFirst().committed().contains(InstantTime.of("20")))
                .isTrue();
        assertThat(slices(6).getFirst().contentKey()).isNotEqualTo(pending.contentKey());
    }

    private void archiveOldest() {
        instants.remove(commits.removeFirst().instant().file());
    }

    @Test
    void takesFilesOfArchivedCommits() {
        listed(base("a", 10), base("a", 20), log("a", 25, 1));
        commit("30_31.deltacommit", log("a", 30, 1));

        assertThat(fileNames(9)).containsExactly(base("a", 20), log("a", 25, 1), log("a", 30, 1));
    }

    @Test
    void dropsGroupsThatWereReplacedInThisPartition() {
        commit("10_11.commit", base("a", 10), base("b", 10));
        add("20_21.replacecommit", List.of(), Map.of("p", Set.of("a"), "other", Set.of("b")));
        pending("30.clustering.inflight", base("c", 30));

        assertThat(fileNames(9)).containsExactly(base("b", 10));
    }

    @Test
    void replacedGroupKeepsWhatIsWrittenToItAfterwards() {
        commit("10_11.deltacommit", log("a", 10, 1));
        // It overlaps the replacement, as a write does while consistent hashing resizes its bucket.
        commit("21_22.deltacommit", log("a", 21, 1));
        add("20_25.replacecommit", List.of(), Map.of("p", Set.of("a")));
        commit("30_31.deltacommit", log("a", 30, 1));

        assertThat(fileNames(9)).containsExactly(log("a", 30, 1));
    }

    @Test
    void overwriteKeepsItsOwnFilesInAGroupThatItReplaces() {
        commit("10_11.deltacommit", log(FIXED_ID, 10, 1));
        add("20_21.replacecommit", List.of(log(FIXED_ID, 20, 1)), Map.of("p", Set.of(FIXED_ID)));

        assertThat(fileNames(9)).containsExactly(log(FIXED_ID, 20, 1));
    }

    @Test
    void nonBlockingWriteCountsIfItCompletesAfterTheDrop() {
        commit("10_22.deltacommit", log(FIXED_ID, 10, 1));
        commit("15_30.deltacommit", log(FIXED_ID, 15, 1));
        add("20_25.replacecommit", List.of(), Map.of("p", Set.of(FIXED_ID)));

        assertThat(fileNames(9)).containsExactly(log(FIXED_ID, 15, 1));
    }

    @Test
    void secondDropEndsARefilledGroupThatItDoesNotName() {
        operation = "DELETE_PARTITION";
        commit("10_11.deltacommit", log(FIXED_ID, 10, 1));
        add("20_21.replacecommit", List.of(), Map.of("p", Set.of(FIXED_ID)));
        commit("30_31.deltacommit", log(FIXED_ID, 30, 1));
        add("40_41.replacecommit", List.of(), Map.of("p", Set.of()));
        commit("50_51.deltacommit", log(FIXED_ID, 50, 1));

        assertThat(fileNames(9)).containsExactly(log(FIXED_ID, 50, 1));
    }

    @Test
    void rewriteOfAGroupThatWasBeingReplacedDoesNotBringItBack() {
        commit("10.commit", base("a", 10));
        add("20.replacecommit", List.of(base("b", 20)), Map.of("p", Set.of("a")));
        builtOn = Optional.of(InstantTime.of("10"));
        commit("30.commit", base("a", 30));

        assertThat(fileNames(6)).containsExactly(base("b", 20));
    }

    @Test
    void strayStaysOnceAWriterHasCommittedLogsToIt() {
        commit("10_11.deltacommit", base("a", 10));
        listed(base("b", 10), base("c", 10));
        commit("20_21.deltacommit", log("b", 20, 1));

        assertThat(fileNames(9)).containsExactly(base("a", 10), base("b", 10), log("b", 20, 1));
    }

    @Test
    void logsOfADowngradedTableAreNamedForTheirSlice() {
        initialVersion = 8;
        commit("10.deltacommit", base("a", 10));
        listed(log("a", 10, 1));

        assertThat(fileNames(6)).containsExactly(base("a", 10), log("a", 10, 1));
    }

    @Test
    void ordersLogsByInstantAndThenByVersionAsANumber() {
        commit("10_11.deltacommit", log("a", 10, 10), log("a", 10, 2));
        commit("20_21.deltacommit", log("a", 20, 1));
        pending("30.deltacommit.inflight", log("a", 30, 1), log("b", 30, 1));

        assertThat(fileNames(9)).containsExactly(log("a", 10, 2), log("a", 10, 10), log("a", 20, 1));
        assertThat(slices(9).getFirst().baseOnly()).isEmpty();
    }

    @Test
    void logThatCompletedAfterACompactionBeganOutlivesIt() {
        commit("10_11.deltacommit", base("a", 10));
        commit("20_45.deltacommit", log("a", 20, 1));
        commit("30_31.deltacommit", log("a", 30, 1));
        commit("40_41.commit", base("a", 40));

        assertThat(fileNames(9)).containsExactly(base("a", 40), log("a", 20, 1));
    }

    @Test
    void pendingCompactionJoinsTheLogsOfBothSlicesInVersion6() {
        commit("10.deltacommit", base("a", 10));
        commit("20.deltacommit", log("a", 10, 1));
        pending("30.compaction.inflight", base("a", 30));
        commit("40.deltacommit", log("a", 30, 1));
        pending("50.deltacommit.inflight");

        assertThat(fileNames(6)).containsExactly(base("a", 10), log("a", 10, 1), log("a", 30, 1));
        assertThat(Stream.of("20", "30", "40", "50")
                        .filter(time -> slices(6).getFirst().committed().contains(InstantTime.of(time))))
                .containsExactly("20", "40");

        commit("30.commit", base("a", 30));
        assertThat(fileNames(6)).containsExactly(base("a", 30), log("a", 30, 1));
    }

    @Test
    void lostOrCutFileStaysInItsSliceAtItsCommittedLength() {
        commit("10_11.deltacommit", base("a", 10));
        commit("20_21.commit", base("a", 20));
        commit("30_31.deltacommit", log("a", 30, 1));
        listing.clear();
        listed(base("a", 10));
        listing.add(new StoredFile("p/" + log("a", 30, 1), LENGTH / 2, 0));

        assertThat(slices(9).getFirst().files())
                .containsExactly(
                        new StoredFile("p/" + base("a", 20), LENGTH, 0),
                        new StoredFile("p/" + log("a", 30, 1), LENGTH, 0));
        assertThat(slices(9).getFirst().logs().getFirst().committed())
                .containsExactly(new LogFile.ByteRange(0, LENGTH, 1));
    }

    private static String base(String fileId, int instant) {
        return "%s_0-0-0_%s.parquet".formatted(fileId, instant);
    }

    private static String log(String fileId, int instant, int version) {
        return ".%s_%s.log.%s_0-0-0".formatted(fileId, instant, version);
    }

    private void commit(String instantFile, String... files) {
        add(instantFile, List.of(files), Map.of());
        listed(files);
    }

    private void add(String instantFile, List<String> files, Map<String, Set<String>> replaced) {
        pending(instantFile);
        List<WriteStat> writes = files.stream()
                .map(name -> new WriteStat(
                        FileName.parse(name).orElseThrow().fileId(),
                        name,
                        builtOn,
                        Optional.empty(),
                        1,
                        0,
                        0,
                        0,
                        LENGTH,
                        LENGTH,
                        0,
                        Map.of()))
                .toList();
        commits.add(new Commit(
                TimelineInstant.parse(instants.getLast()).orElseThrow(),
                new CommitMetadata(
                        Map.of("p", writes), replaced, Optional.empty(), Optional.empty(), operation, Map.of())));
    }

    private void pending(String instantFile, String... files) {
        instants.add(new StoredFile(instantFile, 1, 0));
        listed(files);
    }

    private void listed(String... files) {
        Stream.of(files).forEach(name -> listing.add(new StoredFile("p/" + name, LENGTH, 0)));
    }

    private List<String> fileNames(int version) {
        return slices(version).stream()
                .flatMap(slice -> slice.fileNames().stream())
                .toList();
    }

    private List<FileSlice> slices(int version) {
        TableAccess access = TestTables.access(table);
        TableProperties properties = new TableProperties(Map.of(
                "hoodie.table.version",
                "" + version,
                "hoodie.table.initial.version",
                "" + (initialVersion == 0 ? version : initialVersion)));
        Timeline timeline = Timeline.of(instants);
        ArchiveEvidence archive = new ArchiveEvidence(access, properties.archiveFolders(), timeline);
        return new SliceBuilder(
                        access.location(),
                        new CommitHistory(properties, timeline, timeline.committed(), commits, archive))
                .build("p", "p", listing, ListingSource.STORAGE, _ -> true)
                .slices();
    }
}
