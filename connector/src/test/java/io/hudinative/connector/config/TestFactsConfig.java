/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.config;

import static io.airlift.configuration.testing.ConfigAssertions.assertFullMapping;
import static io.airlift.configuration.testing.ConfigAssertions.assertRecordedDefaults;
import static io.airlift.configuration.testing.ConfigAssertions.recordDefaults;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.airlift.configuration.ConfigurationFactory;
import io.airlift.units.DataSize;
import io.trino.filesystem.Location;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TestFactsConfig {
    @Test
    void defaults() {
        assertRecordedDefaults(recordDefaults(FactsConfig.class)
                .setMaxCheckSize(DataSize.valueOf("1TB"))
                .setLocation(null)
                .setMaxSize(DataSize.valueOf("10GB")));
    }

    @Test
    void explicitValues() {
        assertFullMapping(
                Map.of(
                        "hudi.facts.max-check-size",
                        "1MB",
                        "hudi.facts.location",
                        "s3://bucket/facts",
                        "hudi.facts.max-size",
                        "2MB"),
                new FactsConfig()
                        .setMaxCheckSize(DataSize.valueOf("1MB"))
                        .setLocation("s3://bucket/facts")
                        .setMaxSize(DataSize.valueOf("2MB")));
    }

    @ParameterizedTest
    @CsvSource({
        "' S3://bucket/facts/ ', s3://bucket/facts",
        "/mnt/ssd/, file:///mnt/ssd",
        "file:/mnt/ssd, file:///mnt/ssd"
    })
    void locationIsReadAsPeopleTypeIt(String typed, String meant) {
        assertThat(new FactsConfig().setLocation(typed).getLocation()).contains(Location.of(meant));
    }

    @Test
    void relativePathIsRefused() {
        assertThatThrownBy(
                        () -> new ConfigurationFactory(Map.of("hudi.facts.location", "facts")).build(FactsConfig.class))
                .hasStackTraceContaining("'facts' is not a URI");
    }
}
