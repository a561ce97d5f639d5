/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static io.trino.testing.assertions.Assert.assertEventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

final class TestObservability {
    private final TestLake lake = TestLake.shared();

    @Test
    void jmxCountsWhatQueriesDo() throws JMException {
        lake.addCatalog("observed", Map.of());
        lake.query(
                "SELECT name FROM observed.lake.%s WHERE region = 'east'".formatted(lake.table("v9_mor_event_time")));
        lake.query("SELECT fare FROM observed.lake.%s WHERE seats >= 10".formatted(lake.table("v9_cow_trips")));
        ObjectName stats = new ObjectName("trino.plugin.hudinative.connector.table:type=HudiStats,name=observed");
        for (String attribute : List.of(
                "CacheHits",
                "CacheMisses",
                "CacheBytes",
                "PartitionsDropped",
                "SlicesConsidered",
                "SlicesDropped",
                "LogBytesMerged",
                "BytesRead",
                "SnapshotTime.AllTime.Count",
                "PlanningTime.AllTime.Count")) {
            // Airlift's distributions show a new value only after up to 100 ms.
            assertEventually(() -> assertThat(
                            ((Number) ManagementFactory.getPlatformMBeanServer().getAttribute(stats, attribute))
                                    .longValue())
                    .as(attribute)
                    .isPositive());
        }
    }

    @Test
    void storageRequestsFallInsideTheConnectorsSpans() {
        lake.copy("v9_mor_event_time", "traced");
        QueryTrace.of(lake.runner(), TestLake.session().build(), "TABLE traced");
        Map<String, SpanData> spans = Maps.uniqueIndex(lake.runner().getSpans(), SpanData::getSpanId);
        assertThat(spans.values().stream()
                        .filter(span -> span.getName().matches("FileSystem.listFiles|Input.readFully"))
                        .map(span -> spans.get(span.getParentSpanId()).getName())
                        .distinct())
                .containsExactlyInAnyOrder("Hudi.snapshot", "Hudi.plan", "Hudi.read");
        assertThat(spans.values())
                .filteredOn(span -> span.getName().equals("Hudi.plan"))
                .singleElement()
                .satisfies(
                        span -> assertThat(span.getAttributes().get(AttributeKey.longKey("trino.hudi.slicesSelected")))
                                .isPositive());
    }
}
