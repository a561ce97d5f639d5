/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.WithheldCommit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads of a table before and after its newest commit. */
final class TestNewestCommit {
    @TempDir
    private Path folder;

    @ParameterizedTest
    @CsvSource({
        "v6_mor_trips, uuid",
        "v9_mor_trips, uuid",
        "v9_cow_trips, uuid",
        "v9_mor_event_time, id",
        "v9_mor_partial_merge, id"
    })
    void changesTurnTheRowsBeforeIntoTheRowsAfter(String table, String key) throws IOException {
        SparkAnswer spark = SparkAnswer.of(table);
        WithheldCommit commit = WithheldCommit.newestOf(TestTables.unpack(table, folder));
        Snapshot before = TestTables.latest(TestTables.access(folder));
        List<List<String>> rows =
                new ArrayList<>(TableReader.of(table).at(before).rows());
        commit.complete();

        List<List<String>> changes = TableReader.of(table)
                .at(TestTables.latest(TestTables.access(folder)))
                .changesSince(before);

        assertThat(changes).isNotEmpty();
        int keyIndex = spark.columns().indexOf(key);
        assertThat(images(changes, "update_preimage").stream().map(row -> row.get(keyIndex)))
                .hasSizeLessThan(rows.size())
                .containsExactlyInAnyOrderElementsOf(images(changes, "update_postimage").stream()
                        .map(row -> row.get(keyIndex))
                        .toList());
        for (List<String> gone : images(changes, "delete|update_preimage")) {
            assertThat(rows.remove(gone)).as("%s was there", gone).isTrue();
        }
        rows.addAll(images(changes, "insert|update_postimage"));
        spark.assertSameAs(rows);
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_mor_trips", "v9_mor_event_time", "v9_mor_many_pages", "v9_mor_partial_merge"})
    void aCachedMergeHidesNoLaterLog(String table) throws IOException {
        WithheldCommit commit = WithheldCommit.newestOf(TestTables.unpack(table, folder));
        TableAccess access = TestTables.access(folder);
        TableReader reader = TableReader.of(table).withMergeCache();
        List<List<String>> before = reader.at(TestTables.latest(access)).rows();
        commit.complete();

        List<List<String>> after = reader.at(TestTables.latest(access)).rows();

        SparkAnswer.of(table).assertSameAs(after);
        assertThat(Set.copyOf(after)).isNotEqualTo(Set.copyOf(before));
    }

    private static List<List<String>> images(List<List<String>> changes, String types) {
        return changes.stream()
                .filter(change -> change.getFirst().matches(types))
                .map(change -> change.subList(1, change.size()))
                .toList();
    }
}
