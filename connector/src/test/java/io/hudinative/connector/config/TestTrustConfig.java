/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.config;

import static io.airlift.configuration.testing.ConfigAssertions.assertFullMapping;
import static io.airlift.configuration.testing.ConfigAssertions.assertRecordedDefaults;
import static io.airlift.configuration.testing.ConfigAssertions.recordDefaults;

import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestTrustConfig {
    @Test
    void nothingIsTrustedByDefault() {
        assertRecordedDefaults(recordDefaults(TrustConfig.class)
                .setRecordIndexMisses(false)
                .setKeyColumns(false)
                .setUniqueKeys(false)
                .setTimeFolders(false));
    }

    @Test
    void explicitProperties() {
        assertFullMapping(
                Map.of(
                        "hudi.record-index.trust-misses", "true",
                        "hudi.trust-key-columns", "true",
                        "hudi.trust-unique-keys", "true",
                        "hudi.trust-time-folders", "true"),
                new TrustConfig()
                        .setRecordIndexMisses(true)
                        .setKeyColumns(true)
                        .setUniqueKeys(true)
                        .setTimeFolders(true));
    }
}
