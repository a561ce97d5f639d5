/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.config;

import static io.airlift.configuration.testing.ConfigAssertions.assertFullMapping;
import static io.airlift.configuration.testing.ConfigAssertions.assertRecordedDefaults;
import static io.airlift.configuration.testing.ConfigAssertions.recordDefaults;
import static io.airlift.units.DataSize.Unit.MEGABYTE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import io.airlift.configuration.ConfigurationFactory;
import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.hudinative.reader.payload.PayloadClasses;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TestHudiConfig {
    @Test
    void defaults() {
        assertRecordedDefaults(recordDefaults(HudiConfig.class)
                .setCacheSize(DataSize.ofBytes((long) (Runtime.getRuntime().maxMemory() * 0.15)))
                .setMergeMemory(DataSize.of(128, MEGABYTE))
                .setStorageParallelism(16)
                .setStorageTimeout(new Duration(60, SECONDS))
                .setMaxPlanningThreads(Math.max(16, 2 * Runtime.getRuntime().availableProcessors()))
                .setMaxStorageThreads(Math.max(64, 8 * Runtime.getRuntime().availableProcessors()))
                .setMaxMergeThreads(2 * Runtime.getRuntime().availableProcessors())
                .setMaxSplitSize(DataSize.of(120, MEGABYTE))
                .setMaxAggregationReadSize(DataSize.of(2048, MEGABYTE))
                .setZonedTimestamps(true)
                .setSizeBasedSplitWeightsEnabled(true)
                .setStandardSplitWeightSize(DataSize.of(128, MEGABYTE))
                .setMinimumAssignedSplitWeight(0.05)
                .setPayloadJarDirectory(null)
                .setConfigFile(null)
                .setConfigRefreshPeriod(new Duration(5, SECONDS))
                .setBootstrapLocations(List.of()));
    }

    @Test
    void explicitValues() {
        assertFullMapping(
                ImmutableMap.<String, String>builder()
                        .put("hudi.cache.max-size", "1MB")
                        .put("hudi.merge.max-memory", "2MB")
                        .put("hudi.storage-parallelism", "3")
                        .put("hudi.storage-timeout", "7s")
                        .put("hudi.max-split-size", "4MB")
                        .put("hudi.max-aggregation-read-size", "5MB")
                        .put("hudi.zoned-timestamps", "false")
                        .put("hudi.size-based-split-weights-enabled", "false")
                        .put("hudi.standard-split-weight-size", "5MB")
                        .put("hudi.minimum-assigned-split-weight", "0.5")
                        .put("hudi.max-planning-threads", "1")
                        .put("hudi.max-storage-threads", "1")
                        .put("hudi.max-merge-threads", "1")
                        .put(PayloadClasses.PROPERTY, "payloads")
                        .put("hudi.bootstrap.allowed-locations", "local:///a/, local:///b")
                        .put("hudi.config-file", "hudi.json")
                        .put("hudi.config-refresh-period", "6s")
                        .buildOrThrow(),
                new HudiConfig()
                        .setCacheSize(DataSize.of(1, MEGABYTE))
                        .setMergeMemory(DataSize.of(2, MEGABYTE))
                        .setStorageParallelism(3)
                        .setStorageTimeout(new Duration(7, SECONDS))
                        .setMaxSplitSize(DataSize.of(4, MEGABYTE))
                        .setMaxAggregationReadSize(DataSize.of(5, MEGABYTE))
                        .setZonedTimestamps(false)
                        .setSizeBasedSplitWeightsEnabled(false)
                        .setStandardSplitWeightSize(DataSize.of(5, MEGABYTE))
                        .setMinimumAssignedSplitWeight(0.5)
                        .setMaxPlanningThreads(1)
                        .setMaxStorageThreads(1)
                        .setMaxMergeThreads(1)
                        .setPayloadJarDirectory("payloads")
                        .setConfigFile("hudi.json")
                        .setConfigRefreshPeriod(new Duration(6, SECONDS))
                        .setBootstrapLocations(List.of("local:///a", "local:///b")));
    }

    @ParameterizedTest
    @CsvSource({
        "hudi.merge.max-memory, 0B",
        "hudi.storage-parallelism, 0",
        "hudi.max-split-size, 1B",
        "hudi.standard-split-weight-size, 0B",
        "hudi.minimum-assigned-split-weight, 0",
        "hudi.minimum-assigned-split-weight, 1.5"
    })
    void valueOutOfRangeIsRefusedByName(String property, String value) {
        assertThatThrownBy(() -> new ConfigurationFactory(Map.of(property, value)).build(HudiConfig.class))
                .hasMessageContaining(property);
    }
}
