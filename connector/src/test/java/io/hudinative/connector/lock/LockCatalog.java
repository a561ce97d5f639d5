/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import com.google.common.collect.ImmutableMap;
import com.google.inject.Injector;
import com.google.inject.Module;
import com.google.inject.Scopes;
import io.airlift.bootstrap.LifeCycleManager;
import io.hudinative.adapter.Engine;
import io.hudinative.commit.lock.LockKeys;
import io.hudinative.commit.lock.LockProvider;
import io.hudinative.format.TimeLimit;
import io.hudinative.format.storage.FileSystemStorage;
import io.hudinative.format.storage.LocalDisk;
import io.hudinative.format.storage.WritableStorage;
import io.hudinative.metadata.properties.TableProperties;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.plugin.base.jmx.MBeanServerModule;
import io.trino.plugin.hive.HideDeltaLakeTables;
import io.trino.spi.connector.ConnectorSession;
import io.trino.testing.TestingConnectorContext;
import io.trino.testing.TestingConnectorSession;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The parts of a catalog that its locks need, built from catalog properties as the connector builds them. */
final class LockCatalog implements AutoCloseable {
    static final String FILE = "org.apache.hudi.client.transaction.lock.FileSystemBasedLockProvider";
    static final String STORAGE = "org.apache.hudi.client.transaction.lock.StorageBasedLockProvider";

    private static final ConnectorSession SESSION = TestingConnectorSession.SESSION;

    private final Injector injector;
    private final LocalDisk disk;

    LockCatalog(Map<String, String> properties) {
        List<Module> modules = new ArrayList<>();
        modules.add(new MBeanServerModule());
        modules.add(binder -> binder.bind(SharedLocks.class).in(Scopes.SINGLETON));
        if (properties.containsKey("hive.metastore.uri")) {
            modules.add(Engine.metastoreModule());
            modules.add(binder -> binder.bind(boolean.class)
                    .annotatedWith(HideDeltaLakeTables.class)
                    .toInstance(false));
        }
        injector = Engine.bootstrap("locks", properties, new TestingConnectorContext(), modules)
                .doNotInitializeLogging()
                .quiet()
                .initialize();
        disk = new LocalDisk(
                Optional.ofNullable(properties.get("local.location")).map(Path::of));
    }

    LockProvider lock(String table, String provider) {
        return lock(table, provider, Map.of());
    }

    LockProvider lock(String table, String provider, Map<String, String> options) {
        TrinoFileSystem fileSystem =
                injector.getInstance(TrinoFileSystemFactory.class).create(SESSION);
        Location location = Location.of(table);
        return injector.getInstance(SharedLocks.class)
                .of(
                        SESSION,
                        new FileSystemStorage(fileSystem, location, "", List.of(), disk, TimeLimit.NONE),
                        new WritableStorage(fileSystem, location, disk, TimeLimit.NONE),
                        new TableProperties(ImmutableMap.<String, String>builder()
                                .putAll(options)
                                .put(LockKeys.PROVIDER, provider)
                                .buildOrThrow()));
    }

    @Override
    public void close() {
        injector.getInstance(LifeCycleManager.class).stop();
    }
}
