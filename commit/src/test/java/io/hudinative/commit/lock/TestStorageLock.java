/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.lock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.hudinative.commit.lock.LockProvider.Lease;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Covers what needs control over the clock, or over the moment at which a write arrives. */
class TestStorageLock {
    private final MemoryFile file = new MemoryFile();
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");
    private final LockProvider lock = new StorageLock(file, () -> now);

    @Test
    void allowsForClockDriftBeforeATakeover() {
        Lease first = lock.tryAcquire().orElseThrow();
        now = now.plus(LockProvider.LEASE).plusMillis(500);
        assertThat(lock.tryAcquire()).isEmpty();
        now = now.plusMillis(1);
        Lease second = lock.tryAcquire().orElseThrow();
        assertThat(first.renew()).isFalse();
        first.release();
        assertThat(second.renew()).isTrue();
    }

    @Test
    void renewalsKeepTheLock() {
        Lease lease = lock.tryAcquire().orElseThrow();
        for (int i = 0; i < 20; i++) {
            now = now.plusSeconds(5);
            assertThat(lease.renew()).isTrue();
            assertThat(lock.tryAcquire()).isEmpty();
        }
        assertThat(file.writes).as("a fresh lease is not rewritten").isEqualTo(11);
        lease.release();
        assertThat(lease.renew()).isFalse();
    }

    @Test
    void losesToATakeoverBetweenItsReadAndItsWrite() {
        Lease lease = lock.tryAcquire().orElseThrow();
        now = now.plusSeconds(60);
        file.beforeNextWrite = () -> lock.tryAcquire().orElseThrow();
        assertThat(lease.renew()).isFalse();
    }

    @Test
    void losesToATakeoverBeforeTheStoreAnswers() {
        file.afterNextWrite = () -> {
            now = now.plusSeconds(60);
            assertThat(lock.tryAcquire()).isPresent();
        };
        assertThat(lock.tryAcquire()).isEmpty();
    }

    @Test
    void holdsTheLockIfAFailedWriteArrived() {
        file.failsAfterWriting = true;
        Lease lease = lock.tryAcquire().orElseThrow();
        now = now.plusSeconds(20);
        assertThat(lease.renew()).isTrue();
        lease.release();
        assertThat(lock.tryAcquire()).isPresent();
    }

    @Test
    void namesADamagedFile() {
        for (String damaged : List.of("", "{}", "{\"expired\":false,\"owner\":\"spark\"}")) {
            file.content = Optional.of(new VersionedFile.Content(Slices.utf8Slice(damaged), "1"));
            assertThatThrownBy(lock::tryAcquire).hasMessageContaining("table_lock.json is damaged");
        }
    }

    @Test
    void noticesAStoreThatIgnoresOnlyTheVersion() {
        ConditionCheck.verify(new MemoryFile(), Location.of("s3://lake/t"));
        file.ignoresVersions = true;
        assertThatThrownBy(() -> ConditionCheck.verify(file, Location.of("s3://lake/t")))
                .hasMessageContaining("must be unchanged (If-Match)");
    }

    private static final class MemoryFile implements VersionedFile {
        Optional<Content> content = Optional.empty();
        int writes;
        Runnable beforeNextWrite = () -> {};
        Runnable afterNextWrite = () -> {};
        boolean failsAfterWriting;
        boolean ignoresVersions;

        @Override
        public Location location() {
            return Location.of("s3://lake/t/" + StorageLock.PATH);
        }

        @Override
        public Optional<Content> read() {
            return content;
        }

        @Override
        public Optional<String> write(Slice bytes, Optional<String> expected) throws IOException {
            Runnable rival = beforeNextWrite;
            beforeNextWrite = () -> {};
            rival.run();
            if (!content.map(Content::version).equals(expected) && !(ignoresVersions && expected.isPresent())) {
                return Optional.empty();
            }
            content = Optional.of(new Content(bytes, String.valueOf(++writes)));
            if (failsAfterWriting) {
                throw new IOException("no answer");
            }
            Optional<String> version = content.map(Content::version);
            Runnable delay = afterNextWrite;
            afterNextWrite = () -> {};
            delay.run();
            return version;
        }
    }
}
