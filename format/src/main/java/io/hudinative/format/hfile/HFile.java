/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.hfile;

import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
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
import java.util.Comparator;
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
 * Searches an HFile of version 3, the sorted key-value format from HBase in which Hudi's metadata table stores its
 * indexes.
 *
 * <p>An HFile consists of data blocks of cells, a tree of index blocks, and a trailer. HBase calls a cell's key its
 * row. This object holds only the root of the tree and is immutable, so threads share it. Each thread passes its own
 * open file to a search, and decoded blocks are shared through the cache.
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

    /** @param start the offset of the HFile in the stored file, which is not zero for an HFile inside a log block */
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
        // Field 13 is the encryption key. Hudi's first writer of its own stored an empty one in unencrypted files.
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

    /** Returns the Avro schema of the values, which Hudi records in HFiles that are base files. */
    public Optional<Schema> schema() {
        return schema;
    }

    /**
     * Reports the cells that match any of the keys. If the keys are sorted, each block is read only once.
     *
     * @param cells receives each cell's key and value, which stay valid after the call
     */
    public void find(
            SharedCache cache, FileBytes bytes, List<Slice> keys, SearchMode mode, BiConsumer<Slice, Slice> cells) {
        Search search = search(cache, Caching.KEEP_BLOCKS, bytes, mode);
        keys.forEach(key -> search.find(key, cells));
    }

    public Search search(SharedCache cache, Caching caching, FileBytes bytes, SearchMode mode) {
        return new Search(cache.of(BLOCKS), caching, bytes, mode);
    }

    /**
     * Says whether a search adds the data blocks that it reads to the cache. A large read does not, as it would evict
     * everything else.
     */
    public enum Caching {
        KEEP_BLOCKS,
        USE_CACHED_BLOCKS
    }

    public record Cell(Slice row, Slice value) {}

    /** The offset and size of a block within the HFile. */
    public record Extent(long offset, int size) {}

    /** A series of searches in one open file. It is not thread-safe. */
    public final class Search {
        private final WeighedCache<BlockKey, HFileBlock> cache;
        private final Caching caching;
        private final FileBytes bytes;
        private final SearchMode mode;
        // The last block of each level is kept here, because the next key most likely needs it and the cache may not
        // hold it.
        private final HFileBlock[] lastBlock = new HFileBlock[levels];
        private final long[] lastOffset = new long[levels];

        private Search(WeighedCache<BlockKey, HFileBlock> cache, Caching caching, FileBytes bytes, SearchMode mode) {
            this.cache = cache;
            this.caching = caching;
            this.bytes = bytes;
            this.mode = mode;
        }

        /** Passes the key and value of each matching cell to {@code cells}. Both stay valid after the call. */
        public void find(Slice key, BiConsumer<Slice, Slice> cells) {
            descend(root, levels, key, KeyOrder.dependsOnOrder(key) ? orderFindingMost(key) : KeyOrder.BYTES, cells);
        }

        /**
         * Returns the cells in the byte order of their keys. Keys with a character from U+E000 upward are left out,
         * because their order depends on the writer: see {@link KeyOrder}.
         */
        public Iterator<Cell> cells() {
            return Iterators.filter(cells(root, levels), cell -> !KeyOrder.dependsOnOrder(cell.row()));
        }

        /** Returns all cells in the byte order of their keys. It reads the file twice, first for those that {@link #cells} leaves out. */
        public Iterator<Cell> allCells() {
            Comparator<Cell> byKey = comparing(Cell::row);
            List<Cell> others = Streams.stream(cells(root, levels))
                    .filter(cell -> KeyOrder.dependsOnOrder(cell.row()))
                    .map(cell -> new Cell(cell.row().copy(), cell.value().copy()))
                    .sorted(byKey)
                    .toList();
            return others.isEmpty()
                    ? cells(root, levels)
                    : Iterators.mergeSorted(List.of(cells(), others.iterator()), byKey);
        }

        private Iterator<Cell> cells(HFileBlock block, int level) {
            Iterator<Integer> entries = IntStream.range(0, block.size()).iterator();
            return level == 0
                    ? Iterators.transform(entries, entry -> new Cell(block.row(entry), block.value(entry)))
                    : Iterators.concat(Iterators.transform(
                            entries, entry -> cells(child(block, entry, level - 1), level - 1)));
        }

        /**
         * Returns the data blocks that a search for the key will most likely need, so that the caller can fetch them
         * together. Only index blocks are read.
         */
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

        /**
         * Returns whether the child block before {@code entry} can hold a match. The entry is the first in the index
         * that is not less than the key.
         */
        private static boolean startsBefore(HFileBlock index, int entry, Slice key) {
            return entry > 0 && (entry == index.size() || !index.matches(entry, key, SearchMode.EXACT));
        }

        private static Extent extent(HFileBlock index, int entry) {
            ByteCursor pointer = new ByteCursor(index.value(entry));
            return new Extent(pointer.readLong(), pointer.readInt());
        }

        /**
         * Finds out how the file is sorted by trying both orders. The right one finds every matching cell, whereas the
         * wrong one may find none, or only some where the matches span blocks.
         */
        private KeyOrder orderFindingMost(Slice key) {
            return Collections.max(
                    List.of(KeyOrder.values()), comparingInt(order -> descend(root, levels, key, order, (_, _) -> {})));
        }

        /**
         * Reports the matching cells in or below the block, and returns their number.
         *
         * @param level the block's height in the tree, which is zero for a data block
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
