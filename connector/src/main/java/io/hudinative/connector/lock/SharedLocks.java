/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import static io.hudinative.format.HudiErrorCode.HUDI_UNSAFE_WRITE;

import com.google.inject.Inject;
import io.hudinative.commit.lock.LockKeys;
import io.hudinative.commit.lock.LockProvider;
import io.hudinative.connector.lock.MetastoreLock.Metastore;
import io.hudinative.format.storage.Locations;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.storage.WritableStorage;
import io.hudinative.metadata.properties.TableProperties;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.plugin.hive.metastore.thrift.IdentityAwareMetastoreClientFactory;
import io.trino.plugin.hive.metastore.thrift.StaticMetastoreConfig;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Opens the lock that a table's options name, which is the one that its Spark and Flink jobs take. */
public final class SharedLocks {
    public static final String STORAGE_LOCK = "org.apache.hudi.client.transaction.lock.StorageBasedLockProvider";

    private static final String PACKAGE = "org.apache.hudi.client.transaction.lock.";
    private static final String FILE_LOCK = PACKAGE + "FileSystemBasedLockProvider";
    private static final String ZOOKEEPER_LOCK = PACKAGE + "ZookeeperBasedLockProvider";
    private static final String IMPLICIT_ZOOKEEPER_LOCK = PACKAGE + "ZookeeperBasedImplicitBasePathLockProvider";
    private static final String METASTORE_LOCK = "org.apache.hudi.hive.transaction.lock.HiveMetastoreBasedLockProvider";

    private final StorageLocks storageLocks;
    private volatile Optional<Metastore> metastore = Optional.empty();

    @Inject
    public SharedLocks(Map<String, TrinoFileSystemFactory> fileSystems) {
        this.storageLocks = new StorageLocks(fileSystems);
    }

    /** Guice calls this only in a catalog that has a Thrift metastore. */
    @Inject(optional = true)
    void setMetastore(IdentityAwareMetastoreClientFactory clients, StaticMetastoreConfig config) {
        metastore = Optional.of(new Metastore(clients, config.getMetastoreUris()));
    }

    /** Returns the class of Hudi's lock that needs nothing but the table's own store. */
    public static String usualProvider(Location table) {
        return WritableStorage.isObjectStore(table) ? STORAGE_LOCK : FILE_LOCK;
    }

    /**
     * Returns the lock, without taking it. It fails with {@code HUDI_UNSAFE_WRITE} if the options name a lock that we
     * cannot share. The first storage lock in each bucket writes and deletes a small file, to test the store.
     *
     * @param options the table's {@code hoodie.*} options, which have {@link LockKeys#PROVIDER}
     */
    public LockProvider of(
            ConnectorSession session, TableStorage storage, WritableStorage files, TableProperties options) {
        Location table = files.location();
        LockOptions lock = new LockOptions(table, options);
        String provider = lock.require(LockKeys.PROVIDER);
        return switch (provider) {
            case FILE_LOCK -> FileLocks.open(storage, files, lock);
            case STORAGE_LOCK -> storageLocks.open(session.getIdentity(), files);
            case ZOOKEEPER_LOCK -> new ZooKeeperLock(lock, List.of(ZooKeeperPaths.configured(lock)));
            case IMPLICIT_ZOOKEEPER_LOCK ->
                new ZooKeeperLock(lock, ZooKeeperPaths.implicit(Locations.parse(files.absolute(""))));
            case METASTORE_LOCK -> new MetastoreLock(metastore.orElseThrow(() -> lacksMetastore(table)), session, lock);
            default ->
                throw new TrinoException(
                        HUDI_UNSAFE_WRITE,
                        "Hudi table %s uses the lock %s, which Trino cannot take. Set %s to %s, or to a ZooKeeper or Hive metastore lock, for all of its writers"
                                .formatted(table, provider, LockKeys.PROVIDER, usualProvider(table)));
        };
    }

    private static TrinoException lacksMetastore(Location table) {
        return new TrinoException(
                HUDI_UNSAFE_WRITE,
                "Hudi table %s uses HiveMetastoreBasedLockProvider, but this catalog has no Thrift metastore. Write through a catalog whose hive.metastore.uri names the metastore that holds the lock"
                        .formatted(table));
    }
}
