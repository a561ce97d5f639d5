/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.fact;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.reflect.Reflection;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import io.airlift.slice.Slices;
import io.airlift.units.Duration;
import io.hudinative.format.Counters;
import io.hudinative.format.Parallel;
import io.hudinative.format.TimeLimit;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.SharedCache;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.local.LocalFileSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each {@link Node} stands for a process. A second one on the same folder is a restart, or another server. */
final class TestFactStore {
    private static final FactCodec<Key, Slice> BYTES = new FactCodec<>() {
        @Override
        public void write(Key key, Slice value, SliceOutput out) {
            out.writeBytes(value);
        }

        @Override
        public Slice read(Key key, SliceInput in) {
            return in.readSlice(in.available());
        }
    };
    private static final CacheType<Key, Slice> CACHE = new CacheType<>("test", (_, value) -> value.length());
    private static final FactType<Key, Slice> TYPE = new FactType<>(CACHE, 1, BYTES);
    private static final List<Key> KEYS =
            List.of(new Key(1, 10), new Key(2, 20_000), new Key(3, 100_000), new Key(4, 5));

    private final List<FactStore> stores = new ArrayList<>();

    @TempDir
    private Path root;

    private record Key(int seed, int length) {
        Slice value() {
            byte[] bytes = new byte[length];
            new Random(seed).nextBytes(bytes);
            return Slices.wrappedBuffer(bytes);
        }
    }

    private record Node(FactStore store, Counters counters) {
        /** Each call has an empty memory, so that only the store can answer. */
        Facts<Key, Slice> facts(String table, FactType<Key, Slice> type) {
            return new Facts<>(type, new SharedCache(1 << 20).of(CACHE), store.shelf(table));
        }

        Facts<Key, Slice> facts() {
            return facts("table", TYPE);
        }

        Node learn(List<Key> keys) {
            keys.forEach(key -> assertThat(facts().get(key, key::value)).isEqualTo(key.value()));
            store.awaitWrites();
            return this;
        }

        /** Returns those of the keys whose facts are stored, and fails if one has a wrong value. */
        List<Key> known(List<Key> keys) {
            return keys.stream()
                    .filter(key -> facts().getIfPresent(key)
                            .map(value -> assertThat(value).isEqualTo(key.value()))
                            .isPresent())
                    .toList();
        }
    }

    @AfterEach
    void stop() {
        stores.forEach(FactStore::close);
    }

    private Path folder() {
        return root.resolve("facts");
    }

    private Node start() {
        return start(FactFolder.local(List.of(folder()), new SharedCache(1 << 20)), 10 << 20, "storage");
    }

