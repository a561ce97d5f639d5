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

/** Named counts for one scan or one split. Each also adds to its parent, the node's totals. */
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

    /** An index could not be used, and a slower, sound path takes its place. */
    public void indexFallback(String index, String reason) {
        log.warn(
                "Not using the %s index: %s",
                index, CharMatcher.javaIsoControl().replaceFrom(reason, '?'));
        add(INDEX_FALLBACKS, 1);
        add(INDEX_FALLBACKS + "." + index, 1);
    }

    /** An index was left out because using it would have cost more than it saves. */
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

    /** The sum of all counts whose names start so. */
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
