/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.config;

import static io.airlift.configuration.testing.ConfigAssertions.assertFullMapping;
import static io.airlift.configuration.testing.ConfigAssertions.assertRecordedDefaults;
import static io.airlift.configuration.testing.ConfigAssertions.recordDefaults;

import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class TestWriteConfig {
    @Test
    void writesAreOffByDefault() {
        assertRecordedDefaults(recordDefaults(WriteConfig.class)
                .setEnabled(false)
                .setLockTimeout(Duration.valueOf("1m"))
                .setBufferSize(DataSize.valueOf("64MB")));
    }

    @Test
    void everyPropertyIsMapped() {
        assertFullMapping(
                Map.of(
                        "hudi.writes.enabled",
                        "true",
                        "hudi.writes.lock-timeout",
                        "5s",
                        "hudi.writes.buffer-size",
                        "8MB"),
                new WriteConfig()
                        .setEnabled(true)
                        .setLockTimeout(Duration.valueOf("5s"))
                        .setBufferSize(DataSize.valueOf("8MB")));
    }
}
