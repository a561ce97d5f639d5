/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import io.airlift.log.Logger;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/**
 * Holds the named metrics of one scan or one split. Each addition also goes to the parent, which keeps the totals of
 * the node.
 */
public final class Counters {
    public static final String INDEX_FALLBACKS = "indexFallbacks";

    public static final String INDEX_NANOS = "indexNanos.";

    private static final Logger log = Logger.get(Counters.class);

    private final Map<String, LongAdder> counts = new ConcurrentHashMap<>();
    private final Optional<Counters> parent;

    public Counters() {
        this.parent = Optional.empty();
    }

    public Counters(Counters parent) {
        this.parent = Optional.of(parent);
    }

    public void add(String name, long amount) {
        counts.computeIfAbsent(name, _ -> new LongAdder()).add(amount);
        parent.ifPresent(totals -> totals.add(name, amount));
    }

    /** Logs and counts that an index could not be used, so that the query takes a slower path to the same rows. */
    public void indexFallback(String index, String reason) {
        log.warn(
                "Not using the %s index: %s",
                index, CharMatcher.javaIsoControl().replaceFrom(reason, '?'));
        add(INDEX_FALLBACKS, 1);
        add(INDEX_FALLBACKS + "." + index, 1);
    }

    /** Counts that an index was left out because using it would have cost more than it saves. */
    public void indexSkipped(String index) {
        add("indexSkipped." + index, 1);
    }

    public <T> T timeIndex(String index, Supplier<T> work) {
        long start = System.nanoTime();
        try {
            return work.get();
        } finally {
            add(INDEX_NANOS + index, System.nanoTime() - start);
        }
    }

    public long get(String name) {
        LongAdder count = counts.get(name);
        return count == null ? 0 : count.sum();
    }

    /** Returns the sum of all counts whose names start with the prefix. */
    public long total(String prefix) {
        return counts.keySet().stream()
                .filter(name -> name.startsWith(prefix))
                .mapToLong(this::get)
                .sum();
    }

    public Map<String, Long> values() {
        return ImmutableSortedMap.copyOf(Maps.transformValues(counts, LongAdder::sum));
    }
}
