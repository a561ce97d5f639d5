/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.config;

import static io.airlift.configuration.testing.ConfigAssertions.assertFullMapping;
import static io.airlift.configuration.testing.ConfigAssertions.assertRecordedDefaults;
import static io.airlift.configuration.testing.ConfigAssertions.recordDefaults;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.airlift.configuration.ConfigurationFactory;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TestCatalogConfig {
    @Test
    void defaults() {
        assertRecordedDefaults(recordDefaults(CatalogConfig.class)
                .setType(CatalogConfig.Kind.METASTORE)
                .setWarehouse(null)
                .setHiveCatalogName(null)
                .setReadTableLocations(List.of())
                .setRegisterTableProcedureEnabled(false));
    }

    @Test
    void explicitValues() {
        assertFullMapping(
                Map.of(
                        "hudi.catalog.type",
                        "directory",
                        "hudi.catalog.warehouse",
                        " local:///lake/ ",
                        "hudi.hive-catalog-name",
                        " Hive ",
                        "hudi.read-table.allowed-locations",
                        "s3://a/x/, s3://b",
                        "hudi.register-table-procedure.enabled",
                        "true"),
                new CatalogConfig()
                        .setType(CatalogConfig.Kind.DIRECTORY)
                        .setWarehouse("local:///lake")
                        .setHiveCatalogName("hive")
                        .setReadTableLocations(List.of("s3://a/x", "s3://b"))
                        .setRegisterTableProcedureEnabled(true));
    }

    @ParameterizedTest
    @CsvSource({
        "hudi.catalog.type, directory, must be set if",
        "hudi.catalog.warehouse, local:///lake, must be set if",
        "hudi.catalog.warehouse, lake, is not a URI"
    })
    void halfAConfigurationIsRefused(String property, String value, String message) {
        assertThatThrownBy(() -> new ConfigurationFactory(Map.of(property, value)).build(CatalogConfig.class))
                .hasStackTraceContaining(message);
    }
}
