/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import io.hudinative.format.storage.WritableStorage;
import com.google.inject.Inject;
import io.trino.spi.connector.ConnectorSession;
import io.hudinative.format.storage.TableStorage;
import static io.hudinative.format.HudiErrorCode.HUDI_UNSAFE_WRITE;
import io.hudinative.commit.lock.FileLock;
import io.trino.spi.TrinoException;
import io.trino.filesystem.Location;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.commit.lock.LockProvider;
/** Opens the lock that a table's options name, which is the one that its Spark and Flink jobs take. */
public final class SharedLocks {
    public static final String PROVIDER = "hoodie.write.lock.provider";

    private static final String PACKAGE = "org.apache.hudi.client.transaction.lock.";
    private static final String FILE_LOCK = PACKAGE + "FileSystemBasedLockProvider";
    private static final String STORAGE_LOCK = PACKAGE + "StorageBasedLockProvider";

    @Inject
    public SharedLocks() {}

    /** Returns the class of Hudi's lock that needs nothing but the table's own store. */
    public static String usualProvider(Location table) {
        return WritableStorage.isObjectStore(table) ? STORAGE_LOCK : FILE_LOCK;
    }

    /**
     * Returns the lock, without taking it. It fails with {@code HUDI_UNSAFE_WRITE} if the options name a lock that we
     * cannot share.
     *
     * @param options the table's {@code hoodie.*} options, which have {@link #PROVIDER}
     */
    public LockProvider of(ConnectorSession session, TableStorage storage, WritableStorage files, TableProperties options) {
        String provider = options.get(PROVIDER).orElseThrow();
        if (provider.equals(FILE_LOCK)) {
            return new FileLock(storage, files, ".hoodie/lock");
        }
        throw new TrinoException(HUDI_UNSAFE_WRITE, "Hudi table %s uses the lock %s, which Trino cannot take".formatted(files.location(), provider));
    }
}
