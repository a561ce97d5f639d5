/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.layout;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.hudinative.connector.testing.TestLake;
import io.trino.Session;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class TestExternalFiles {
    private static final String TABLE = "v9_cow_external_files";
    private static final List<Integer> ALL = List.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);

    private final TestLake lake = TestLake.shared();

    @Test
    void filesBelowAPartitionAreReadOnceAndReplacedOnesNever() {
        assertThat(Selection.of(TABLE, "region = 'west'")).isEqualTo(Selection.expected("4 5 6 7 8 9", 2));
        assertThat(Selection.of(TABLE, "region = 'north'")).isEqualTo(Selection.expected("10 11", 1));
    }

    @Test
    void pathsNameTheRealFiles() {
        assertThat(lake.query("SELECT DISTINCT \"$path\" FROM " + lake.table(TABLE))
                        .getOnlyColumn())
                .hasSize(4)
                .allSatisfy(path -> assertThat(
                                lake.root().resolve(Location.of((String) path).path()))
                        .isRegularFile());
    }

    @Test
    void filesOfCommitsThatLeftTheTimelineAreFoundWhateverTheSession() throws IOException {
        Path timeline = lake.copy(TABLE, "external_archived").resolve(".hoodie/timeline");
        try (Stream<Path> files = Files.list(timeline)) {
            // The requested, inflight and completed files of the first sync.
            for (Path file : files.filter(path -> path.toString().contains("replacecommit"))
                    .sorted()
                    .limit(3)
                    .toList()) {
                Files.delete(file);
            }
        }
        Session unindexed = TestLake.session()
                .setCatalogSessionProperty("hudi", "files_index_enabled", "false")
                .build();
        assertThat(Selection.of(unindexed, "external_archived", "true").ids()).isEqualTo(ALL);
        assertThat(Selection.of(TestLake.session().build(), "external_archived", "true")
                        .ids())
                .isEqualTo(ALL);
    }

    @Test
    void withoutItsMetadataTableTheTableIsRefused() throws IOException {
        MoreFiles.deleteRecursively(
                lake.copy(TABLE, "external_unlisted").resolve(".hoodie/metadata"),
                RecursiveDeleteOption.ALLOW_INSECURE);
        assertThatThrownBy(() -> lake.query("SELECT id FROM external_unlisted"))
                .hasMessageContaining("only its metadata table can list");
    }
}
