/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.slice;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.metadata.log.LogFile;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.storage.FileName;
import io.hudinative.metadata.storage.StoredFile;
import io.hudinative.metadata.storage.TableAccess;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.time.InstantTime;
import io.hudinative.metadata.timeline.ArchivedTimeline;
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

final class TestSliceBuilder {
    private static final int LENGTH = 100;

    private final List<StoredFile> instants = new ArrayList<>();
    private final List<Commit> commits = new ArrayList<>();
    private final List<StoredFile> listing = new ArrayList<>();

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
                        Optional.empty(),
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
                new CommitMetadata(Map.of("p", writes), replaced, Optional.empty(), Optional.empty(), "")));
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
        TableProperties properties = new TableProperties(
                Map.of("hoodie.table.version", "" + version, "hoodie.table.initial.version", "" + version));
        return new SliceBuilder(
                        access.storage().location(),
                        properties,
                        Timeline.of(instants),
                        Timeline.of(instants).committed(),
                        commits,
                        new ArchivedTimeline(access, properties.historyFolder()))
                .build("p", "p", listing, ListingSource.STORAGE)
                .slices();
    }
}
