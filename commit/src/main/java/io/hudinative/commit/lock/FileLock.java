/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.lock;

import io.hudinative.format.storage.WritableStorage;
import io.airlift.slice.Slice;
import static java.nio.charset.StandardCharsets.UTF_8;
import io.hudinative.format.storage.TableStorage;
import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.UUID;
import java.util.Optional;
import java.time.Duration;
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

    private final TableStorage storage;
    private final WritableStorage files;
    private final String path;
    private boolean heldByHudi;

    /** @param path of the lock's file, within both storages */
    public FileLock(TableStorage storage, WritableStorage files, String path) {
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
        return files.createIfAbsent(path, lease.content()) ? Optional.of(lease) : Optional.empty();
    }

    /** The file reads {@code trino <owner> <end of the lease in milliseconds>}. */
    private static boolean isAbandoned(String content) {
        Long validUntil = Longs.tryParse(content.substring(content.lastIndexOf(' ') + 1));
        return content.startsWith(TOKEN_PREFIX) && validUntil != null && validUntil < System.currentTimeMillis();
    }

    /**
     * Deletes an abandoned lock. Only one process may try, or a slow one could delete the lock that a quicker one has
     * taken since. The right to try lapses, as that process can die too.
     */
    private boolean tryBreak(String abandoned) {
        String right = "%s/break-%s-%s".formatted(WritableStorage.DRAFTS, abandoned.hashCode(), System.currentTimeMillis() / LEASE.toMillis());
        if (!files.createIfAbsent(right, new byte[0]) || !read().equals(Optional.of(abandoned))) {
            return false;
        }
        files.delete(path);
        return true;
    }

    private Optional<String> read() {
        return storage.readCurrent(path).map(Slice::toStringUtf8);
    }

    private final class FileLease implements Lease {
        private final String token = TOKEN_PREFIX + UUID.randomUUID();
        private long validUntil;

        byte[] content() {
            validUntil = System.currentTimeMillis() + LEASE.toMillis();
            return (token + " " + validUntil).getBytes(UTF_8);
        }

        @Override
        public boolean renew() {
            long left = validUntil - System.currentTimeMillis();
            if (left <= 0 || !isOwn()) {
                return false;
            }
            if (left < LEASE.toMillis() * 2 / 3) {
                files.replace(path, content());
            }
            return true;
        }

        @Override
        public void release() {
            if (isOwn()) {
                files.delete(path);
            }
        }

        private boolean isOwn() {
            return read().filter(content -> content.startsWith(token)).isPresent();
        }
    }
}
