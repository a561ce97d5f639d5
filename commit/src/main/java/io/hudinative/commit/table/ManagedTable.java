/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.table;

import static io.hudinative.format.HudiErrorCode.HUDI_UNSAFE_WRITE;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

import com.google.common.collect.Comparators;
import io.hudinative.commit.lock.HeldLock;
import io.hudinative.commit.lock.LockProvider;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.storage.WritableStorage;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;

/**
 * A table that the coordinator may change, in its primary region.
 *
 * @param zone the configured zone of timelines that are not in UTC
 * @param timer renews locks and heartbeats
 */
public record ManagedTable(
        TableAccess access,
        WritableStorage files,
        LockProvider provider,
        Duration lockTimeout,
        Optional<ZoneId> zone,
        ScheduledExecutorService timer) {
    /** Waits for the table's lock. */
    public LockedTable lock() {
        return lock(Duration.ZERO);
    }

    /** Waits for the table's lock, for at least the given time. */
    public LockedTable lock(Duration patience) {
        return new LockedTable(this, HeldLock.acquire(provider, Comparators.max(lockTimeout, patience), timer));
    }

    public TableStorage storage() {
        return access.storage();
    }

    public ManagedTable with(TableStorage storage) {
        return new ManagedTable(access.withStorage(storage), files, provider, lockTimeout, zone, timer);
    }

    public TrinoException conflict(String reason) {
        return new TrinoException(
                TRANSACTION_CONFLICT,
                "Cannot commit to Hudi table %s: %s. No row was changed".formatted(files.location(), reason));
    }

    public TrinoException unsafe(String reason) {
        return new TrinoException(
                HUDI_UNSAFE_WRITE, "Cannot safely write to Hudi table %s: %s".formatted(files.location(), reason));
    }
}
