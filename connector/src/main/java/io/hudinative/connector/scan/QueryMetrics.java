/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.collect.ImmutableMap;
import io.airlift.units.Duration;
import io.hudinative.format.Counters;
import io.trino.plugin.base.metrics.DurationTiming;
import io.trino.plugin.base.metrics.LongCount;
import io.trino.spi.metrics.Metric;
import io.trino.spi.metrics.Metrics;

/** Turns a scan's counters into the metrics that {@code EXPLAIN ANALYZE VERBOSE} and the query's statistics show. */
final class QueryMetrics {
    private static final String NANOS = "Nanos";

    private QueryMetrics() {}

    /**
     * @param prefix keeps the names of planning and of reading apart. The engine cannot merge two metrics of one name
     *     if different class loaders made them
     */
    static Metrics of(String prefix, Counters counters) {
        ImmutableMap.Builder<String, Metric<?>> metrics = ImmutableMap.builder();
        counters.values().forEach((name, value) -> {
            if (name.contains(NANOS)) {
                metrics.put(
                        prefix + name.replace(NANOS, "Time"),
                        new DurationTiming(new Duration((double) value, NANOSECONDS)));
            } else {
                metrics.put(prefix + name, new LongCount(value));
            }
        });
        return new Metrics(metrics.buildOrThrow());
    }
}
