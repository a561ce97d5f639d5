/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;

import io.hudinative.connector.testing.TestLake;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestWritesRefused {
    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO %s (id) VALUES 1",
                "UPDATE %s SET qty = 1",
                "DELETE FROM %s",
                "DELETE FROM %s WHERE region = 'east'",
                "MERGE INTO %s t USING (VALUES 1) s (id) ON t.id = s.id WHEN MATCHED THEN DELETE",
                "TRUNCATE TABLE %s",
                "DROP TABLE %s",
                "ALTER TABLE %s RENAME TO renamed",
                "ALTER TABLE %s ADD COLUMN added int",
                "COMMENT ON TABLE %s IS 'text'",
                "CREATE TABLE created (id int)",
                "CREATE TABLE created AS SELECT id FROM %s",
                "CREATE VIEW created AS SELECT id FROM %s",
                "CREATE SCHEMA created",
                "CREATE MATERIALIZED VIEW created AS SELECT id FROM %s",
                "ALTER TABLE %s EXECUTE enable_writes",
                "ALTER TABLE %s EXECUTE clean"
            })
    void writeIsNotSupported(String statement) {
        assertTrinoExceptionThrownBy(() -> lake.query(statement.formatted(lake.table("v9_mor_event_time"))))
                .hasErrorCode(NOT_SUPPORTED)
                .hasMessageContaining("hudi.writes.enabled");
    }
}
