/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.hfile;

import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.util.Comparator.comparingInt;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.primitives.Ints;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import io.airlift.slice.Slice;
import io.hudinative.format.avro.AvroSchemas;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.cache.Retained;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.cache.WeighedCache;
import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.FileIdentity;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.avro.Schema;

/**
 * The root index of an HFile of version 3, by HBase's writer or Hudi's. It is immutable, so threads share it; each
 * brings its own open file, and they share the blocks through the cache.
 */
public final class HFile implements Retained {
    private static final CacheType<FileIdentity.Part, HFile> INDEXES = CacheType.of("hfileIndexes");
    private static final CacheType<BlockKey, HFileBlock> BLOCKS =
            new CacheType<>("hfileBlocks", (key, block) -> key.file().retainedBytes() + block.retainedBytes());
    private static final int TRAILER_BYTES = 4096;
    private static final int MAX_LEVELS = 16;
    private static final int MAX_INDEX_BYTES = 256 << 20;

    private final FileIdentity identity;
    private final long start;
    private final long codec;
    private final int levels;
    private final HFileBlock root;
    private final boolean cellVersions;
    private final boolean cellTags;
    private final Optional<Schema> schema;

    private record BlockKey(FileIdentity file, long start, long offset, int level) {}

    /** @param start where it begins inside its file, which may be a log */
    public static HFile open(SharedCache cache, FileIdentity identity, long start, FileBytes bytes) {
        return cache.of(INDEXES).get(identity.at(start), () -> new HFile(identity, start, bytes));
    }

    private HFile(FileIdentity identity, long start, FileBytes bytes) {
        this.identity = identity;
        this.start = start;
        long trailerOffset = bytes.length() - TRAILER_BYTES;
        Slice trailerBytes = bytes.read(trailerOffset, TRAILER_BYTES);
        ByteCursor in = new ByteCursor(trailerBytes);
        checkFormat(
                in.readString(8).equals("TRABLK\"$") && trailerBytes.getByte(TRAILER_BYTES - 1) == 3,
                "it has no trailer of HFile version 3");
        UnknownFieldSet trailer = message(in.readSlice(in.readVarint()).getBytes());
        // Hudi's first native writer stored an empty key.
        checkFormat(bytes(trailer, 13).isEmpty(), "it is encrypted");
        long indexOffset = number(trailer, 2, 0);
        long infoOffset = number(trailer, 1, 0);
        long levelCount = number(trailer, 8, 1);
        checkFormat(
                indexOffset >= 0
                        && indexOffset <= infoOffset
                        && infoOffset < trailerOffset
                        && levelCount >= 0
                        && levelCount <= MAX_LEVELS,
                "its trailer is not valid");
        if (trailerOffset - indexOffset > MAX_INDEX_BYTES) {
            throw MalformedException.pastLimit("an HFile's index is larger than the limit of 256MB");
        }
        this.codec = number(trailer, 12, 2);

        Slice indexes = bytes.read(indexOffset, (int) (trailerOffset - indexOffset));
        this.root = HFileBlock.ofRootIndex(BlockFraming.payload(indexes, "IDXROOT2", codec), number(trailer, 5, 0));
        checkFormat(root.size() > 0 || number(trailer, 7, 0) == 0, "it has cells but no index");
        int infoStart = (int) (infoOffset - indexOffset);
        Map<String, ByteString> info = fileInfo(
                BlockFraming.payload(indexes.slice(infoStart, indexes.length() - infoStart), "FILEINF2", codec));
        this.levels = (int) Math.max(1, levelCount);
        this.cellVersions = ByteString.copyFrom(Ints.toByteArray(1)).equals(info.get("KEY_VALUE_VERSION"));
        this.cellTags = info.containsKey("hfile.MAX_TAGS_LEN");
        this.schema = Optional.ofNullable(info.get("schema")).map(text -> AvroSchemas.parse(text.toStringUtf8()));
    }

    /** The Avro schema of its values, which Hudi records in base files. */
    public Optional<Schema> schema() {
        return schema;
    }

    /**
     * Reports the cells whose row is one of the keys, or starts with one. Sorted keys read each block once.
     *
     * @param cells takes a row and its value, which stay valid
     */
    public void find(
            SharedCache cache, FileBytes bytes, List<Slice> keys, SearchMode mode, BiConsumer<Slice, Slice> cells) {
        Search search = search(cache, Caching.KEEP_BLOCKS, bytes, mode);
        keys.forEach(key -> search.find(key, cells));
    }

    public Search search(SharedCache cache, Caching caching, FileBytes bytes, SearchMode mode) {
        return new Search(cache.of(BLOCKS), caching, bytes, mode);
    }

    /** The blocks of a large read would push all else out of the cache. */
    public enum Caching {
        KEEP_BLOCKS,
        USE_CACHED_BLOCKS
    }

    public record Cell(Slice row, Slice value) {}

    /** A data block, by its place in the HFile. */
    public record Extent(long offset, int size) {}

    /** For one thread. */
    public final class Search {
        private final WeighedCache<BlockKey, HFileBlock> cache;
        private final Caching caching;
        private final FileBytes bytes;
        private final SearchMode mode;
        // The cache may decline a block, and the next key most likely needs the same one.
        private final HFileBlock[] lastBlock = new HFileBlock[levels];
        private final long[] lastOffset = new long[levels];

        private Search(WeighedCache<BlockKey, HFileBlock> cache, Caching caching, FileBytes bytes, SearchMode mode) {
            this.cache = cache;
            this.caching = caching;
            this.bytes = bytes;
            this.mode = mode;
        }

