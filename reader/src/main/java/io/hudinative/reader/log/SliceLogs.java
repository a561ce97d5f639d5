/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.log;

import com.google.common.primitives.Ints;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.log.LiveBlock;
import io.hudinative.format.log.LogBlock;
import io.hudinative.format.log.LogFile;
import io.hudinative.format.log.OpenLogFile;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.Reservation;
import java.util.List;

/** The blocks of a slice's logs that count. Logs that fit the merge budget are decoded whole; larger ones are streamed. */
public final class SliceLogs implements AutoCloseable {
    private static final int MAX_FETCHED_BYTES = 1 << 30;
    // Enough for the positions of 50,000 records.
    private static final int END_BYTES = 128 << 10;
    // Their bytes, their decoded columns and the fold are all held at once.
    private static final int HELD_BYTES_PER_LOG_BYTE = 2;

    private final ReadContext context;
    private final FileSlice slice;
    private final List<LogFile> logs;
    private final List<OpenLogFile> files;
    private final Access access;
    private boolean fitsMemory;
    private final Reservation memory;
    private long heldBytes;
    private List<LogSource> blocks;

    /** How much of the logs is wanted. */
    public enum Access {
        ALL_RECORDS,
        /** Or only the blocks' headers. */
        FEW_RECORDS
    }

    /** At the lengths that the logs have now. */
    public static SliceLogs open(ReadContext context, FileSlice slice, Access access) {
        return new SliceLogs(context, slice, withRealLengths(context, slice), access);
    }

    public SliceLogs(ReadContext context, FileSlice slice, List<LogFile> logs, Access access) {
        this.context = context;
        this.slice = slice;
        this.logs = logs;
        this.access = access;
        long budget = context.options().mergeMemoryBytes();
        this.fitsMemory = logs.stream().mapToLong(LogFile::length).sum() * HELD_BYTES_PER_LOG_BYTE <= budget;
        int wholeFileBytes = fitsMemory && access == Access.ALL_RECORDS ? Ints.saturatedCast(budget) : 0;
        this.files = logs.stream()
                .map(log -> new OpenLogFile(context.table(), slice.partition(), log, wholeFileBytes))
                .toList();
        this.memory = context.reserve(SliceLogs.class);
    }

    private static List<LogFile> withRealLengths(ReadContext context, FileSlice slice) {
        TableAccess table = context.table();
        return context.definition().appendableLogs()
                ? table.parallel()
                        .map(slice.logs(), log -> OpenLogFile.withRealLength(table.storage(), slice.partition(), log))
                : slice.logs();
    }

    public List<LogFile> logs() {
        return logs;
    }

    /** In the order in which they apply. */
    public List<LogSource> blocks() {
        if (blocks == null) {
            // Only files that are not cached are read, and those are worth overlapping.
            List<OpenLogFile> unread =
                    files.stream().filter(file -> !file.scanned()).toList();
            context.table().parallel().forEach(unread, file -> {
                if (access == Access.FEW_RECORDS) {
                    file.fetchEnds(END_BYTES, END_BYTES);
                }
                file.blocks();
            });
            List<LiveBlock> live =
                    LiveBlock.choose(files.stream().map(OpenLogFile::blocks).toList(), slice.committed()::contains);
            blocks = live.stream()
                    .map(block -> source(files.get(block.file()), block.block()))
                    .toList();
            hold(0);
            logs.forEach(this::checkWhole);
        }
        return blocks;
    }

    /** Fetches the files of these blocks at the same time, each with one request, if the logs fit the budget. */
    public void fetch(List<LogSource> wanted) {
        if (fitsMemory() && logs.stream().allMatch(log -> log.length() <= MAX_FETCHED_BYTES)) {
            context.table()
                    .parallel()
                    .forEach(
                            wanted.stream()
                                    .map(block -> block.origin.file())
                                    .distinct()
                                    .toList(),
                            OpenLogFile::fetchWhole);
            hold(0);
        }
    }

    /** A log that is shorter than recorded is whole if it holds as many entries as its commits wrote. */
    private void checkWhole(LogFile log) {
        long expected = log.entriesInDoubt();
        if (expected == 0) {
            return;
        }
        StoredFile file = log.stored(slice.partition());
        long start = log.committed().stream()
                .mapToLong(LogFile.ByteRange::start)
                .min()
                .orElseThrow();
        long found = LogSource.count(blocks.stream()
                .filter(block ->
                        block.identity().file().equals(file) && block.block().contentOffset() > start)
                .toList());
        if (found < expected) {
            throw StorageErrors.damaged(
                    context.table().location(),
                    file.path(),
                    new MalformedException("its %s bytes hold %s of the %s records that were committed"
                            .formatted(log.length(), found, expected)));
        }
    }

    private LogSource source(OpenLogFile file, LogBlock block) {
        LogSource.Origin origin = new LogSource.Origin(context, this, slice.partition(), file, block);
        return switch (block.type()) {
            case DELETE -> new DeleteSource(origin);
            case AVRO -> new AvroSource(origin);
            case PARQUET -> new ParquetSource(origin);
            default ->
                throw context.unsupported("%s log blocks, in %s"
                        .formatted(block.type(), file.file().path()));
        };
    }

    /** It stops holding once compressed blocks have decoded to more than the budget. */
    public synchronized boolean fitsMemory() {
        return fitsMemory && heldBytes <= context.options().mergeMemoryBytes();
    }

    /** Whether so many more decoded bytes fit the budget. After a no, the logs are streamed. */
    synchronized boolean admits(long bytes) {
        fitsMemory &= heldBytes + bytes <= context.options().mergeMemoryBytes();
        return fitsMemory;
    }

    /** Accounts for decoded records that stay referenced until this is closed. */
    synchronized void hold(long bytes) {
        heldBytes += bytes;
        memory.setBytes(
                heldBytes + files.stream().mapToLong(OpenLogFile::retainedBytes).sum());
    }

    @Override
    public void close() {
        if (blocks != null) {
            blocks.forEach(LogSource::release);
        }
        memory.close();
        files.forEach(OpenLogFile::close);
    }
}
