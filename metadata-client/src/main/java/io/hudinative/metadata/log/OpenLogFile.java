/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.log;

import io.hudinative.metadata.cache.CacheType;
import io.hudinative.metadata.storage.EmbeddedBytes;
import io.hudinative.metadata.storage.FileBytes;
import io.hudinative.metadata.storage.FileIdentity;
import io.hudinative.metadata.storage.MeteredBytes;
import io.hudinative.metadata.storage.StorageErrors;
import io.hudinative.metadata.storage.StoredFile;
import io.hudinative.metadata.storage.TableAccess;
import io.hudinative.metadata.storage.TableStorage;
import io.hudinative.metadata.storage.WindowedBytes;
import java.util.List;
import java.util.stream.Stream;

/** One log file, for one thread. Its block list is cached, so it is often never read at all. */
public final class OpenLogFile implements AutoCloseable {
    private static final CacheType<Key, List<LogBlock>> BLOCKS = new CacheType<>(
            "logBlocks",
            (key, blocks) -> key.file().retainedBytes() + 50L * key.committed().size() + weigh(blocks));
    private static final int HEADER_WINDOW_BYTES = 64 << 10;

    private final TableAccess table;
    private final LogFile log;
    private final StoredFile file;
    private final WindowedBytes bytes;
    private List<LogBlock> blocks;

    private static long weigh(List<LogBlock> blocks) {
        Stream<RecordPositions> positions = blocks.stream().flatMap(block -> block.positions().stream());
        return 300L * blocks.size()
                + positions.mapToLong(some -> some.encoded().length()).sum();
    }

    private record Key(FileIdentity file, List<LogFile.ByteRange> committed) {}

    /** @param wholeFileBytes a file up to this size is read with one request, and held until it is closed */
    public OpenLogFile(TableAccess table, String partition, LogFile log, int wholeFileBytes) {
        this(table, partition, log, table.storage().open(log.stored(partition)), wholeFileBytes);
    }

    public OpenLogFile(TableAccess table, String partition, LogFile log, FileBytes content, int wholeFileBytes) {
        this.table = table;
        this.log = log;
        this.file = log.stored(partition);
        this.bytes = new WindowedBytes(
                new MeteredBytes(content, table.counters()),
                Math.max(HEADER_WINDOW_BYTES, file.length() <= wholeFileBytes ? wholeFileBytes : 0));
    }

    /** Before table version 8 a log can grow after its size was recorded, and the record can be too high. */
    public static LogFile withRealLength(TableStorage storage, String partition, LogFile log) {
        String path = log.stored(partition).path();
        long length = storage.stat(path)
                .orElseThrow(() -> StorageErrors.missing(storage.location(), path, null))
                .length();
        LogFile real = log.withLength(length);
        return length >= log.length() || real.entriesInDoubt() > 0 ? real : log;
    }

    public StoredFile file() {
        return file;
    }

    /** Whether {@link #blocks} needs no read. */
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
