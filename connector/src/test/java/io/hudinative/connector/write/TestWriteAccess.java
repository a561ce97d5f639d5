/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static com.google.common.base.Throwables.getStackTraceAsString;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.Warehouse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Access rules hold for every statement that changes a table. The rules are those of access-rules.json. */
final class TestWriteAccess {
    private static final Warehouse SHOP = Warehouse.of("guarded_writes", Map.of());

    @BeforeAll
    static void createTables() {
        SHOP.run(
                "CREATE TABLE guarded %s AS SELECT 1 AS id, VARCHAR 'west' AS region"
                        .formatted(Warehouse.properties("primary_key = ARRAY['id'], partitioned_by = ARRAY['region']")),
                "CREATE TABLE open %s AS SELECT 1 AS id".formatted(Warehouse.properties("")),
                "CREATE MATERIALIZED VIEW counted AS SELECT count(*) AS n FROM guarded");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO open VALUES 2",
                "UPDATE open SET id = 2",
                "DELETE FROM open",
                "TRUNCATE TABLE open",
                "DROP TABLE open",
                "MERGE INTO open t USING (VALUES 1) s (id) ON t.id = s.id WHEN MATCHED THEN DELETE",
                "CREATE OR REPLACE TABLE open AS SELECT 2 AS id",
                "CREATE TABLE other (id int)",
                "ALTER TABLE open RENAME TO other",
                "ALTER TABLE open ADD COLUMN n int",
                "ALTER TABLE open RENAME COLUMN id TO n",
                "COMMENT ON TABLE open IS 'x'",
                "ALTER TABLE open SET PROPERTIES extra_properties = MAP()",
                "ALTER TABLE open EXECUTE compact",
                "ALTER TABLE open EXECUTE purge_history",
                "ALTER TABLE open EXECUTE enable_writes",
                "ALTER TABLE open EXECUTE rollback_to_instant('1')",
                "ALTER TABLE open EXECUTE replicate",
                "CREATE VIEW other AS SELECT 1 AS n",
                "CREATE MATERIALIZED VIEW other AS SELECT 1 AS n",
                "REFRESH MATERIALIZED VIEW counted",
                "DROP MATERIALIZED VIEW counted"
            })
    void userWhoMayOnlyReadChangesNothing(String statement) {
        List<String> files = SHOP.files("");
        SHOP.as("filtered").refuses(statement, PERMISSION_DENIED, "Access Denied");
        assertThat(SHOP.files("")).isEqualTo(files);
    }

    @Test
    void healthShowsOnlyWhatTheUserMaySee() {
        String sql = "SELECT table_name, file_groups FROM system.table_health WHERE table_name <> 'counted'";
        assertThat(SHOP.rows(sql)).containsExactly("guarded 1", "open 1");
        assertThat(SHOP.as("denied").rows(sql)).containsExactly("open 1");
        assertThat(SHOP.as("filtered").rows(sql)).containsExactly("guarded null", "open 1");
    }

    @Test
    void checkpointOfAHiddenTableIsNotRead() {
        SHOP.as("denied")
                .refuses(
                        "SELECT * FROM TABLE(system.incremental(schema_name => 'shop', table_name => 'open', consumer => 'shop.guarded'))",
                        PERMISSION_DENIED,
                        "guarded");
    }

    @Test
    void insertReplacesNoRowUnderAccessControl() {
        Warehouse shop = Warehouse.of("guarded_inserts", Map.of("hudi.assume-access-control", "true"));
        shop.orders("orders", "MERGE_ON_READ");
        shop.run("INSERT INTO orders VALUES (1, 1, 'hidden', 'lima')");
        shop.refuses("INSERT INTO orders VALUES (1, 2, 'mine', 'oslo')", CONSTRAINT_VIOLATION, "use MERGE");
        shop.with("insert_mode", "OVERWRITE")
                .refuses(
                        "INSERT INTO orders VALUES (2, 2, 'mine', 'lima')",
                        PERMISSION_DENIED,
                        "hudi.allow-replacing-inserts");
        shop.holds("orders", "1 1 hidden lima");
    }

    /** Trino lets a user update a table who may not read all of its key. */
    @Test
    void updateDoesNotQuoteAStoredKey() {
        Warehouse shop = Warehouse.of("guarded_keys", Map.of("hudi.assume-access-control", "true"));
        shop.run(
                "CREATE TABLE visits %s AS SELECT * FROM (VALUES ('it''s secret', 1), ('it''s secret', 2)) t (email, day)"
                        .formatted(Warehouse.properties("primary_key = ARRAY['email', 'day']")));
        for (String update : List.of("SET day = 3", "SET day = 2 WHERE day = 1")) {
            assertTrinoExceptionThrownBy(() -> shop.run("UPDATE visits " + update))
                    .hasErrorCode(CONSTRAINT_VIOLATION)
                    .hasMessageContaining("record key")
                    .satisfies(e -> assertThat(getStackTraceAsString(e)).doesNotContain("secret"));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE people DROP COLUMN tax_id",
                "CREATE OR REPLACE TABLE people AS TABLE people",
                "CREATE OR REPLACE TABLE people AS SELECT id, 5 tax_id FROM people"
            })
    void formerNameStaysWithheldOnceItsColumnIsGone(String change) {
        Warehouse shop = Warehouse.of("guarded_past_" + change.length(), Map.of("hudi.assume-access-control", "true"));
        shop.run("CREATE TABLE people %s AS SELECT 1 id, 'secret' ssn, 'plain' spare"
                .formatted(Warehouse.properties("")));
        String first = shop.lastCommit("people");
        shop.run("ALTER TABLE people RENAME COLUMN ssn TO tax_id", "ALTER TABLE people DROP COLUMN spare", change);
        assertThat(shop.rows("SELECT * FROM people FOR VERSION AS OF '%s'".formatted(first)))
                .containsExactly("1 plain");
    }
}
