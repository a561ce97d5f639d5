/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.airlift.configuration.ConfigBinder.configBinder;
import static io.airlift.slice.Slices.wrappedBuffer;
import static java.util.Comparator.reverseOrder;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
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
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** Each statement runs as a user of its own, so that the threads of a killed one never get through again. */
final class FaultyDisk implements FaultyLake {
    private static final Set<Class<?>> WATCHED = Set.of(TrinoInputFile.class, TrinoOutputFile.class);

    private final Path root;
    private final Map<String, Fault> faults = new ConcurrentHashMap<>();
    private final QueryRunner runner = DistributedQueryRunner.builder(
                    TestLake.session().build())
            .setWorkerCount(0)
            .build();
    private final Warehouse shop;
    private final AtomicReference<Interruption> interruption = new AtomicReference<>(Interruption.NONE);

    private record Interruption(String call, Runnable meanwhile) {
        static final Interruption NONE = new Interruption("", () -> {});
    }

    FaultyDisk(String name) throws Exception {
        root = TestLake.shared().root().resolve(name);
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
                                "local:///%s/east".formatted(name),
                                "hudi.region.locations",
                                "east=local:///%1$s/east,west=local:///%1$s/west".formatted(name),
                                "hudi.region.local",
                                "east",
                                "hudi.writes.lock-timeout",
                                "200ms"))
                        .buildOrThrow());
        TestLake.shared()
                .addCatalog(
                        runner,
                        "west",
                        ImmutableMap.<String, String>builder()
                                .putAll(disk)
                                .put("hudi.catalog.warehouse", "local:///%s/west".formatted(name))
                                .buildOrThrow());
    }

    /** Runs something once, just before the next call that matches a pattern such as {@code renameDirectory\[.*}. */
    void before(String call, Runnable meanwhile) {
        interruption.set(new Interruption(call, meanwhile));
    }

    private <T> T watch(Class<T> type, Object target, Fault fault) {
        return Reflection.newProxy(type, (_, method, arguments) -> {
            Interruption next = interruption.get();
            if ((method.getName() + Arrays.toString(arguments)).matches(next.call())
                    && interruption.compareAndSet(next, Interruption.NONE)) {
                try {
                    CompletableFuture.runAsync(next.meanwhile()).join();
                } catch (CompletionException e) {
                    throw e.getCause();
                }
            }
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
    public Map<String, Slice> contents(String folder) {
        return files(folder).stream()
                .collect(toImmutableMap(
                        file -> root.relativize(file).toString(),
                        file -> unchecked(() -> wrappedBuffer(Files.readAllBytes(file)))));
    }

    @Override
    public void put(String path, Slice content) {
        Path file = root.resolve(path);
        unchecked(() ->
                Files.write(Files.createDirectories(file.getParent()).resolve(file.getFileName()), content.getBytes()));
    }

    @Override
    public void delete(String path) {
        unchecked(() -> Files.deleteIfExists(root.resolve(path)));
    }

    /** Also gives the files of pending states their times back, and removes the folders that are then empty. */
    @Override
    public Runnable save(String folder) {
        Runnable restore = FaultyLake.super.save(folder);
        Map<Path, FileTime> times = Maps.toMap(
                Iterables.filter(files(folder), file -> file.toString().matches(".*\\.(requested|inflight)")),
                file -> unchecked(() -> Files.getLastModifiedTime(file)));
        return () -> {
            restore.run();
            times.forEach((file, time) -> unchecked(() -> Files.setLastModifiedTime(file, time)));
            unchecked(() -> {
                try (Stream<Path> paths =
                        Files.exists(root.resolve(folder)) ? Files.walk(root.resolve(folder)) : Stream.empty()) {
                    return paths.filter(path -> Files.isDirectory(path)
                                    && root.relativize(path).getNameCount() > 2)
                            .sorted(reverseOrder())
                            .filter(path -> path.toFile().delete())
                            .count();
                }
            });
        };
    }

    @Override
    public void letTimePass(String folder) {
        FileTime past = FileTime.from(Instant.now().minusSeconds(600));
        files(folder)
                .forEach(file -> unchecked(() -> file.endsWith(".hoodie/lock")
                        ? Files.writeString(file, Files.readString(file).replaceFirst("\\d+$", "1"))
                        : FaultyLake.showsLife(file.toString()) ? Files.setLastModifiedTime(file, past) : file));
    }

    private List<Path> files(String folder) {
        return unchecked(() -> {
            try (Stream<Path> paths =
                    Files.exists(root.resolve(folder)) ? Files.walk(root.resolve(folder)) : Stream.empty()) {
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
