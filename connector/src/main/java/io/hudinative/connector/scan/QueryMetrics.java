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

/** Counters as EXPLAIN ANALYZE VERBOSE and the query's statistics show them. */
final class QueryMetrics {
    private static final String NANOS = "Nanos";

    private QueryMetrics() {}

    /** @param prefix keeps planning and reading apart: the engine cannot merge their metrics, which different class loaders made */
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
