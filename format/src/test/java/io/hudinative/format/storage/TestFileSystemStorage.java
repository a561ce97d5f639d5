/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static io.hudinative.format.HudiErrorCode.HUDI_BAD_DATA;
import static io.hudinative.format.HudiErrorCode.HUDI_INVALID_METADATA;
import static io.hudinative.format.HudiErrorCode.HUDI_MISSING_FILE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trino.filesystem.Location;
import io.trino.filesystem.local.LocalFileSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class TestFileSystemStorage {
    @TempDir
    private Path root;

    private TableStorage storage;

    @BeforeEach
    void createFiles() throws IOException {
        for (String path : List.of(
                "table/.hoodie/1.commit",
                "table/.hoodie/hoodie.properties",
                "table/.hoodie/metadata/.hoodie/2.commit",
                "table/.hoodie/3/4.commit",
                "other/file")) {
            Files.createDirectories(root.resolve(path).getParent());
            Files.writeString(root.resolve(path), "content");
        }
        storage = new FileSystemStorage(new LocalFileSystem(root), Location.of("local:///table"), "", List.of());
    }

    @Test
    void instantsAreThoseDirectlyInTheFolder() {
        assertThat(storage.listInstants(".hoodie")).extracting(StoredFile::path).containsExactly(".hoodie/1.commit");
        assertThat(storage.list(".hoodie")).hasSize(4);
        assertThat(storage.listFolderNames(".hoodie")).containsExactly("3", "metadata");
    }

    @Test
    void absentFileIsEmptyUnlessItWasCommitted() {
        assertThat(storage.stat("absent")).isEmpty();
        assertThat(storage.readCurrent(".hoodie/1.commit/below-a-file")).isEmpty();
        assertThatThrownBy(() -> storage.readFully(new StoredFile("absent", 7, 0), 100))
                .matches(HUDI_MISSING_FILE::matches)
                .hasMessageContaining("absent");
    }

    @Test
    void fileShorterThanCommittedIsDamaged() {
        assertThatThrownBy(() -> storage.readFully(new StoredFile(".hoodie/1.commit", 50, 0), 100))
                .matches(HUDI_BAD_DATA::matches)
                .hasMessageContainingAll("1.commit", "7 bytes of the 50");
    }

    @Test
    void pathOutsideTheTableIsRefused() {
        assertThatThrownBy(() -> storage.readFully(new StoredFile("../other/file", 7, 0), 100))
                .matches(HUDI_INVALID_METADATA::matches);
        assertThatThrownBy(() -> storage.list("../other")).matches(HUDI_INVALID_METADATA::matches);
    }
}
