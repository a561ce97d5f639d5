/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.airlift.configuration.ConfigBinder.configBinder;
import static io.airlift.slice.Slices.wrappedBuffer;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.reflect.Reflection;
import com.google.inject.Module;
import com.google.inject.multibindings.MapBinder;
import io.airlift.slice.Slice;
import io.hudinative.connector.HudiConnectorFactory;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.connector.testing.Warehouse;
import io.trino.Session;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.TrinoOutputFile;
import io.trino.filesystem.local.LocalFileSystem;
import io.trino.filesystem.local.LocalFileSystemConfig;
import io.trino.spi.Plugin;
import io.trino.spi.connector.ConnectorFactory;
import io.trino.testing.DistributedQueryRunner;
import io.trino.testing.QueryRunner;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Each statement runs as a user of its own, so that the threads of a killed one never get through again. */
final class FaultyDisk implements FaultyLake {
    private static final Set<Class<?>> WATCHED = Set.of(TrinoInputFile.class, TrinoOutputFile.class);

    private final Path root = TestLake.shared().root().resolve("swept");
    private final Map<String, Fault> faults = new ConcurrentHashMap<>();
    private final QueryRunner runner = DistributedQueryRunner.builder(
                    TestLake.session().build())
            .setWorkerCount(0)
            .build();
    private final Warehouse shop;

    FaultyDisk() throws Exception {
        TrinoFileSystem files = new LocalFileSystem(TestLake.shared().root());
        Module scheme = binder -> {
            configBinder(binder).bindConfig(LocalFileSystemConfig.class);
            MapBinder.newMapBinder(binder, String.class, TrinoFileSystemFactory.class)
                    .addBinding("local")
                    .toInstance(identity ->
                            watch(TrinoFileSystem.class, files, faults.getOrDefault(identity.getUser(), Fault.none())));
        };
        runner.installPlugin(new Plugin() {
            @Override
            public Iterable<ConnectorFactory> getConnectorFactories() {
                return List.of(new HudiConnectorFactory(scheme));
            }
        });
        // The module stands in for Trino's own local file system, whose property only tells the connector the root.
        Map<String, String> disk = Map.of("fs.local.enabled", "false", "hudi.facts.max-size", "0B");
        shop = Warehouse.of(
                runner,
                "swept",
                ImmutableMap.<String, String>builder()
                        .putAll(disk)
                        .putAll(Map.of(
                                "hudi.catalog.warehouse",
                                "local:///swept/east",
                                "hudi.region.locations",
                                "east=local:///swept/east,west=local:///swept/west",
                                "hudi.region.local",
                                "east",
                                "hudi.writes.lock-timeout",
                                "1s"))
                        .buildOrThrow());
        TestLake.shared()
                .addCatalog(
                        runner,
                        "west",
                        ImmutableMap.<String, String>builder()
                                .putAll(disk)
                                .put("hudi.catalog.warehouse", "local:///swept/west")
                                .buildOrThrow());
    }

    private static <T> T watch(Class<T> type, Object target, Fault fault) {
        return Reflection.newProxy(type, (_, method, arguments) -> {
            boolean changing = method.getName().matches("(create|delete|rename).*");
            Fault.Outcome outcome = List.of(method.getExceptionTypes()).contains(IOException.class)
                    ? fault.next(changing)
                    : Fault.Outcome.WORKS;
            try {
                Object result = outcome == Fault.Outcome.FAILS ? null : method.invoke(target, arguments);
                if (outcome != Fault.Outcome.WORKS) {
                    throw new IOException("Connection reset");
                }
                return WATCHED.contains(method.getReturnType()) ? watch(method.getReturnType(), result, fault) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    @Override
    public Warehouse shop() {
        return new Warehouse(runner, shop.session(), root.resolve("east/shop"));
    }

    /** Returns a read-only catalog of the replica alone. */
    Warehouse replica() {
        return new Warehouse(
                runner, Session.builder(shop.session()).setCatalog("west").build(), root.resolve("west/shop"));
    }

    @Override
    public void run(String sql, Fault fault) {
        String user = "writer" + faults.size();
        faults.put(user, fault);
        shop.as(user).run(sql);
    }

    @Override
    public Runnable save() {
        Map<Path, Slice> contents =
                Maps.toMap(files(), file -> unchecked(() -> wrappedBuffer(Files.readAllBytes(file))));
        return () -> unchecked(() -> {
            MoreFiles.deleteDirectoryContents(root, RecursiveDeleteOption.ALLOW_INSECURE);
            Files.createDirectories(root.resolve("west"));
            for (Map.Entry<Path, Slice> file : contents.entrySet()) {
                Files.createDirectories(file.getKey().getParent());
                Files.write(file.getKey(), file.getValue().getBytes());
            }
            return root;
        });
    }

    @Override
    public void letTimePass() {
        FileTime past = FileTime.from(Instant.now().minusSeconds(600));
        files().forEach(file -> unchecked(() -> file.endsWith(".hoodie/lock")
                ? Files.writeString(file, Files.readString(file).replaceFirst("\\d+$", "1"))
                : file.toString().matches(".*/\\.(heartbeat|trino)/.*|.*savepoint.inflight")
                        ? Files.setLastModifiedTime(file, past)
                        : file));
    }

    @Override
    public boolean expiresHeartbeats() {
        return true;
    }

    private List<Path> files() {
        return unchecked(() -> {
            try (Stream<Path> paths = Files.walk(root)) {
                return paths.filter(Files::isRegularFile).toList();
            }
        });
    }

    private static <T> T unchecked(Callable<T> step) {
        try {
            return step.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
