/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static org.assertj.core.api.Assertions.assertThat;

import io.trino.plugin.base.security.FileBasedSystemAccessControl;
import io.trino.spi.QueryId;
import io.trino.spi.connector.CatalogSchemaRoutineName;
import io.trino.spi.connector.CatalogSchemaTableName;
import io.trino.spi.security.Identity;
import io.trino.spi.security.SystemAccessControl;
import io.trino.spi.security.SystemSecurityContext;
import io.trino.spi.security.ViewExpression;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Trino loads the example rules file, and its rules do what docs/access-control.md says. */
final class TestExampleAccessRules {
    private static final Path FILE = Path.of(System.getProperty("project.root"), "etc/examples/access-rules.json");

    private final SystemAccessControl rules =
            new FileBasedSystemAccessControl.Factory().create(Map.of("security.config-file", FILE.toString()), null);

    @Test
    void onlyTheAnalystHasARowFilter() {
        CatalogSchemaTableName trips = new CatalogSchemaTableName("hudi", "rides", "trips_rt");
        assertThat(rules.getRowFilters(as("analyst"), trips))
                .extracting(ViewExpression::getExpression)
                .containsExactly("city = 'chennai'");
        assertThat(rules.getRowFilters(as("pipeline"), trips)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"table_changes, true", "incremental, true", "validate, true", "read_table, false"})
    void onlyFunctionsThatReadByNameAreAllowed(String function, boolean allowed) {
        assertThat(rules.canExecuteFunction(as("pipeline"), new CatalogSchemaRoutineName("hudi", "system", function)))
                .isEqualTo(allowed);
    }

    private static SystemSecurityContext as(String user) {
        return new SystemSecurityContext(Identity.ofUser(user), new QueryId("example"), Instant.EPOCH);
    }
}
