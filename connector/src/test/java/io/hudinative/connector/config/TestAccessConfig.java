/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.config;

import static io.airlift.configuration.testing.ConfigAssertions.assertFullMapping;
import static io.airlift.configuration.testing.ConfigAssertions.assertRecordedDefaults;
import static io.airlift.configuration.testing.ConfigAssertions.recordDefaults;

import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestAccessConfig {
    @Test
    void defaults() {
        assertRecordedDefaults(recordDefaults(AccessConfig.class)
                .setAssumeAccessControl(false)
                .setAllowRepeatingColumns(false)
                .setAllowValueRanges(false)
                .setAllowReplacingInserts(false));
    }

    @Test
    void explicitValues() {
        assertFullMapping(
                Map.of(
                        "hudi.assume-access-control",
                        "true",
                        "hudi.allow-repeating-columns",
                        "true",
                        "hudi.allow-value-ranges",
                        "true",
                        "hudi.allow-replacing-inserts",
                        "true"),
                new AccessConfig()
                        .setAssumeAccessControl(true)
                        .setAllowRepeatingColumns(true)
                        .setAllowValueRanges(true)
                        .setAllowReplacingInserts(true));
    }
}