        /** @param cells takes a row and its value, which stay valid */
        public void find(Slice key, BiConsumer<Slice, Slice> cells) {
            descend(root, levels, key, KeyOrder.dependsOnOrder(key) ? orderFindingMost(key) : KeyOrder.BYTES, cells);
        }

        /**
         * Every cell, in the order of its row's bytes. Rows with a character from U+E000 upward are left out, as writers
         * sort those in two ways.
         */
        public Iterator<Cell> cells() {
            return Iterators.filter(cells(root, levels), cell -> !KeyOrder.dependsOnOrder(cell.row()));
        }

        private Iterator<Cell> cells(HFileBlock block, int level) {
            Iterator<Integer> entries = IntStream.range(0, block.size()).iterator();
            return level == 0
                    ? Iterators.transform(entries, entry -> new Cell(block.row(entry), block.value(entry)))
                    : Iterators.concat(Iterators.transform(
                            entries, entry -> cells(child(block, entry, level - 1), level - 1)));
        }

        /** The data blocks that finding the key will most likely need. It reads only the index. */
        public List<Extent> locate(Slice key) {
            List<Extent> blocks = new ArrayList<>();
            locate(root, levels, key, blocks);
            return blocks;
        }

        private void locate(HFileBlock index, int level, Slice key, List<Extent> blocks) {
            int first = index.lowerBound(key, KeyOrder.BYTES);
            for (int entry = startsBefore(index, first, key) ? first - 1 : first;
                    entry < first || (entry < index.size() && index.matches(entry, key, mode));
                    entry++) {
                if (level == 1) {
                    blocks.add(extent(index, entry));
                } else {
                    locate(child(index, entry, level - 1), level - 1, key, blocks);
                }
            }
        }

        public boolean atHand(Extent block) {
            return (lastBlock[0] != null && lastOffset[0] == block.offset())
                    || cache.contains(new BlockKey(identity, start, block.offset(), 0));
        }

        /** Whether the block before the index's first entry that is not less than the key can hold it. */
        private static boolean startsBefore(HFileBlock index, int entry, Slice key) {
            return entry > 0 && (entry == index.size() || !index.matches(entry, key, SearchMode.EXACT));
        }

        private static Extent extent(HFileBlock index, int entry) {
            ByteCursor pointer = new ByteCursor(index.value(entry));
            return new Extent(pointer.readLong(), pointer.readInt());
        }

        /** The file's own order finds every cell. The other may find some of them, where they span blocks. */
        private KeyOrder orderFindingMost(Slice key) {
            return Collections.max(
                    List.of(KeyOrder.values()), comparingInt(order -> descend(root, levels, key, order, (_, _) -> {})));
        }

        /**
         * Returns how many cells it found.
         *
         * @param level zero for a data block
         */
        private int descend(HFileBlock block, int level, Slice key, KeyOrder order, BiConsumer<Slice, Slice> cells) {
            int entry = block.lowerBound(key, order);
            int found = 0;
            if (level > 0 && startsBefore(block, entry, key)) {
                found = descend(child(block, entry - 1, level - 1), level - 1, key, order, cells);
            }
            for (; entry < block.size() && block.matches(entry, key, mode); entry++) {
                if (level == 0) {
                    cells.accept(block.row(entry), block.value(entry));
                    found++;
                } else {
                    found += descend(child(block, entry, level - 1), level - 1, key, order, cells);
                }
            }
            return found;
        }

        private HFileBlock child(HFileBlock index, int entry, int level) {
            Extent block = extent(index, entry);
            if (lastBlock[level] == null || lastOffset[level] != block.offset()) {
                BlockKey key = new BlockKey(identity, start, block.offset(), level);
                Supplier<HFileBlock> reader = () -> decode(bytes.read(block.offset(), block.size()), level);
                lastBlock[level] = level > 0 || caching == Caching.KEEP_BLOCKS
                        ? cache.get(key, reader)
                        : cache.getIfPresent(key).orElseGet(reader);
                lastOffset[level] = block.offset();
            }
            return lastBlock[level];
        }
    }

    private HFileBlock decode(Slice stored, int level) {
        return level == 0
                ? HFileBlock.ofCells(BlockFraming.payload(stored, "DATABLK*", codec), cellVersions, cellTags)
                : HFileBlock.ofInnerIndex(BlockFraming.payload(stored, level == 1 ? "IDXLEAF2" : "IDXINTE2", codec));
    }

    private static Map<String, ByteString> fileInfo(byte[] payload) {
        ByteCursor in = new ByteCursor(payload, 0, payload.length);
        checkFormat(in.readString(4).equals("PBUF"), "its file info is not valid");
        Map<String, ByteString> info = new HashMap<>();
        for (ByteString encoded :
                message(in.readSlice(in.readVarint()).getBytes()).getField(1).getLengthDelimitedList()) {
            UnknownFieldSet pair = message(encoded.toByteArray());
            info.put(bytes(pair, 1).toStringUtf8(), bytes(pair, 2));
        }
        return info;
    }

    private static UnknownFieldSet message(byte[] encoded) {
        try {
            return UnknownFieldSet.parseFrom(encoded);
        } catch (IOException e) {
            throw new MalformedException("its trailer or file info is not valid", e);
        }
    }

    private static long number(UnknownFieldSet message, int field, long whenAbsent) {
        return Iterables.getLast(message.getField(field).getVarintList(), whenAbsent);
    }

    private static ByteString bytes(UnknownFieldSet message, int field) {
        return Iterables.getLast(message.getField(field).getLengthDelimitedList(), ByteString.EMPTY);
    }

    @Override
    public long retainedBytes() {
        return identity.retainedBytes() + root.retainedBytes();
    }
}
