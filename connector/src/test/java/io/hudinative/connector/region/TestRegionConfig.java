/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.region;

import static io.airlift.configuration.testing.ConfigAssertions.assertFullMapping;
import static io.airlift.configuration.testing.ConfigAssertions.assertRecordedDefaults;
import static io.airlift.configuration.testing.ConfigAssertions.recordDefaults;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import io.airlift.configuration.ConfigurationFactory;
import io.airlift.units.Duration;
import io.hudinative.connector.config.RegionConfig;
import io.hudinative.region.Region;
import io.hudinative.region.RegionPolicy;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TestRegionConfig {
    @Test
    void defaults() {
        assertRecordedDefaults(recordDefaults(RegionConfig.class)
                .setLocations(List.of())
                .setLocal(null)
                .setFailoverEnabled(false)
                .setFailoverConfirmedOnly(false)
                .setFailoverMaxAge(null)
                .setPolicy(RegionPolicy.Kind.LATEST)
                .setMaxStaleness(Duration.ZERO)
                .setPinned(null)
                .setTimeout(new Duration(10, SECONDS))
                .setRetryInterval(new Duration(10, SECONDS))
                .setTimelineZone(null));
    }

    @Test
    void everyProperty() {
        assertFullMapping(
                ImmutableMap.<String, String>builder()
                        .put("hudi.region.locations", "east=hdfs://nn:8020/lake,west=s3://lake")
                        .put("hudi.region.local", "west")
                        .put("hudi.region.failover-enabled", "true")
                        .put("hudi.region.failover-confirmed-only", "true")
                        .put("hudi.region.failover-max-age", "7m")
                        .put("hudi.region.policy", "pinned")
                        .put("hudi.region.max-staleness", "5m")
                        .put("hudi.region.pinned", "east")
                        .put("hudi.region.timeout", "3s")
                        .put("hudi.region.retry-interval", "1m")
                        .put("hudi.timeline-time-zone", "Asia/Tokyo")
                        .buildOrThrow(),
                new RegionConfig()
                        .setLocations(List.of("east=hdfs://nn:8020/lake", "west=s3://lake"))
                        .setLocal("west")
                        .setFailoverEnabled(true)
                        .setFailoverConfirmedOnly(true)
                        .setFailoverMaxAge(new Duration(7, MINUTES))
                        .setPolicy(RegionPolicy.Kind.PINNED)
                        .setMaxStaleness(new Duration(5, MINUTES))
                        .setPinned("east")
                        .setTimeout(new Duration(3, SECONDS))
                        .setRetryInterval(new Duration(1, MINUTES))
                        .setTimelineZone("Asia/Tokyo"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"east=s3://a/lake,west=s3://b", " East = S3://a/lake/ , WEST = s3://b/ ,"})
    void locationsAsPeopleTypeThem(String locations) {
        assertThat(parse(Map.of("hudi.region.locations", locations))
                        .getLocations()
                        .orElseThrow()
                        .regions())
                .containsExactly(new Region("east", "s3://a/lake"), new Region("west", "s3://b/"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            s3://a,s3://b                 | 's3://a' is not of the form name=URI
            east=s3://a,east=s3://b       | region east is named twice
            east=s3://a,west=s3://a/copy  | the locations of regions east and west overlap
            east=bucket                   | 'bucket' is not a URI
            us east=s3://a                | 'us east' is not a region name
            east=s3://a/x;west=s3://b/x   | separate regions with commas
            east=s3://a/x west=s3://b/x   | separate regions with commas
            """)
    void badLocationsAreExplained(String locations, String reason) {
        assertThatThrownBy(() -> parse(Map.of("hudi.region.locations", locations)))
                .hasStackTraceContaining(reason);
    }

    @ParameterizedTest
    @ValueSource(strings = {"west.", "\"west\"", "west # here"})
    void theLocalRegionMustBeAName(String name) {
        assertThatThrownBy(() -> parse(Map.of("hudi.region.local", name)))
                .hasStackTraceContaining("is not a region name");
    }

    @Test
    void aPolicyNeedsItsSettings() {
        assertThatThrownBy(() -> parse(Map.of("hudi.region.policy", "pinned")))
                .hasMessageContaining("needs hudi.region.pinned");
        assertThatThrownBy(() -> parse(Map.of("hudi.region.policy", "bounded-staleness")))
                .hasMessageContaining("needs hudi.region.local and hudi.region.max-staleness");
    }

    private static RegionConfig parse(Map<String, String> properties) {
        return new ConfigurationFactory(properties).build(RegionConfig.class);
    }
}
