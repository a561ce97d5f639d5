/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import static io.hudinative.format.HudiErrorCode.HUDI_BAD_DATA;
import static io.hudinative.format.HudiErrorCode.HUDI_MISSING_FILE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.lang.Math.toIntExact;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.hudinative.format.Counters;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.Cursor;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.metadata.testing.WithheldCommit;
import io.hudinative.metadata.timeline.Timeline;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TestSnapshotLoader {
    @TempDir
    private Path folder;

    @Test
    void unchangedTableReusesItsSlices() {
        TableAccess table = TestTables.access(UnpackedTables.folder("v9_mor_trips"));

        assertThat(TestTables.latest(table).slices("chennai"))
                .isSameAs(TestTables.latest(table).slices("chennai"));
    }

    @ParameterizedTest
    @CsvSource({"v9_cow_trips, san_francisco", "v9_mor_event_time, east"})
    void newCommitReloadsOnlyThePartitionsThatItTouched(String name, String touched) throws IOException {
        Path path = TestTables.unpack(name, folder.resolve("table"));
        TableAccess table = TestTables.access(path);
        WithheldCommit commit = WithheldCommit.newestOf(path);
        Snapshot before = TestTables.latest(table);
        List<PartitionSlices> earlier = before.slices(before.partitions());

        commit.complete();
        Snapshot after = TestTables.latest(table);

        assertThat(earlier)
                .hasSizeGreaterThan(1)
                .filteredOn(slices -> slices != after.slices(slices.partition()))
                .extracting(PartitionSlices::partition)
                .containsExactly(touched);
        assertThat(UnpackedTables.slices(after))
                .isEqualTo(uncachedSlices(path))
                .isNotEqualTo(UnpackedTables.slices(before));
    }

    /** Replays a table's history under one cache, through compactions, clustering, overwrites and new partitions. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "v9_cow_replace",
                "v9_mor_compaction",
                "v6_mor_compaction",
                "v9_mor_overlapping_writes",
                "v8_mor_no_metadata",
                "v9_mor_global_move"
            })
    void reusedSlicesMatchFreshOnesAfterEachCommit(String name) throws IOException {
        Path path = TestTables.unpack(name, folder.resolve("table"));
        TableAccess table = TestTables.access(path);
        Deque<WithheldCommit> history = new ArrayDeque<>();
        for (int left = UnpackedTables.latest(name).commits().size(); left > 1; left--) {
            history.push(WithheldCommit.newestOf(path));
        }
        assertThat(history).isNotEmpty();
        assertThat(UnpackedTables.slices(TestTables.latest(table))).isNotEmpty();

        for (WithheldCommit commit : history) {
            commit.complete();
            assertThat(UnpackedTables.slices(TestTables.latest(table)))
                    .as("%s", commit.file().getFileName())
                    .isEqualTo(uncachedSlices(path));
        }
    }

    @Test
    void snapshotKeepsItsFilesWhenACommitLandsBeforeTheyAreListed() throws IOException {
        Path path = TestTables.unpack("v9_mor_event_time", folder.resolve("table"));
        WithheldCommit commit = WithheldCommit.newestOf(path);
        List<FileSlice> expected = uncachedSlices(path);
        TableAccess table = TestTables.access(path);
        Snapshot pinned = TestTables.latest(table);

        commit.complete();

        assertThat(UnpackedTables.slices(TestTables.latest(table))).isNotEqualTo(expected);
        assertThat(UnpackedTables.slices(pinned)).isEqualTo(expected);
    }

    @Test
    void commitThatIsUndoneDisappears() throws IOException {
        Path path = TestTables.unpack("v9_mor_event_time", folder.resolve("table"));
        TableAccess table = TestTables.access(path);
        List<FileSlice> before = UnpackedTables.slices(TestTables.latest(table));

        WithheldCommit.newestOf(path);

        assertThat(UnpackedTables.slices(TestTables.latest(table)))
                .isEqualTo(uncachedSlices(path))
                .isNotEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource({"v9_mor_trips, v9_mor_trips_no_positions", "v9_mor_trips_no_positions, v9_mor_trips"})
    void tableRecreatedWithTheSamePropertiesIsNotTheOldOne(String first, String second) throws IOException {
        Path path = TestTables.unpack(first, folder.resolve("table"));
        TableAccess table = TestTables.access(path);
        List<FileSlice> old = UnpackedTables.slices(TestTables.latest(table));

        Path dropped = Files.move(path, folder.resolve("dropped"));
        TestTables.unpack(second, path);
        Files.copy(
                dropped.resolve(TableProperties.PATH),
                path.resolve(TableProperties.PATH),
                StandardCopyOption.REPLACE_EXISTING);

        assertThat(UnpackedTables.slices(TestTables.latest(table)))
                .isEqualTo(uncachedSlices(path))
                .extracting(FileSlice::contentKey)
                .doesNotContainAnyElementsOf(Lists.transform(old, FileSlice::contentKey));
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_mor_trips", "v9_mor_trips"})
    void cutCommitIsReportedByName(String name) throws IOException {
        Path path = TestTables.unpack(name, folder.resolve("table"));
        StoredFile commit =
                UnpackedTables.latest(name).timeline().writes().getLast().file();
        Files.write(
                path.resolve(commit.path()),
                Arrays.copyOf(Files.readAllBytes(path.resolve(commit.path())), toIntExact(commit.length() - 40)));

        assertThatThrownBy(() -> uncachedSlices(path))
                .matches(HUDI_BAD_DATA::matches)
                .hasMessageContaining(commit.path());
    }

    @Test
    void propertiesAreReadFromTheirBackupWhileAWriterReplacesThem() throws IOException {
        Path path = TestTables.unpack("v8_mor_no_metadata", folder.resolve("table"));
        List<FileSlice> expected = uncachedSlices(path);

        Files.move(path.resolve(TableProperties.PATH), path.resolve(TableProperties.PATH + ".backup"));
        assertThat(uncachedSlices(path)).isEqualTo(expected);

        Files.createFile(path.resolve(TableProperties.PATH));
        assertThat(uncachedSlices(path)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "hoodie.table.version=10, table version 10",
        "hoodie.table.base.file.format=ORC, ORC base files",
        "hoodie.table.format=iceberg, format iceberg"
    })
    void tableThatWouldBeMisreadIsRefused(String setting, String feature) throws IOException {
        Path path = TestTables.unpack("v8_mor_no_metadata", folder.resolve("table"));
        Files.writeString(path.resolve(TableProperties.PATH), "\n" + setting + "\n", StandardOpenOption.APPEND);

        assertThatThrownBy(() -> uncachedSlices(path))
                .hasMessageContaining(feature)
                .isInstanceOfSatisfying(
                        TrinoException.class,
                        failure -> assertThat(failure.getErrorCode()).isEqualTo(NOT_SUPPORTED.toErrorCode()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_mor_trips", "v9_mor_trips"})
    void keysAreTheSameUnderAnotherCacheAndChangeWithACommit(String name) throws IOException {
        Path path = TestTables.unpack(name, folder.resolve("table"));
        List<HashCode> whole = contentKeys(path);
        assertThat(contentKeys(path)).isEqualTo(whole);

        WithheldCommit commit = WithheldCommit.newestOf(path);
        assertThat(contentKeys(path)).doesNotContainAnyElementsOf(whole);
        commit.complete();
        assertThat(contentKeys(path)).isEqualTo(whole);
    }

    private static List<HashCode> contentKeys(Path table) {
        Snapshot snapshot = TestTables.latest(TestTables.access(table));
        return List.of(
                snapshot.contentKey(),
                snapshot.index(FilesIndex.PARTITION).orElseThrow().contentKey(),
                Hashing.combineOrdered(
                        Lists.transform(snapshot.slices(snapshot.partitions()), PartitionSlices::contentKey)));
    }

    private static List<FileSlice> uncachedSlices(Path table) {
        return UnpackedTables.slices(TestTables.latest(TestTables.access(table)));
    }

    @Test
    void writeThatBeginsAfterASnapshotShowsInTheNext() throws IOException {
        Path path = TestTables.unpack("v9_mor_event_time", folder.resolve("table"));
        TableAccess table = TestTables.access(path);
        Snapshot before = TestTables.latest(table);
        Files.createFile(path.resolve(".hoodie/timeline/20990101000000000.deltacommit.requested"));
        Snapshot after = TestTables.latest(table);
        assertThat(after.timeline().find(InstantTime.of("20990101000000000"))).isPresent();
        assertThat(after.slices("east")).isSameAs(before.slices("east"));
    }

    @Test
    void damagedFilesIndexIsNotTriedAgainByEachQuery() throws IOException {
        Path path = TestTables.unpack("v9_mor_trips", folder.resolve("table"));
        try (DirectoryStream<Path> files =
                Files.newDirectoryStream(path.resolve(".hoodie/metadata/files"), "*.hfile")) {
            for (Path file : files) {
                Files.write(file, new byte[toIntExact(Files.size(file))]);
            }
        }
        TableAccess table = TestTables.access(path);
        PartitionSlices listed = TestTables.latest(table).slices("chennai");
        assertThat(table.counters().get(Counters.INDEX_FALLBACKS)).isPositive();
        assertThat(TestTables.latest(table).slices("chennai")).isSameAs(listed);
    }

    @Test
    void listingIsRefusedOnceTheCommitsThatCouldHaveCleanedItAreArchived() throws IOException {
        Path path = TestTables.unpack("v9_cow_trips", folder.resolve("table"));
        WithheldCommit last = WithheldCommit.newestOf(path);
        WithheldCommit unseen = WithheldCommit.newestOf(path);
        Snapshot pinned = TestTables.latest(TestTables.access(path)).listedFromStorage();
        unseen.complete();
        last.complete();
        Timeline now = TestTables.latest(TestTables.access(path)).timeline();
        try (DirectoryStream<Path> instants = Files.newDirectoryStream(path.resolve(".hoodie/timeline"), "2*")) {
            for (Path instant : instants) {
                if (instant.getFileName()
                                .toString()
                                .compareTo(now.newest().orElseThrow().text())
                        < 0) {
                    Files.delete(instant);
                }
            }
        }
        assertThatThrownBy(() -> UnpackedTables.slices(pinned))
                .matches(HUDI_MISSING_FILE::matches)
                .hasMessageContaining("archived");
    }

    @ParameterizedTest
    @ValueSource(strings = {"v9_cow_replace", "v9_mor_compaction", "v8_mor_trips", "v9_mor_overlapping_writes"})
    void stepsOfAFileGroupAreTheSnapshotsAroundEachCommit(String name) {
        Snapshot end = UnpackedTables.latest(name);
        assertThat(end.steps().of(end.partitions(), _ -> true)).isNotEmpty().allSatisfy(step -> {
            Cursor cursor = step.commit().instant().cursor();
            assertThat(UnpackedTables.slices(
                            end.restrictTo(write -> !write.cursor().isAfter(cursor))))
                    .extracting(FileSlice::fileNames)
                    .containsAll(step.after().map(FileSlice::fileNames).stream().toList());
            assertThat(UnpackedTables.slices(
                            end.restrictTo(write -> write.cursor().isBefore(cursor))))
                    .extracting(FileSlice::fileNames)
                    .containsAll(
                            step.before().map(FileSlice::fileNames).stream().toList());
        });
    }

    @Test
    void cacheKeepsNoTimelineThatItDoesNotCount() throws IOException {
        Path path = TestTables.unpack("v9_mor_event_time", folder.resolve("table"));
        TableAccess table = TestTables.access(path);
        WithheldCommit commit = WithheldCommit.newestOf(path);
        SnapshotLoader.describe(table);
        Snapshot old = TestTables.latest(table);
        UnpackedTables.slices(old);

        WeakReference<Timeline> timeline = new WeakReference<>(old.timeline());
        old = null;
        commit.complete();
        TestTables.latest(table);
        System.gc();
        assertThat(timeline.get()).isNull();

        assertThat(table.caches().usedBytes()).isPositive();
    }
}
