/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;

import io.hudinative.connector.testing.TableEdits;
import io.hudinative.connector.testing.TestLake;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables with one property changed. TestEveryTable has the refusals of ORC and HFile tables. */
final class TestUnsupportedTables {
    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @CsvSource({
        "refused_future, hoodie.table.version, 10, table version 10",
        "refused_ancient, hoodie.table.version, 2, table version 2",
        "refused_lance, hoodie.table.base.file.format, LANCE, LANCE base files",
        "refused_format, hoodie.table.format, iceberg, table format iceberg",
        "refused_mode, hoodie.record.merge.mode, RANDOM, merge mode RANDOM",
        "refused_partial, hoodie.table.partial.update.mode, RANDOM, partial update mode RANDOM",
    })
    void refusalNamesTheCause(String table, String key, String value, String cause) throws IOException {
        TableEdits.setProperty(lake.copy("v9_mor_order_by_string", table), key, value);
        assertRefused(table, cause);
    }

    @Test
    void customRecordMergerIsNamed() throws IOException {
        String strategy = "12345678-0000-0000-0000-000000000000";
        Path table = lake.copy("v9_mor_order_by_string", "refused_merger");
        TableEdits.setProperty(table, "hoodie.record.merge.mode", "CUSTOM");
        TableEdits.setProperty(table, "hoodie.record.merge.strategy.id", strategy);
        assertRefused("refused_merger", "record merger " + strategy);
    }

    private void assertRefused(String table, String cause) {
        assertTrinoExceptionThrownBy(() -> lake.query("SELECT * FROM " + table))
                .hasErrorCode(NOT_SUPPORTED)
                .hasMessageContainingAll(table, cause);
    }
}
