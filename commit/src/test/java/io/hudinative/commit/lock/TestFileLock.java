/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.lock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudinative.commit.lock.LockProvider.Lease;
import io.hudinative.format.TimeLimit;
import io.hudinative.format.storage.FileSystemStorage;
import io.hudinative.format.storage.LocalDisk;
import io.hudinative.format.storage.WritableStorage;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.filesystem.local.LocalFileSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Covers what needs control over the clock, or over what happens between two steps of one writer. */
class TestFileLock {
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");
    private Runnable beforeNextWrite = () -> {};
    private Runnable beforeNextDeletion = () -> {};
    private LockProvider lock;
    private Path file;

    @BeforeEach
    void open(@TempDir Path root) {
        TrinoFileSystem fileSystem = new LocalFileSystem(root) {
            @Override
            public TrinoOutputFile newOutputFile(Location location) {
                Runnable event = beforeNextWrite;
                beforeNextWrite = () -> {};
                event.run();
                return super.newOutputFile(location);
            }

            @Override
            public void deleteFile(Location location) throws IOException {
                if (location.fileName().equals("lock")) {
                    Runnable event = beforeNextDeletion;
                    beforeNextDeletion = () -> {};
                    event.run();
                }
                super.deleteFile(location);
            }
        };
        Location table = Location.of("local:///t");
        LocalDisk disk = new LocalDisk(Optional.of(root));
        lock = new FileLock(
                new FileSystemStorage(fileSystem, table, "", List.of(), disk, TimeLimit.NONE),
                new WritableStorage(fileSystem, table, disk, TimeLimit.NONE),
                ".hoodie/lock",
                () -> now);
        file = root.resolve("t/.hoodie/lock");
    }

    @Test
    void neverBreaksHudisLock() throws IOException {
        Files.createDirectories(file.getParent());
        Files.createFile(file);
        now = now.plusSeconds(86_400);
        assertThat(lock.tryAcquire()).isEmpty();
        Files.delete(file);
        assertThat(lock.tryAcquire()).isPresent();
    }

    @Test
    void breaksAnAbandonedLock() {
        Lease first = lock.tryAcquire().orElseThrow();
        now = now.plusSeconds(31);
        Lease second = lock.tryAcquire().orElseThrow();
        assertThat(first.renew()).isFalse();
        first.release();
        assertThat(second.renew()).isTrue();
    }

    @Test
    void onlyOneWriterBreaksALockAsAPeriodEnds() {
        lock.tryAcquire().orElseThrow();
        now = now.plusMillis(59_999);
        beforeNextDeletion = () -> {
            now = now.plusMillis(1);
            assertThat(lock.tryAcquire()).isEmpty();
        };
        assertThat(lock.tryAcquire()).isPresent();
    }

    @Test
    void aFailedRenewalDoesNotExtendTheLease() {
        Lease lease = lock.tryAcquire().orElseThrow();
        now = now.plusSeconds(22);
        beforeNextWrite = () -> {
            throw new UncheckedIOException(new IOException("disk full"));
        };
        assertThatThrownBy(lease::renew).hasMessageContaining("disk full");
        assertThat(lease.renew()).isTrue();
        now = now.plusSeconds(9);
        assertThat(lock.tryAcquire()).isEmpty();
    }

    @Test
    void aRenewalThatOutlastsTheLeaseFails() {
        Lease lease = lock.tryAcquire().orElseThrow();
        now = now.plusSeconds(20);
        beforeNextWrite = () -> {
            now = now.plusSeconds(11);
            assertThat(lock.tryAcquire()).isPresent();
        };
        assertThat(lease.renew()).isFalse();
        lease.release();
        assertThat(lock.tryAcquire()).isEmpty();
    }

    @Test
    void aLateReleaseDoesNotDeleteTheNextHoldersLock() {
        Lease lease = lock.tryAcquire().orElseThrow();
        now = now.plusSeconds(31);
        beforeNextDeletion = () -> assertThat(lock.tryAcquire()).isEmpty();
        lease.release();
        assertThat(file).doesNotExist();
    }
}
