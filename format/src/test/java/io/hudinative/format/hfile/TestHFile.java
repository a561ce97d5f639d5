/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.hfile;

import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.apache.hadoop.hbase.io.compress.Compression.Algorithm.GZ;
import static org.apache.hadoop.hbase.io.compress.Compression.Algorithm.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Shorts;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.UnknownFieldSet;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.storage.EmbeddedBytes;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.testing.MemoryBytes;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.shaded.protobuf.generated.HFileProtos;
import org.apache.hadoop.hbase.util.ChecksumType;
import org.apache.hudi.io.compress.CompressionCodec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TestHFile {
    private static final int TRAILER_BYTES = 4096;
    private static final FileIdentity IDENTITY = new FileIdentity("", new StoredFile("test.hfile", 0, 0));
    private static final ReferenceWriter THREE_LEVELS =
            new ReferenceWriter.HBase(GZ, ChecksumType.CRC32C, 512, 300, false);
    private static final List<String> KEYS = randomKeys(List.of("a", "b", "c", "d", "e", "f"), 12, 2000);

    static List<ReferenceWriter> writers() {
        return List.of(
                new ReferenceWriter.HBase(GZ, ChecksumType.CRC32C, 1 << 20, 1 << 17, false),
                new ReferenceWriter.HBase(NONE, ChecksumType.CRC32, 512, 1 << 17, true),
                new ReferenceWriter.HBase(NONE, ChecksumType.NULL, 512, 2000, false),
                THREE_LEVELS,
                new ReferenceWriter.Hudi(CompressionCodec.GZIP, 1 << 20),
                new ReferenceWriter.Hudi(CompressionCodec.GZIP, 512),
                new ReferenceWriter.Hudi(CompressionCodec.NONE, 200));
    }

    @ParameterizedTest
    @MethodSource("writers")
    void findsKeysAndPrefixes(ReferenceWriter writer) {
        assertSearches(writer, KEYS);
    }

    @ParameterizedTest
    @CsvSource({"131072, 1", "2000, 2", "300, 3"})
    void readsOneBlockPerIndexLevel(int indexBlockBytes, int levels) throws IOException {
        byte[] content = new ReferenceWriter.HBase(GZ, ChecksumType.CRC32C, 512, indexBlockBytes, false).write(KEYS);
        assertThat(trailer(content).getNumDataIndexLevels()).isEqualTo(levels);

        for (String key : KEYS.subList(0, 50)) {
            SharedCache cache = new SharedCache(1 << 20);
            HFile file = HFile.open(cache, IDENTITY, 0, new MemoryBytes(content));
            MemoryBytes bytes = new MemoryBytes(content);
            assertThat(find(file, cache, bytes, List.of(key), SearchMode.EXACT)).containsExactly(key);
            assertThat(find(file, cache, bytes, List.of(key), SearchMode.EXACT)).containsExactly(key);
            assertThat(bytes.reads()).isEqualTo(levels);
        }
    }

    /** HBase indexes a block by the shortest text that parts it from the last one, which is seldom a key. */
    @ParameterizedTest
    @MethodSource("writers")
    void findsKeysBetweenShortenedSeparators(ReferenceWriter writer) {
        assertSearches(
                writer,
                IntStream.range(0, 400)
                        .mapToObj(index -> "%04d-and-a-long-common-tail".formatted(7 * index))
                        .toList());
    }

    /** The root index writes a key's length in one byte up to 127, and in more from there. */
    @ParameterizedTest
    @MethodSource("writers")
    void findsLongKeys(ReferenceWriter writer) {
        assertSearches(
                writer,
                IntStream.concat(IntStream.range(100, 280), IntStream.of(4000, 32_000))
                        .mapToObj("k"::repeat)
                        .toList());
    }

    @ParameterizedTest
    @MethodSource("writers")
    void findsKeysOnWhichTheTwoOrdersDisagree(ReferenceWriter writer) {
        List<String> letters = IntStream.of('a', 0xE9, 0xD7FF, 0xE000, 0xFFFD, 0x10000, 0x1F600)
                .mapToObj(Character::toString)
                .toList();
        for (int count : List.of(30, 100, 300, 1500)) {
            assertSearches(writer, randomKeys(letters, 5, count));
        }
    }

    @ParameterizedTest
    @MethodSource("writers")
    void emptyFileHoldsASchemaAndNoCells(ReferenceWriter writer) {
        SharedCache cache = new SharedCache(1 << 20);
        MemoryBytes bytes = new MemoryBytes(writer.write(List.of()));
        HFile file = HFile.open(cache, IDENTITY, 0, bytes);

        assertThat(file.schema().orElseThrow().getName()).isEqualTo("cell");
        assertThat(find(file, cache, bytes, List.of("", "a"), SearchMode.PREFIX))
                .isEmpty();
        assertThat(find(file, cache, bytes, List.of("a"), SearchMode.EXACT)).isEmpty();
    }

    @Test
    void readsRootKeyLengthsAsHudi11WroteThem() throws IOException {
        for (int length = 1; length < 600; length++) {
            ByteArrayOutputStream index = new ByteArrayOutputStream();
            CodedOutputStream out = CodedOutputStream.newInstance(index);
            for (String letter : List.of("a", "b")) {
                out.writeRawBytes(new byte[Long.BYTES + Integer.BYTES]);
                out.writeUInt32NoTag(Short.BYTES + length);
                out.writeRawBytes(Shorts.toByteArray((short) length));
                out.writeRawBytes(letter.repeat(length).getBytes(UTF_8));
            }
            out.flush();

            assertThat(HFileBlock.ofRootIndex(index.toByteArray(), 2).row(1).toStringUtf8())
                    .isEqualTo("b".repeat(length));
        }
    }

    @Test
    void readsWhatHudisFirstNativeWriterLeft() throws IOException {
        byte[] content = new ReferenceWriter.Hudi(CompressionCodec.NONE, 512).write(KEYS);
        // That writer gave each cell a version without declaring it, so the test removes the declaration.
        Slice declaration = utf8Slice("KEY_VALUE_VERSION");
        content[wrappedBuffer(content).indexOf(declaration)] = 'X';

        assertThat(readAll(withEncryptionKey(content, ByteString.EMPTY))).containsExactlyInAnyOrderElementsOf(KEYS);
        assertThatThrownBy(() -> readAll(withEncryptionKey(content, ByteString.copyFromUtf8("key"))))
                .hasMessageContaining("encrypted");
    }

    private static byte[] withEncryptionKey(byte[] content, ByteString key) throws IOException {
        ByteArrayOutputStream trailer = new ByteArrayOutputStream();
        UnknownFieldSet.newBuilder()
                .mergeFrom(trailer(content).toByteArray())
                .addField(
                        13,
                        UnknownFieldSet.Field.newBuilder()
                                .addLengthDelimited(key)
                                .build())
                .build()
                .writeDelimitedTo(trailer);
        byte[] changed = content.clone();
        System.arraycopy(
                trailer.toByteArray(),
                0,
                changed,
                content.length - TRAILER_BYTES + "TRABLK\"$".length(),
                trailer.size());
        return changed;
    }

    @Test
    void filesInOneLogAreCachedApart() {
        byte[] first = THREE_LEVELS.write(List.of("first"));
        byte[] second = THREE_LEVELS.write(List.of("second"));
        MemoryBytes log = new MemoryBytes(Bytes.concat(first, second));
        SharedCache cache = new SharedCache(1 << 20);
        FileBytes one = new EmbeddedBytes(log, 0, first.length);
        FileBytes two = new EmbeddedBytes(log, first.length, second.length);

        assertThat(find(HFile.open(cache, IDENTITY, 0, one), cache, one, List.of(""), SearchMode.PREFIX))
                .containsExactly("first");
        assertThat(find(HFile.open(cache, IDENTITY, first.length, two), cache, two, List.of(""), SearchMode.PREFIX))
                .containsExactly("second");
    }

    @ParameterizedTest
    @EnumSource(names = {"CRC32", "CRC32C"})
    void flippedBitFailsItsChecksum(ChecksumType checksum) {
        byte[] content = new ReferenceWriter.HBase(NONE, checksum, 512, 300, false).write(KEYS);
        // The flipped bit lies in the block's second chunk, which the first checksum does not cover.
        content[300] ^= 4;

        assertThatThrownBy(() -> readAll(content))
                .isInstanceOf(MalformedException.class)
                .hasMessageContaining("fails its checksum");
    }

    /** Hudi's writer stores no checksums, so only gzip's own guards its files. */
    @Test
    void noFlippedBitInABlockChangesTheCells() {
        List<String> keys = KEYS.subList(0, 60).stream().sorted().toList();
        for (ReferenceWriter writer : List.of(
                new ReferenceWriter.HBase(NONE, ChecksumType.CRC32C, 256, 100, false),
                new ReferenceWriter.Hudi(CompressionCodec.GZIP, 512))) {
            byte[] content = writer.write(keys);
            int rejected = 0;
            for (int offset = 0; offset < content.length - TRAILER_BYTES; offset++) {
                byte[] damaged = content.clone();
                damaged[offset] ^= (byte) (1 << (offset % 8));
                try {
                    assertThat(readAll(damaged)).as("%s at %s", writer, offset).isEqualTo(keys);
                } catch (MalformedException _) {
                    rejected++;
                }
            }
            assertThat(rejected).isGreaterThan((content.length - TRAILER_BYTES) / 2);
        }
    }

    @Test
    void cutFileIsRejected() {
        byte[] content = THREE_LEVELS.write(KEYS);
        for (int length : List.of(0, 100, TRAILER_BYTES, content.length - TRAILER_BYTES, content.length - 1)) {
            assertThatThrownBy(() -> readAll(Arrays.copyOf(content, length))).isInstanceOf(MalformedException.class);
        }
    }

    @Test
    void sortedKeysReadEachBlockOnceWithoutACache() {
        byte[] content = THREE_LEVELS.write(KEYS);
        SharedCache none = new SharedCache(0);
        HFile file = HFile.open(none, IDENTITY, 0, new MemoryBytes(content));
        MemoryBytes scanned = new MemoryBytes(content);
        MemoryBytes searched = new MemoryBytes(content);

        List<String> sorted = find(file, none, scanned, List.of(""), SearchMode.PREFIX);

        assertThat(find(file, none, searched, sorted, SearchMode.EXACT)).hasSameSizeAs(KEYS);
        assertThat(searched.reads()).isEqualTo(scanned.reads());
    }

    @ParameterizedTest
    @ValueSource(longs = {10_000, 10_000_000})
    void threadsShareAFileWithinTheCacheBound(long cacheBytes) throws Exception {
        byte[] content = THREE_LEVELS.write(KEYS);
        SharedCache cache = new SharedCache(cacheBytes);
        List<Callable<Integer>> searchers = IntStream.range(0, 8)
                .<Callable<Integer>>mapToObj(seed -> () -> {
                    MemoryBytes bytes = new MemoryBytes(content);
                    HFile file = HFile.open(cache, IDENTITY, 0, bytes);
                    new Random(seed)
                            .ints(500, 0, KEYS.size())
                            .mapToObj(KEYS::get)
                            .forEach(key -> assertThat(find(file, cache, bytes, List.of(key), SearchMode.EXACT))
                                    .containsExactly(key));
                    return bytes.reads();
                })
                .toList();
        int reads = 0;
        try (ExecutorService threads = Executors.newFixedThreadPool(searchers.size())) {
            for (Future<Integer> searcher : threads.invokeAll(searchers)) {
                reads += searcher.get();
            }
        }

        SharedCache ample = new SharedCache(1 << 24);
        MemoryBytes once = new MemoryBytes(content);
        find(HFile.open(ample, IDENTITY, 0, once), ample, once, List.of(""), SearchMode.PREFIX);
        assertThat(cache.usedBytes()).isPositive().isLessThanOrEqualTo(cacheBytes);
        assertThat(reads <= once.reads())
                .as("each block is read once if, and only if, all fit")
                .isEqualTo(ample.usedBytes() <= cacheBytes);
    }

    /** Searches for each key, for absent keys beside it, and for its prefixes. */
    private static void assertSearches(ReferenceWriter writer, List<String> keys) {
        SharedCache cache = new SharedCache(1 << 26);
        MemoryBytes bytes = new MemoryBytes(writer.write(keys));
        HFile file = HFile.open(cache, IDENTITY, 0, bytes);
        NavigableSet<String> sorted = ImmutableSortedSet.copyOf(writer.order(), keys);
        Set<String> targets = new LinkedHashSet<>(List.of("", "!", "~~"));
        for (String key : keys) {
            targets.addAll(List.of(key, key + "\0", key + "z"));
            int letters = key.codePointCount(0, key.length());
            IntStream.of(1, 2, 3, letters - 1)
                    .filter(length -> length < letters)
                    .forEach(length -> targets.add(key.substring(0, key.offsetByCodePoints(0, length))));
        }
        for (String target : targets) {
            assertThat(find(file, cache, bytes, List.of(target), SearchMode.EXACT))
                    .isEqualTo(sorted.contains(target) ? List.of(target) : List.of());
            assertThat(find(file, cache, bytes, List.of(target), SearchMode.PREFIX))
                    .isEqualTo(sorted.tailSet(target).stream()
                            .takeWhile(key -> key.startsWith(target))
                            .toList());
        }
    }

    private static List<String> readAll(byte[] content) {
        SharedCache cache = new SharedCache(1 << 20);
        MemoryBytes bytes = new MemoryBytes(content);
        return find(HFile.open(cache, IDENTITY, 0, bytes), cache, bytes, List.of(""), SearchMode.PREFIX);
    }

    /** Returns the keys that were found, after checking their values. */
    private static List<String> find(
            HFile file, SharedCache cache, FileBytes bytes, List<String> keys, SearchMode prefix) {
        List<String> rows = new ArrayList<>();
        file.find(cache, bytes, Lists.transform(keys, Slices::utf8Slice), prefix, (row, value) -> {
            rows.add(row.toStringUtf8());
            if (!value.toStringUtf8().equals(ReferenceWriter.valueOf(rows.getLast()))) {
                fail("Wrong value for " + rows.getLast());
            }
        });
        return rows;
    }

    private static HFileProtos.FileTrailerProto trailer(byte[] content) throws IOException {
        int start = content.length - TRAILER_BYTES + "TRABLK\"$".length();
        return HFileProtos.FileTrailerProto.parseDelimitedFrom(
                new ByteArrayInputStream(content, start, content.length - start));
    }

    private static List<String> randomKeys(List<String> letters, int maxLength, int count) {
        Random random = new Random(count);
        return Stream.generate(() -> random.ints(1 + random.nextInt(maxLength), 0, letters.size())
                        .mapToObj(letters::get)
                        .collect(joining()))
                .distinct()
                .limit(count)
                .toList();
    }
}
