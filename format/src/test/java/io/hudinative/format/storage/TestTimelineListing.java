/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.local.LocalFileSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A timeline of table version 6 lies among folders that can hold a great many files. */
final class TestTimelineListing {
    private static final List<String> INSTANTS =
            List.of(".hoodie/00000000000001.commit", ".hoodie/20260101000000000.commit");
    private static final List<String> KEYS = Stream.of(
                    numbered(".hoodie/.temp/marker"),
                    INSTANTS,
                    List.of(".hoodie/archived/1", ".hoodie/hoodie.properties"),
                    numbered(".hoodie/metadata/file"))
            .flatMap(List::stream)
            .toList();

    @TempDir
    private Path unused;

    private int keysListed;

    @ParameterizedTest
    @ValueSource(strings = {"s3://bucket/t", "gs://bucket/t", "abfss://container@account.dfs.core.windows.net/t"})
    void storeThatSortsListsLittleMoreThanTheInstants(String table) {
        assertThat(listInstants(table, true)).containsExactlyElementsOf(INSTANTS);
        assertThat(keysListed).isLessThanOrEqualTo(INSTANTS.size() + 2);
    }

    @Test
    void directoryBucketGetsNoStartKeyAndNeedNotSort() {
        assertThat(listInstants("s3://bucket--use1-az4--x-s3/t", false)).containsExactlyInAnyOrderElementsOf(INSTANTS);
    }

    private List<String> listInstants(String table, boolean sorts) {
        TrinoFileSystem store = new LocalFileSystem(unused) {
            @Override
            public FileIterator listFiles(Location folder) {
                return entries(table, sorts ? KEYS : KEYS.reversed());
            }

            /** This imitates Trino's S3 client, which starts after the key without its last character. */
            @Override
            public FileIterator listFilesStartingFrom(Location folder, String start) throws IOException {
                if (!sorts) {
                    throw new IOException("start-after is not supported");
                }
                return entries(
                        table,
                        KEYS.stream()
                                .filter(key -> key.compareTo(".hoodie/" + start.substring(0, start.length() - 1)) > 0)
                                .toList());
            }
        };
        return Lists.transform(
                new FileSystemStorage(store, Location.of(table), "", List.of()).listInstants(".hoodie"),
                StoredFile::path);
    }

    private FileIterator entries(String table, List<String> keys) {
        Iterator<String> rest = keys.iterator();
        return new FileIterator() {
            @Override
            public boolean hasNext() {
                return rest.hasNext();
            }

            @Override
            public FileEntry next() {
                keysListed++;
                return new FileEntry(Location.of(table).appendPath(rest.next()), 1, Instant.EPOCH, Optional.empty());
            }
        };
    }

    private static List<String> numbered(String prefix) {
        return IntStream.range(0, 100).mapToObj(number -> prefix + number).toList();
    }
}
