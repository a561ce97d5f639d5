/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import static io.hudinative.format.HudiErrorCode.HUDI_BAD_DATA;
import static io.hudinative.format.HudiErrorCode.HUDI_INVALID_METADATA;
import static io.hudinative.format.HudiErrorCode.HUDI_REGION_UNAVAILABLE;
import static java.lang.Math.toIntExact;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudinative.format.Counters;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.UnpackedTables;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestStrictSnapshot {
    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {"v6_mor_trips", "v8_mor_no_metadata", "v9_mor_archived", "v9_mor_inflight", "v9_mor_upgraded"})
    void soundTableHasTheSlicesThatReadersSee(String name) {
        TableAccess table = TestTables.access(UnpackedTables.folder(name));
        assertThat(UnpackedTables.slices(strict(table)))
                .isNotEmpty()
                .isEqualTo(UnpackedTables.slices(TestTables.latest(table)));
    }

    @Test
    void laggingMetadataTableIsRefusedAlthoughAReaderSawItWhole() throws IOException {
        Path path = TestTables.unpack("v9_mor_trips", folder.resolve("table"));
        TableAccess table = TestTables.access(path);
        InstantTime newest = TestTables.latest(table).timeline().newest().orElseThrow();
        try (DirectoryStream<Path> files =
                Files.newDirectoryStream(path.resolve(".hoodie/metadata/.hoodie/timeline"), newest + "*")) {
            for (Path file : files) {
                Files.delete(file);
            }
        }
        assertThatThrownBy(() -> strict(table))
                .matches(HUDI_INVALID_METADATA::matches)
                .hasMessageContaining("lacks commit " + newest);
    }

    @Test
    void lostMetadataTableIsRefused() throws IOException {
        Path path = TestTables.unpack("v9_mor_trips", folder.resolve("table"));
        Files.move(path.resolve(".hoodie/metadata"), folder.resolve("lost"));
        assertThatThrownBy(() -> strict(TestTables.access(path)))
                .matches(HUDI_INVALID_METADATA::matches)
                .hasMessageContaining(".hoodie/metadata/.hoodie/hoodie.properties");
    }

    @Test
    void damagedIndexFailsAlthoughAReaderHasListedStorageInstead() throws IOException {
        Path path = TestTables.unpack("v9_mor_trips", folder.resolve("table"));
        try (DirectoryStream<Path> files =
                Files.newDirectoryStream(path.resolve(".hoodie/metadata/files"), "*.hfile")) {
            for (Path file : files) {
                Files.write(file, new byte[toIntExact(Files.size(file))]);
            }
        }
        TableAccess table = TestTables.access(path);
        Snapshot reader = TestTables.latest(table);
        assertThat(UnpackedTables.slices(reader)).isNotEmpty();

        Snapshot writer = strict(table).forScan(new Counters());
        assertThatThrownBy(writer::partitions).matches(HUDI_BAD_DATA::matches).hasMessageContaining(".hfile");
        assertThatThrownBy(() -> writer.slices("chennai")).matches(HUDI_BAD_DATA::matches);
    }

    @Test
    void replicaNeverStandsIn() {
        TableAccess table = TestTables.access(UnpackedTables.folder("v9_mor_trips"));
        Snapshot reader = TestTables.latest(table);
        TrinoException outage = new TrinoException(HUDI_REGION_UNAVAILABLE, "down");
        Supplier<String> lookup = () -> {
            throw outage;
        };

        assertThat(reader.withStandIn(() -> Optional.of(reader)).tryIndex("files", lookup))
                .isEmpty();
        assertThatThrownBy(() ->
                        strict(table).withStandIn(() -> Optional.of(reader)).tryIndex("files", lookup))
                .isSameAs(outage);
    }

    @Test
    void unfinishedUpgradeIsRefused() {
        assertThatThrownBy(() -> strict(TestTables.access(UnpackedTables.folder("v6_mor_upgrade_died"))))
                .matches(HUDI_INVALID_METADATA::matches)
                .hasMessageContaining("unfinished upgrade");
    }

    private static Snapshot strict(TableAccess table) {
        return SnapshotLoader.strict(table).orElseThrow();
    }
}
