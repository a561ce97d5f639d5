/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.lock;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import io.airlift.slice.Slice;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.storage.WritableStorage;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.UUID;

/**
 * Hudi's {@code FileSystemBasedLockProvider}, for a local disk or HDFS: whoever creates the file holds the lock.
 *
 * <p>Hudi leaves the file empty, and never takes another's lock unless it is told to. We write a token into it and
 * renew it, so that we notice when a Hudi writer deletes our lock, and so that the lock of a Trino that has died can
 * be told from that of a live writer.
 */
public final class FileLock implements LockProvider {
    private static final String TOKEN_PREFIX = "trino ";

    // Hudi releases its lock by deleting the file twice. The second deletion would hit a lock taken in between.
    private static final Duration SECOND_DELETION = Duration.ofMillis(100);

    // The file is checked and then changed in two steps. This close to the end of a lease, another writer could
    // break the lock between them, so the holder no longer counts the lock as its own.
    private static final Duration LAST_MOMENTS = Duration.ofSeconds(5);

    private final TableStorage storage;
    private final WritableStorage files;
    private final String path;
    private final InstantSource clock;
    private boolean heldByHudi;

    /** @param path of the lock's file, within both storages */
    public FileLock(TableStorage storage, WritableStorage files, String path) {
        this(storage, files, path, InstantSource.system());
    }

    FileLock(TableStorage storage, WritableStorage files, String path, InstantSource clock) {
        this.clock = clock;
        this.storage = storage;
        this.files = files;
        this.path = path;
    }

    @Override
    public String describe() {
        return "the file " + files.location().appendPath(path);
    }

    @Override
    public Optional<Lease> tryAcquire() {
        Optional<String> holder = read();
        if (holder.isPresent() && !(isAbandoned(holder.get()) && tryBreak(holder.get()))) {
            heldByHudi = !holder.get().startsWith(TOKEN_PREFIX);
            return Optional.empty();
        }
        if (heldByHudi) {
            Uninterruptibles.sleepUninterruptibly(SECOND_DELETION);
            heldByHudi = false;
        }
        FileLease lease = new FileLease();
        return files.createIfAbsent(path, lease.content(lease.validUntil).getBytes(UTF_8))
                ? Optional.of(lease)
                : Optional.empty();
    }

    /** The file reads {@code trino <owner> <end of the lease in milliseconds>}. */
    private boolean isAbandoned(String content) {
        Long validUntil = Longs.tryParse(content.substring(content.lastIndexOf(' ') + 1));
        return content.startsWith(TOKEN_PREFIX) && validUntil != null && validUntil < clock.millis();
    }

    /**
     * Deletes an abandoned lock. Only one process may try, or a slow one could delete the lock that a quicker one has
     * taken since. The right to try lapses, as that process can die too.
     */
    private boolean tryBreak(String abandoned) {
        // The next period is claimed too, or two processes on either side of its start would both have the right.
        long period = clock.millis() / LEASE.toMillis();
        if (!claimBreak(abandoned, period)
                || !claimBreak(abandoned, period + 1)
                || !read().equals(Optional.of(abandoned))) {
            return false;
        }
        files.delete(path);
        return true;
    }

    private boolean claimBreak(String abandoned, long period) {
        return files.createIfAbsent(
                "%s/break-%s-%s".formatted(WritableStorage.DRAFTS, abandoned.hashCode(), period), new byte[0]);
    }

    private Optional<String> read() {
        return storage.readCurrent(path).map(Slice::toStringUtf8);
    }

    private final class FileLease implements Lease {
        private final String token = TOKEN_PREFIX + UUID.randomUUID();
        private long validUntil = clock.millis() + LEASE.toMillis();

        String content(long end) {
            return token + " " + end;
        }

        @Override
        public boolean renew() {
            if (!isOwn() || isEnding()) {
                return false;
            }
            if (validUntil - clock.millis() < LEASE.toMillis() * 2 / 3) {
                long extended = clock.millis() + LEASE.toMillis();
                files.replace(path, content(extended).getBytes(UTF_8));
                // A write that outlasted the old lease may have replaced the file of a new holder.
                if (clock.millis() >= validUntil) {
                    return false;
                }
                // Other writers go by the file, so the lease is longer only once the write has succeeded.
                validUntil = extended;
            }
            return true;
        }

        @Override
        public void release() {
            if (!isOwn()) {
                return;
            }
            if (isEnding()) {
                // This leaves the file of a late renewal to run out, as the holder that it replaced may be committing.
                tryBreak(content(validUntil));
            } else {
                files.delete(path);
            }
        }

        private boolean isEnding() {
            return validUntil - clock.millis() < LAST_MOMENTS.toMillis();
        }

        private boolean isOwn() {
            return read().filter(content -> content.startsWith(token)).isPresent();
        }
    }
}
