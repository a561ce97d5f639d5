/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static io.hudinative.format.HudiErrorCode.HUDI_MISSING_FILE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.metadata.testing.WithheldCommit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TestRecordIndex {
    /** Where a key is or was repeated, the index is wrong, which TestFacts covers. */
    static List<String> copyOnWriteTables() {
        return UnpackedTables.withIndex(RecordIndex.PARTITION).stream()
                .filter(name -> name.contains("_cow_") && !name.matches(".*(repeated|lost).*"))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("copyOnWriteTables")
    void namesTheGroupOfEveryKeyAndOfNoOther(String table) {
        Snapshot snapshot = UnpackedTables.latest(table);
        Map<String, RecordIndex.FileGroup> stored = groupsOfBaseKeys(snapshot);
        List<String> keys = stored.keySet().stream()
                .flatMap(key -> Stream.of(key, key + "?"))
                .toList();

        assertThat(index(snapshot).partitioned()).isFalse();
        assertThat(index(snapshot).lookup(keys)).isNotEmpty().isEqualTo(stored);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "v6_mor_trips",
                "v8_mor_trips",
                "v9_mor_trips",
                "v9_mor_types",
                "v9_mor_compaction",
                "v9_mor_auto_keys"
            })
    void hitOnMergeOnReadNamesTheKeysGroup(String table) {
        Snapshot snapshot = UnpackedTables.latest(table);
        Map<String, RecordIndex.FileGroup> stored = groupsOfBaseKeys(snapshot);

        Map<String, RecordIndex.FileGroup> hits = index(snapshot).lookup(stored.keySet());

        assertThat(hits).hasSizeGreaterThan(stored.size() / 2);
        assertThat(hits)
                .allSatisfy((key, group) -> assertThat(BaseFileKeys.of(
                                snapshot,
                                snapshot.slices(group.partition())
                                        .find(group.fileId())
                                        .orElseThrow()))
                        .contains(key));
    }

    @Test
    void deleteInALogRemovesTheKey() {
        assertThat(index(UnpackedTables.latest("v9_mor_many_pages"))
                        .lookup(List.of("k00000", "k00001", "k00030", "k00031")))
                .containsOnlyKeys("k00000", "k00031");
    }

    @Test
    void deleteThatTheTableHasNotCommittedIsIgnored(@TempDir Path folder) throws IOException {
        Path table = TestTables.unpack("v9_mor_many_pages", folder.resolve("table"));
        WithheldCommit.newestOf(table);

        assertThat(index(TestTables.latest(TestTables.access(table))).lookup(List.of("k00001")))
                .containsOnlyKeys("k00001");
    }

    @Test
    void partitionedIndexAnswersForEachPartition() {
        Snapshot snapshot = UnpackedTables.latest("v9_mor_partitioned_record_index");
        RecordIndex index = index(snapshot);

        assertThat(index.partitioned()).isTrue();
        assertThat(index.lookup("nowhere", List.of("1"))).isEmpty();
        assertThat(snapshot.partitions())
                .hasSizeGreaterThan(1)
                .allSatisfy(partition -> assertThat(index.lookup(
                                        partition, groupsOfBaseKeys(snapshot).keySet())
                                .orElseThrow())
                        .isNotEmpty()
                        .allSatisfy((key, group) -> {
                            assertThat(group.partition()).isEqualTo(partition);
                            assertThat(BaseFileKeys.of(
                                            snapshot,
                                            snapshot.slices(partition)
                                                    .find(group.fileId())
                                                    .orElseThrow()))
                                    .contains(key);
                        }));
    }

    /** Keys are routed by the number of shards, so with one fewer they would all seem absent. */
    @ParameterizedTest
    @ValueSource(strings = {"0000", "0002"})
    void lostShardIsNoticed(String shard, @TempDir Path folder) throws IOException {
        Path table = TestTables.unpack("v9_cow_trips", folder.resolve("table"));
        try (Stream<Path> files =
                Files.list(table.resolve(MetadataTimeline.FOLDER).resolve(RecordIndex.PARTITION))) {
            for (Path file : files.filter(path -> path.getFileName().toString().contains("record-index-" + shard))
                    .toList()) {
                Files.delete(file);
            }
        }
        Snapshot snapshot = TestTables.latest(TestTables.access(table));

        assertThatThrownBy(
                        () -> index(snapshot).lookup(groupsOfBaseKeys(snapshot).keySet()))
                .matches(HUDI_MISSING_FILE::matches)
                .hasMessageContaining("record-index-" + shard);
    }

    private static RecordIndex index(Snapshot snapshot) {
        return new RecordIndex(snapshot.currentIndex(RecordIndex.PARTITION).orElseThrow());
    }

    private static Map<String, RecordIndex.FileGroup> groupsOfBaseKeys(Snapshot snapshot) {
        Map<String, RecordIndex.FileGroup> groups = new HashMap<>();
        for (FileSlice slice : UnpackedTables.slices(snapshot)) {
            BaseFileKeys.of(snapshot, slice)
                    .forEach(key -> groups.put(key, new RecordIndex.FileGroup(slice.partition(), slice.fileId())));
        }
        return groups;
    }
}
