/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import io.hudinative.format.cache.CacheType;
import io.hudinative.format.storage.TableAccess;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Remembers which of a table's indexes could not be read, and why. The metadata table can catch up or be repaired
 * without any commit to the table, so the faults are forgotten after a while and it is read again.
 */
final class IndexFaults {
    private static final Duration RETRY_AFTER = Duration.ofSeconds(30);
    private static final CacheType<String, Faults> BY_SCOPE = new CacheType<>("indexFaults", (_, _) -> 5000);

    private record Faults(long sinceNanos, Map<String, String> reasons) {}

    private IndexFaults() {}

    static void record(TableAccess table, String index, String reason) {
        Faults none = new Faults(System.nanoTime(), new ConcurrentHashMap<>());
        table.cache(BY_SCOPE)
                .get(table.storage().cacheScope(), () -> none)
                .reasons()
                .put(index, reason);
    }

    static Optional<String> of(TableAccess table, String index) {
        return find(table).map(faults -> faults.reasons().get(index));
    }

    static boolean retryIsDue(TableAccess table) {
        return find(table)
                .filter(faults -> System.nanoTime() - faults.sinceNanos() > RETRY_AFTER.toNanos())
                .isPresent();
    }

    static void forget(TableAccess table) {
        table.cache(BY_SCOPE).invalidate(table.storage().cacheScope());
    }

    private static Optional<Faults> find(TableAccess table) {
        return table.cache(BY_SCOPE).getIfPresent(table.storage().cacheScope());
    }
}