    private Node start(FactFolder folder, long maxBytes, String storage) {
        Counters counters = new Counters();
        stores.add(new FactStore(
                folder,
                maxBytes,
                storage,
                Executors.newSingleThreadScheduledExecutor(),
                () -> Parallel.SERIAL,
                counters));
        return new Node(stores.getLast(), counters);
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> all = Files.walk(folder())) {
            return all.filter(Files::isRegularFile).toList();
        }
    }

    @Test
    void factsOutliveARestart() throws IOException {
        start().learn(KEYS);
        assertThat(start().known(KEYS)).isEqualTo(KEYS);
        assertThat(files()).as("one pack, and the large fact").hasSize(2);
    }

    @Test
    void factsOfAnotherTableVersionOrStorageAreNotFound() {
        start().learn(KEYS);
        assertThat(start().facts("other", TYPE).getIfPresent(KEYS.getFirst())).isEmpty();
        assertThat(start().facts("table", new FactType<>(CACHE, 2, BYTES)).getIfPresent(KEYS.getFirst()))
                .isEmpty();
        assertThat(start(FactFolder.local(List.of(folder()), new SharedCache(0)), 1 << 20, "other")
                        .known(KEYS))
                .isEmpty();
    }

    @Test
    void theLatestValueOfAKeyCountsAndCanBeRemoved() {
        Key key = KEYS.getFirst();
        Node node = start().learn(KEYS);
        node.facts().put(key, KEYS.get(2).value());
        node.store().awaitWrites();
        assertThat(start().facts().getIfPresent(key)).contains(KEYS.get(2).value());
        node.facts().invalidate(key);
        node.store().awaitWrites();
        assertThat(start().facts().getIfPresent(key)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"flip", "cut", "cut at a block", "extend", "delete", "swap"})
    void damageCostsOnlyTime(String damage) throws IOException {
        Random random = new Random(damage.hashCode());
        for (int round = 0; round < 10; round++) {
            start().learn(KEYS);
            Node running = start();
            running.facts().getIfPresent(new Key(0, 0));
            List<Path> files = files();
            for (Path file : files) {
                byte[] bytes = Files.readAllBytes(file);
                switch (damage) {
                    case "flip" -> bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
                    case "cut" -> bytes = Arrays.copyOf(bytes, random.nextInt(bytes.length));
                    case "cut at a block" -> bytes = Arrays.copyOf(bytes, FactFile.BLOCK_BYTES + Integer.BYTES);
                    case "extend" -> bytes = Arrays.copyOf(bytes, bytes.length + 1 + random.nextInt(100));
                    case "swap" ->
                        bytes = Files.readAllBytes(file.equals(files.getFirst()) ? files.getLast() : files.getFirst());
                    default -> bytes = null;
                }
                Files.delete(file);
                if (bytes != null) {
                    Files.write(file, bytes);
                }
            }
            running.known(KEYS);
            assertThat(running.learn(KEYS).known(KEYS))
                    .as("a node goes on using the store")
                    .isEqualTo(KEYS);
            for (Path file : files()) {
                if (!files.contains(file)) {
                    Files.delete(file);
                }
            }
            Node restarted = start();
            assertThat(restarted.known(KEYS)).isNotEqualTo(KEYS);
            restarted.learn(KEYS);
            assertThat(start().known(KEYS)).isEqualTo(KEYS);
            MoreFiles.deleteDirectoryContents(folder(), RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    @Test
    void partOfALargeFactIsReadAlone() throws IOException {
        Key large = KEYS.get(2);
        start().learn(List.of(large));
        Path file = Iterables.getOnlyElement(files());
        byte[] bytes = Files.readAllBytes(file);
        Arrays.fill(bytes, 0, 3 * FactFile.BLOCK_BYTES, (byte) 0);
        Files.write(file, bytes);
        assertThat(start().facts().readStored(large, fact -> fact.read(70_000, 8)))
                .contains(large.value().slice(70_000, 8));
    }

    @Test
    void theOldestFilesMakeRoomAndOtherFilesStay() throws IOException {
        Node node = start(FactFolder.local(List.of(folder()), new SharedCache(0)), 1 << 20, "storage")
                .learn(KEYS);
        Path foreign = Files.writeString(folder().resolve("notes.fact"), "not the store's");
        List<Key> many =
                IntStream.range(10, 50).mapToObj(seed -> new Key(seed, 70_000)).toList();
        for (Key key : many) {
            node.learn(List.of(key));
            assertThat(files().stream()
                            .mapToLong(file -> file.toFile().length())
                            .sum())
                    .isLessThanOrEqualTo(1 << 20);
        }
        assertThat(start().known(many)).endsWith(many.getLast()).hasSizeBetween(10, 15);
        assertThat(foreign).exists();
    }

    @Test
    void smallPacksAreMerged() throws IOException {
        List<Key> many =
                IntStream.range(0, 100).mapToObj(seed -> new Key(seed, 10)).toList();
        Node node = start();
        many.forEach(key -> node.learn(List.of(key)));
        assertThat(files()).hasSizeLessThanOrEqualTo(32);
        assertThat(start().known(many)).isEqualTo(many);
    }

    @Test
    void twoProcessesShareAFolder() {
        List<Key> many =
                IntStream.range(0, 160).mapToObj(seed -> new Key(seed, 10)).toList();
        List<Node> nodes = List.of(start(), start());
        CompletableFuture.allOf(IntStream.range(0, 2)
                        .mapToObj(node -> CompletableFuture.runAsync(
                                () -> many.subList(80 * node, 80 * node + 80)
                                        .forEach(key -> nodes.get(node).learn(List.of(key))),
                                work -> Thread.ofPlatform().start(work)))
                        .toArray(CompletableFuture[]::new))
                .join();
        assertThat(start().known(many)).isEqualTo(many);
    }

    @Test
    void aFlushDropsOnlyWhatWasWrittenBeforeIt() {
        Node first = start().learn(KEYS.subList(0, 2));
        first.store().dropBefore(100);
        assertThat(first.known(KEYS)).isEmpty();
        first.learn(KEYS.subList(2, 4));

        Node late = start();
        late.store().dropBefore(100);
        late.store().awaitWrites();
        assertThat(start().known(KEYS)).isEqualTo(KEYS.subList(2, 4));
    }

    @Test
    void theFolderIsPrivateOrUnused() throws IOException {
        start().learn(KEYS);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder())))
                .isEqualTo("rwx------");

        Files.setPosixFilePermissions(folder(), PosixFilePermissions.fromString("rwxrwxrwx"));
        List<Path> before = files();
        Node node = start();
        assertThat(node.known(KEYS)).isEmpty();
        node.learn(KEYS);
        assertThat(files()).isEqualTo(before);
        assertThat(node.counters().get(FactStore.FAULTS)).isPositive();
    }

    @Test
    void aLinkIsNotFollowed() throws IOException {
        Path elsewhere = Files.createTempDirectory(root, "elsewhere");
        Files.createSymbolicLink(folder(), elsewhere);
        start().learn(KEYS);
        assertThat(elsewhere).isEmptyDirectory();
    }

    @Test
    void nothingOfAnEncryptedTableIsStored() {
        Node node = start();
        node.store().shelf("table").markEncrypted();
        node.learn(KEYS);
        assertThat(start().known(KEYS)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"newOutputFile, false", "listFiles, false", "listFiles, true"})
    void aFullOrHangingStoreIsLeftAlone(String failingCall, boolean hangs) {
        AtomicInteger failures = new AtomicInteger();
        TrinoFileSystem disk = new LocalFileSystem(root);
        TrinoFileSystem faulty = Reflection.newProxy(TrinoFileSystem.class, (_, method, arguments) -> {
            if (method.getName().equals(failingCall)) {
                failures.incrementAndGet();
                Thread.sleep(hangs ? Long.MAX_VALUE : 0);
                throw new UncheckedIOException(new IOException("No space left on device"));
            }
            return method.invoke(disk, arguments);
        });
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            TimeLimit limit = new TimeLimit(threads, new Duration(hangs ? 100 : 60_000, MILLISECONDS));
            Node node = start(
                    FactFolder.remote(() -> faulty, Location.of("local:///facts"), limit, new SharedCache(0)),
                    1 << 20,
                    "storage");
            for (int round = 0; round < 5; round++) {
                node.learn(KEYS);
            }
            assertThat(failures.get()).isBetween(1, 2);
        }
    }
}
