/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.log;

import static java.lang.Math.toIntExact;

import com.google.common.collect.Streams;
import io.airlift.slice.Slice;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.storage.EmbeddedBytes;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.storage.MeteredBytes;
import io.hudinative.format.storage.PrefetchedBytes;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import java.util.List;
import java.util.stream.Stream;

/** An open log file, for use by one thread. The list of its blocks is cached, so often the file need not be read. */
public final class OpenLogFile implements AutoCloseable {
    private static final CacheType<Key, List<LogBlock>> BLOCKS = new CacheType<>(
            "logBlocks",
            (key, blocks) -> key.file().retainedBytes() + 50L * key.committed().size() + weigh(blocks));
    private static final int HEADER_WINDOW_BYTES = 64 << 10;

    private final TableAccess table;
    private final LogFile log;
    private final StoredFile file;

    private final PrefetchedBytes bytes;
    private List<LogBlock> blocks;

    private static long weigh(List<LogBlock> blocks) {
        Stream<RecordPositions> positions = blocks.stream().flatMap(block -> block.positions().stream());
        return 300L * blocks.size()
                + positions.mapToLong(some -> some.encoded().length()).sum();
    }

    private record Key(FileIdentity file, List<LogFile.ByteRange> committed) {}

    /** @param wholeFileBytes a file up to this size is read with one request, and kept in memory until it is closed */
    public OpenLogFile(TableAccess table, String partition, LogFile log, int wholeFileBytes) {
        this.table = table;
        this.log = log;
        this.file = log.stored(partition);
        this.bytes = new PrefetchedBytes(
                open(), Math.max(HEADER_WINDOW_BYTES, file.length() <= wholeFileBytes ? wholeFileBytes : 0));
    }

    private FileBytes open() {
        return new MeteredBytes(table.storage().open(file), table.counters());
    }

    /**
     * Fetches the start and the end of the file concurrently, unless its blocks are already known. A log usually has
     * one block, and finding that needs both its header and its trailing length.
     */
    public void fetchEnds(int headBytes, int tailBytes) {
        if (scanned()) {
            return;
        }
        if (file.length() <= headBytes + tailBytes) {
            fetchWhole();
            return;
        }
        List<Long> starts = List.of(0L, file.length() - tailBytes);
        List<Slice> ends = table.parallel().map(starts, start -> {
            try (FileBytes end = open()) {
                return end.read(start, start == 0 ? headBytes : tailBytes);
            }
        });
        Streams.forEachPair(starts.stream(), ends.stream(), bytes::keep);
    }

    public void fetchWhole() {
        Slice whole = table.parse(file.path(), () -> bytes.read(0, toIntExact(file.length())));
        bytes.forget();
        bytes.keep(0, whole);
    }

    public StoredFile file() {
        return file;
    }

    /** Returns whether {@link #blocks} can answer without reading the file. */
    public boolean scanned() {
        if (blocks == null) {
            blocks = table.cache(BLOCKS).getIfPresent(key()).orElse(null);
        }
        return blocks != null;
    }

    public List<LogBlock> blocks() {
        if (blocks == null) {
            blocks = table.cache(BLOCKS)
                    .get(key(), () -> table.parse(file.path(), () -> LogFileScanner.scan(bytes, log.committed())));
        }
        return blocks;
    }

    private Key key() {
        return new Key(table.identify(file), log.committed());
    }

    public FileBytes content(LogBlock block) {
        return new EmbeddedBytes(bytes, block.contentOffset(), block.contentLength());
    }

    public long retainedBytes() {
        return bytes.retainedBytes();
    }

    @Override
    public void close() {
        bytes.close();
    }
}
