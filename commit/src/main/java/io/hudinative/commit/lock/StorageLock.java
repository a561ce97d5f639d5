/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.lock;

import static io.hudinative.format.HudiErrorCode.HUDI_INVALID_METADATA;
import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;
import static io.hudinative.format.encoding.MalformedException.checkFormat;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.encoding.MalformedException;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.time.InstantSource;
import java.util.Optional;
import java.util.UUID;

/**
 * Hudi's {@code StorageBasedLockProvider}, for object stores. One file names the holder and the end of its lease, and
 * every change to that file is conditional on the version that was read. The file is never deleted.
 */
public final class StorageLock implements LockProvider {
    public static final String PATH = ".hoodie/.locks/table_lock.json";

    // Hudi allows this much difference between the clocks of two writers.
    private static final long CLOCK_DRIFT_MILLIS = 500;
    private static final int ATTEMPTS = 3;

    private final VersionedFile file;
    private final InstantSource clock;

    /** The fields are boxed so that a missing one is noticed. */
    record State(Boolean expired, Long validUntil, String owner) {
        State {
            checkFormat(expired != null && validUntil != null && owner != null, "it lacks a field");
        }

        Slice toJson() {
            return Slices.utf8Slice(
                    "{\"expired\":%s,\"validUntil\":%s,\"owner\":\"%s\"}".formatted(expired, validUntil, owner));
        }
    }

    private record Seen(State state, String version) {}

    public StorageLock(VersionedFile file, InstantSource clock) {
        this.file = file;
        this.clock = clock;
    }

    @Override
    public String describe() {
        return "the file " + file.location();
    }

    @Override
    public Optional<Lease> tryAcquire() {
        Optional<Seen> seen = read();
        if (seen.isPresent() && !isFree(seen.get().state())) {
            return Optional.empty();
        }
        String owner = UUID.randomUUID().toString();
        State held = heldBy(owner);
        if (!write(held, seen)) {
            return Optional.empty();
        }
        // If the store's answer was slow, the lease may have run out already, and another writer may hold the lock.
        Lease lease = new StorageLease(owner);
        return isFresh(held) || lease.renew() ? Optional.of(lease) : Optional.empty();
    }

    private boolean isFree(State state) {
        return state.expired() || clock.millis() - CLOCK_DRIFT_MILLIS > state.validUntil();
    }

    private boolean isFresh(State state) {
        return state.validUntil() - clock.millis() > LEASE.toMillis() * 2 / 3;
    }

    private State heldBy(String owner) {
        return new State(false, clock.millis() + LEASE.toMillis(), owner);
    }

    private Optional<Seen> read() {
        try {
            return file.read().map(content -> new Seen(Json.parse(content.bytes(), State.class), content.version()));
        } catch (MalformedException e) {
            throw new TrinoException(
                    HUDI_INVALID_METADATA,
                    "The lock file %s is damaged: %s. Delete it while no writer is running"
                            .formatted(file.location(), e.getMessage()),
                    e);
        } catch (IOException e) {
            throw failure("read", e);
        }
    }

    private boolean write(State state, Optional<Seen> previous) {
        try {
            return file.writeAndConfirm(state.toJson(), previous.map(Seen::version))
                    .isPresent();
        } catch (IOException e) {
            throw failure("write", e);
        }
    }

    private TrinoException failure(String verb, IOException cause) {
        return new TrinoException(
                HUDI_WRITE_FAILED,
                "Cannot %s the lock file %s: %s".formatted(verb, file.location(), cause.getMessage()),
                cause);
    }

    /** A lease keeps no version, because a renewal that seemed to fail may still reach the store and change it. */
    private final class StorageLease implements Lease {
        private final String owner;

        StorageLease(String owner) {
            this.owner = owner;
        }

        /** A lease that has run out is renewed too if the file still names us, as then nobody has held the lock since. */
        @Override
        public boolean renew() {
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                Optional<Seen> own = readOwn();
                if (own.isEmpty()) {
                    return false;
                }
                // GCS allows about one write to a file in a second, so a fresh lease is left alone.
                if (isFresh(own.get().state())) {
                    return true;
                }
                State renewed = heldBy(owner);
                if (write(renewed, own) && isFresh(renewed)) {
                    return true;
                }
            }
            throw failure(
                    "renew", new IOException("the store refused or delayed %s writes in a row".formatted(ATTEMPTS)));
        }

        @Override
        public void release() {
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                Optional<Seen> own = readOwn();
                if (own.isEmpty() || write(new State(true, own.get().state().validUntil(), owner), own)) {
                    return;
                }
            }
            throw failure("release", new IOException("the store refused %s writes in a row".formatted(ATTEMPTS)));
        }

        private Optional<Seen> readOwn() {
            return read().filter(seen ->
                    seen.state().owner().equals(owner) && !seen.state().expired());
        }
    }
}
