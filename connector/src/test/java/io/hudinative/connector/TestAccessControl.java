/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.Answers;
import io.hudinative.connector.testing.TestLake;
import io.trino.spi.security.Identity;
import io.trino.testing.MaterializedResult;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Trino's file-based rules, from access-rules.json, on every way to read a table. */
final class TestAccessControl {
    private static final TestLake LAKE = TestLake.shared();

    @BeforeAll
    static void copyTable() {
        LAKE.copy("v9_mor_event_time", "guarded");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "$timeline",
                "$partitions",
                "$files",
                "$properties",
                "$indexes",
                "$replicas",
                "$slices",
                "$history"
            })
    void withoutTheRightToSelectNothingShows(String suffix) {
        assertDenied("denied", "SELECT count(*) FROM \"guarded%s\"".formatted(suffix), "guarded");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "WHERE id IN (4, 5)", "WHERE region = 'west' OR id = 4"})
    void filtersAndMasksHoldOnScansAndLookups(String condition) {
        assertThat(as("filtered", "SELECT DISTINCT region FROM guarded " + condition)
                        .getOnlyColumn())
                .containsExactly("east");
        assertThat(as("masked", "SELECT DISTINCT region FROM guarded " + condition)
                        .getOnlyColumn())
                .containsExactly("hidden");
    }

    @Test
    void aMaskedValuePrunesNothing() {
        assertThat(as("masked", "SELECT id FROM guarded WHERE region = 'east'")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"$partitions", "$files", "$slices"})
    void partitionValuesDoNotLeakThroughSystemTables(String suffix) {
        String sql = "SELECT * FROM \"guarded%s\"".formatted(suffix);
        assertThat(LAKE.query(sql)).isNotEmpty();
        assertDenied("filtered", sql, "row filter");
        assertDenied("masked", sql, "column masks");
        assertDenied("no_region", sql, "guarded");
    }

    @ParameterizedTest
    @ValueSource(strings = {"$timeline", "$properties", "$indexes"})
    void tablesThatShowNoValuesNeedOnlyTheRightToSelect(String suffix) {
        assertThat(as("filtered", "SELECT * FROM \"guarded%s\"".formatted(suffix)))
                .isNotEmpty();
    }

    @Test
    void historyCountsNoRowsForAUserWithARowFilter() {
        assertThat(as("masked", "TABLE \"guarded$history\"")).isNotEmpty();
        assertThat(as("filtered", "SELECT instant, completed_at FROM \"guarded$history\""))
                .isNotEmpty();
        assertDenied("filtered", "SELECT rows_inserted FROM \"guarded$history\"", "row filter");
        assertDenied("filtered", "SELECT instant FROM \"guarded$history\" WHERE bytes_written > 1", "row filter");
    }

    @ParameterizedTest
    @ValueSource(strings = {"incremental", "table_changes"})
    void tableFunctionsCheckRightsAndRefuseWhatTheyCannotFilter(String function) {
        String sql = "SELECT id FROM TABLE(system.%s('lake', 'guarded', '0'))".formatted(function);
        assertThat(LAKE.query(sql)).isNotEmpty();
        assertDenied("denied", sql.replace("'0'", "'unknown'"), "guarded");
        assertDenied("no_region", sql, "guarded");
        assertDenied("filtered", sql, "row filter");
        assertDenied("masked", sql, "column masks");
    }

    @Test
    void validationShowsKeysOnlyToWhoMaySeeEveryValue() {
        String sql = "SELECT record_key FROM TABLE(system.validate('lake', 'guarded'))";
        assertThat(LAKE.query(sql)).isNotEmpty();
        assertDenied("denied", sql, "guarded");
        assertDenied("no_region", sql, "guarded");
        assertDenied("filtered", sql, "row filter");
        assertDenied("masked", sql, "column masks");
    }

    @Test
    void timeTravelIsFilteredAndMasked() {
        String sql = "SELECT DISTINCT region FROM guarded FOR VERSION AS OF '%s'"
                .formatted(Answers.of("v9_mor_event_time")
                        .entries("as_of")
                        .getFirst()
                        .get("instant")
                        .asText());
        assertThat(as("filtered", sql).getOnlyColumn()).containsExactly("east");
        assertThat(as("masked", sql).getOnlyColumn()).containsExactly("hidden");
    }

    private static void assertDenied(String user, String sql, String cause) {
        assertTrinoExceptionThrownBy(() -> as(user, sql))
                .hasErrorCode(PERMISSION_DENIED)
                .hasMessageContaining(cause);
    }

    private static MaterializedResult as(String user, String sql) {
        return LAKE.query(TestLake.session().setIdentity(Identity.ofUser(user)).build(), sql);
    }
}
