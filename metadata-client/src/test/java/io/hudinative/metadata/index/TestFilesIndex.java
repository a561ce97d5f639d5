/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static java.lang.Math.toIntExact;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.format.Counters;
import io.hudinative.format.log.LiveBlock;
import io.hudinative.format.log.LogBlock;
import io.hudinative.format.log.OpenLogFile;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.UnpackedTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TestFilesIndex {
    static List<String> tables() {
        // Storage cannot list external files, so there is nothing to compare. TestExternalFiles has that table.
        return UnpackedTables.withIndex(FilesIndex.PARTITION).stream()
                .filter(table -> !table.equals("v9_cow_external_files"))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("tables")
    void givesTheSlicesThatStorageDoes(String table) {
        Counters counters = new Counters();
        Snapshot snapshot = UnpackedTables.latest(table).forScan(counters);

        assertThat(files(snapshot)).isNotEmpty().isEqualTo(files(snapshot.listedFromStorage()));
        assertThat(counters.get(Counters.INDEX_FALLBACKS)).isZero();
    }

    /** Slices also take files from the active commits, which would cover for an index that lacks them. */
    @ParameterizedTest
    @MethodSource("tables")
    void holdsEveryLiveFileAndNoneThatIsGone(String table) {
        Snapshot snapshot = UnpackedTables.latest(table);
        FilesIndex index = new FilesIndex(snapshot.index(FilesIndex.PARTITION).orElseThrow());

        List<StoredFile> indexed = index.files(List.copyOf(index.partitions())).values().stream()
                .flatMap(List::stream)
                // A rollback of version 6 registers a placeholder that is named for the table.
                .filter(file -> FileName.parse(file.name()).isPresent())
                .toList();

        assertThat(indexed)
                .containsAll(files(snapshot.listedFromStorage()))
                .allSatisfy(file -> assertThat(UnpackedTables.folder(table).resolve(file.path()))
                        .exists());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void lostOrDamagedIndexFallsBackToStorage(boolean lost, @TempDir Path folder) throws IOException {
        Path table = TestTables.unpack("v9_cow_trips", folder.resolve("table"));
        MetadataTable metadata = TestTables.latest(TestTables.access(table))
                .index(FilesIndex.PARTITION)
                .orElseThrow();
        Path file = table.resolve(
                metadata.shards(FilesIndex.PARTITION).getFirst().firstFile().path());
        if (lost) {
            Files.delete(file);
        } else {
            Files.write(file, new byte[toIntExact(Files.size(file))]);
        }
        Counters counters = new Counters();

        assertThat(files(TestTables.latest(TestTables.access(table)).forScan(counters)))
                .isEqualTo(files(UnpackedTables.latest("v9_cow_trips")));
        assertThat(counters.get(Counters.INDEX_FALLBACKS)).isEqualTo(1);
    }

    @Test
    void indexThatLacksACommitIsNotUsed(@TempDir Path folder) throws IOException {
        Path table = TestTables.unpack("v9_mor_event_time", folder.resolve("table"));
        Snapshot whole = UnpackedTables.latest("v9_mor_event_time");
        Files.delete(table.resolve(MetadataTimeline.load(whole.table(), whole.properties())
                .timeline()
                .find(whole.timeline().newest().orElseThrow())
                .orElseThrow()
                .file()
                .path()));

        Snapshot lagging = TestTables.latest(TestTables.access(table));

        assertThat(lagging.index(FilesIndex.PARTITION)).isEmpty();
        assertThat(files(lagging)).isEqualTo(files(whole));
    }

    /** The files with rows that count, without their times, which the index does not record. */
    private static List<StoredFile> files(Snapshot snapshot) {
        return UnpackedTables.slices(snapshot).stream()
                .flatMap(slice -> liveFiles(snapshot, slice))
                .map(file -> new StoredFile(file.path(), file.length(), 0))
                .toList();
    }

    /** On version 6, storage also shows the logs of failed writes. */
    private static Stream<StoredFile> liveFiles(Snapshot snapshot, FileSlice slice) {
        List<List<LogBlock>> blocks = slice.logs().stream()
                .map(log -> {
                    try (OpenLogFile file = new OpenLogFile(snapshot.table(), slice.partition(), log, 0)) {
                        return file.blocks();
                    }
                })
                .toList();
        Stream<StoredFile> logs = LiveBlock.choose(blocks, slice.committed()::contains).stream()
                .map(live -> slice.logs().get(live.file()).stored(slice.partition()));
        return Stream.concat(slice.base().stream().map(base -> base.stored(slice.partition())), logs);
    }

    @Test
    void aPinnedIndexNoticesThatItWasBuiltAnewUnderTheSameNames(@TempDir Path root) {
        Path folder = TestTables.unpack("v9_cow_secondary_index", root.resolve("rebuilt"));
        Snapshot snapshot = TestTables.latest(TestTables.access(folder));
        MetadataTable.Pinned pinned =
                snapshot.index(FilesIndex.PARTITION).orElseThrow().pin(List.of(FilesIndex.PARTITION));
        assertThat(pinned.isIntact(snapshot.table().storage())).isTrue();
        assertThat(folder.resolve(pinned.firstFiles().getFirst().path())
                        .toFile()
                        .setLastModified(1000))
                .isTrue();
        assertThat(pinned.isIntact(snapshot.table().storage())).isFalse();
    }
}
