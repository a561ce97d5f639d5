/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import static io.hudinative.format.HudiErrorCode.HUDI_UNSAFE_WRITE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.collect.ImmutableMap;
import io.airlift.log.Logger;
import io.airlift.units.Duration;
import io.hudinative.commit.lock.ConditionCheck;
import io.hudinative.commit.lock.LockKeys;
import io.hudinative.commit.lock.LockProvider;
import io.hudinative.commit.lock.StorageLock;
import io.hudinative.commit.lock.VersionedFile;
import io.hudinative.format.TimeLimit;
import io.hudinative.format.storage.WritableStorage;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.security.ConnectorIdentity;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;

/** Opens a table's {@link StorageLock} through the catalog's file system, once its bucket has proved to obey conditions. */
final class StorageLocks {
    private static final Logger log = Logger.get(StorageLocks.class);

    private final Map<String, TrinoFileSystemFactory> fileSystems;
    private final Set<Bucket> verified = ConcurrentHashMap.newKeySet();

    // This executor keeps no thread between requests, so it needs no shutdown.
    private final TimeLimit timeLimit = new TimeLimit(
            Executors.newVirtualThreadPerTaskExecutor(),
            new Duration(LockProvider.LEASE.toMillis() / 2.0, MILLISECONDS));

    /** On Azure the host is an account, and the user names a container in it. */
    private record Bucket(String scheme, Optional<String> host, Optional<String> user) {}

    /** @param fileSystems by scheme, without the caches and tracing that Trino wraps around them */
    StorageLocks(Map<String, TrinoFileSystemFactory> fileSystems) {
        this.fileSystems = ImmutableMap.copyOf(fileSystems);
    }

    LockProvider open(ConnectorIdentity identity, WritableStorage files) {
        Location table = files.location();
        if (!WritableStorage.isObjectStore(table)) {
            throw new TrinoException(
                    HUDI_UNSAFE_WRITE,
                    "Hudi table %s uses StorageBasedLockProvider, which works only on S3, GCS and Azure. Set %s to %s for all of its writers"
                            .formatted(table, LockKeys.PROVIDER, SharedLocks.usualProvider(table)));
        }
        Bucket bucket = new Bucket(table.scheme().orElseThrow(), table.host(), table.userInfo());
        TrinoFileSystemFactory factory = fileSystems.get(bucket.scheme());
        if (factory == null) {
            throw new TrinoException(
                    HUDI_UNSAFE_WRITE,
                    "Hudi table %s uses StorageBasedLockProvider, which Trino cannot take through Hadoop's file system. Enable Trino's own file system for %s:// in the catalog"
                            .formatted(table, bucket.scheme()));
        }
        TrinoFileSystem fileSystem = factory.create(identity);
        if (!verified.contains(bucket)) {
            verify(fileSystem, files);
            verified.add(bucket);
        }
        return new StorageLock(file(fileSystem, table.appendPath(StorageLock.PATH)), InstantSource.system());
    }

    private void verify(TrinoFileSystem fileSystem, WritableStorage files) {
        String scratch = WritableStorage.DRAFTS + "/" + UUID.randomUUID();
        try {
            ConditionCheck.verify(file(fileSystem, files.location().appendPath(scratch)), files.location());
        } finally {
            try {
                files.delete(scratch);
            } catch (TrinoException e) {
                // The caller must learn the verdict. A later write deletes the draft.
                log.debug(e, "Cannot delete %s", scratch);
            }
        }
    }

    private VersionedFile file(TrinoFileSystem fileSystem, Location location) {
        VersionedFile file = switch (location.scheme().orElseThrow()) {
            case "s3", "s3a", "s3n" -> new S3File(fileSystem, location);
            case "gs" -> new GcsFile(fileSystem, location);
            case "abfs", "abfss", "wasb", "wasbs" -> new AzureFile(fileSystem, location);
            default -> throw new IllegalArgumentException(location + " is not on an object store");
        };
        return new TimedFile(file, timeLimit);
    }
}
