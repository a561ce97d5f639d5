/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.spool;

import static com.google.common.base.Preconditions.checkState;
import static io.airlift.slice.Slices.wrappedBuffer;
import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.hudinative.reader.page.Blocks;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.DictionaryBlock;
import io.trino.spi.type.Type;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Sorts rows into piles, such as one for each partition, and keeps their order within a pile. What does not fit into
 * memory waits in a temporary file, which has no name, and so vanishes even if the process is killed.
 */
public final class RowSpool<K> implements AutoCloseable {
    private static final int EXPECTED_ROWS = 16;
    // Fewer rows than this are joined into a larger page.
    private static final int ROWS_OF_OWN_PAGE = 256;

    private final PageBytes codec;
    private final long memoryLimit;
    private final Map<K, Pile> piles = new LinkedHashMap<>();
    private FileChannel file;
    private long fileBytes;
    private long memoryBytes;

    private record Extent(long start, int length) {}

    private static final class Pile {
        private final List<Extent> stored = new ArrayList<>();
        private final List<Page> pages = new ArrayList<>();
        private PageBuilder open;

        void endPage() {
            if (open != null) {
                pages.add(open.build());
                open = null;
            }
        }
    }

    public RowSpool(List<Type> types, long memoryLimit) {
        this.codec = new PageBytes(types);
        this.memoryLimit = memoryLimit;
    }

    public synchronized void add(K key, Page rows) {
        if (rows.getPositionCount() == 0) {
            return;
        }
        Pile pile = piles.computeIfAbsent(key, _ -> new Pile());
        if (rows.getPositionCount() >= ROWS_OF_OWN_PAGE) {
            pile.endPage();
            pile.pages.add(compact(rows));
            memoryBytes += pile.pages.getLast().getRetainedSizeInBytes();
        } else {
            append(rows, pile);
        }
        if (memoryBytes > memoryLimit) {
            spill();
        }
    }

    private void append(Page rows, Pile pile) {
        memoryBytes -= pile.open == null ? 0 : pile.open.getRetainedSizeInBytes();
        pile.open = pile.open == null
                ? new PageBuilder(Math.max(EXPECTED_ROWS, rows.getPositionCount()), codec.types())
                : pile.open;
        Blocks.appendAll(rows, pile.open);
        memoryBytes += pile.open.getRetainedSizeInBytes();
        if (pile.open.isFull()) {
            pile.endPage();
        }
    }

    /** Returns the rows in blocks that hold on to no other rows. Channels that share a block, as a record key and its column do, share the copy. */
    private static Page compact(Page rows) {
        IdentityHashMap<Block, Block> copies = new IdentityHashMap<>();
        Block[] blocks = new Block[rows.getChannelCount()];
        Arrays.setAll(
                blocks,
                channel -> copies.computeIfAbsent(
                        rows.getBlock(channel),
                        block -> block instanceof DictionaryBlock picked
                                ? picked.getDictionary()
                                        .copyPositions(
                                                picked.getRawIds(), picked.getRawIdsOffset(), picked.getPositionCount())
                                : block.copyRegion(0, block.getPositionCount())));
        return new Page(rows.getPositionCount(), blocks);
    }

    public synchronized List<K> keys() {
        return List.copyOf(piles.keySet());
    }

    /** Returns a pile's pages, which can be read several times and by several threads, once no more are added. */
    public synchronized Iterable<Page> pages(K key) {
        Pile pile = piles.get(key);
        pile.endPage();
        return Iterables.concat(Lists.transform(pile.stored, this::read), pile.pages);
    }

    /** Returns about how many bytes a pile's rows take. */
    public synchronized long bytes(K key) {
        Pile pile = piles.get(key);
        pile.endPage();
        return pile.stored.stream().mapToLong(Extent::length).sum()
                + pile.pages.stream().mapToLong(Page::getRetainedSizeInBytes).sum();
    }

    public synchronized long memoryBytes() {
        return memoryBytes;
    }

    public synchronized long fileBytes() {
        return fileBytes;
    }

    private void spill() {
        try {
            if (file == null) {
                file = FileChannel.open(
                        Files.createTempFile("hudi-rows", ""),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
            }
            for (Pile pile : piles.values()) {
                pile.endPage();
                for (Page page : pile.pages) {
                    ByteBuffer bytes = codec.encode(page).toByteBuffer();
                    pile.stored.add(new Extent(fileBytes, bytes.remaining()));
                    while (bytes.hasRemaining()) {
                        fileBytes += file.write(bytes, fileBytes);
                    }
                }
                pile.pages.clear();
            }
            memoryBytes = 0;
        } catch (IOException e) {
            throw failed(e);
        }
    }

    private Page read(Extent extent) {
        ByteBuffer bytes = ByteBuffer.allocate(extent.length());
        try {
            while (bytes.hasRemaining()) {
                checkState(file.read(bytes, extent.start() + bytes.position()) >= 0, "the temporary file is cut short");
            }
        } catch (IOException e) {
            throw failed(e);
        }
        return codec.decode(wrappedBuffer(bytes.array()));
    }

    @Override
    public void close() {
        clear();
    }

    /** Drops all rows, after which the spool can take others. */
    public synchronized void clear() {
        piles.clear();
        memoryBytes = 0;
        fileBytes = 0;
        try (FileChannel _ = file) {
            file = null;
        } catch (IOException e) {
            throw failed(e);
        }
    }

    private static TrinoException failed(IOException cause) {
        return new TrinoException(HUDI_WRITE_FAILED, "Cannot keep rows in the temporary folder: " + cause, cause);
    }
}
