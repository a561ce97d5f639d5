/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.reliability;

import static io.hudinative.format.HudiErrorCode.HUDI_INVALID_METADATA;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;

import io.hudinative.connector.testing.TableEdits;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.testing.UnpackedTables;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table's own files cannot make the connector read outside the table. */
final class TestHostileMetadata {
    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @CsvSource({
        "timeline, hoodie.timeline.path, ../../v9_mor_trips/.hoodie/timeline",
        "indexes, hoodie.table.index.defs.path, .hoodie/../../v9_mor_trips/index.json",
        "root, hoodie.table.index.defs.path, /warehouse/lake/other.json"
    })
    void propertyCannotLeadOutside(String name, String key, String path) throws IOException {
        lake.table("v9_mor_trips");
        TableEdits.setProperty(lake.copy("v9_mor_event_time", "outside_" + name), key, path);
        assertRefused("outside_" + name);
    }

    @ParameterizedTest
    @CsvSource({"relative, ../v9_mor_trips", "absolute, /warehouse/lake/v9_mor_trips"})
    void commitCannotLeadOutside(String name, String partition) throws IOException {
        lake.table("v9_mor_trips");
        String file = UnpackedTables.slices(UnpackedTables.latest("v9_mor_trips"))
                .getFirst()
                .firstFile()
                .name();
        Files.writeString(
                lake.copy("v6_cow_evolve", "outside_" + name).resolve(".hoodie/20990101000000000.commit"),
                "{\"partitionToWriteStats\": {\"%s\": [{\"path\": \"%s\", \"fileSizeInBytes\": 1000}]}}"
                        .formatted(partition, file));
        assertRefused("outside_" + name);
    }

    private void assertRefused(String table) {
        assertTrinoExceptionThrownBy(() -> lake.query("SELECT * FROM " + table))
                .hasErrorCode(HUDI_INVALID_METADATA)
                .hasMessageContaining("outside the table");
    }
}
