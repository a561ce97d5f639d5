/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.log;

import static io.airlift.slice.SizeOf.estimatedSizeOf;

import com.google.common.primitives.Ints;
import io.hudinative.format.cache.CacheType;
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
import java.util.function.Supplier;

/**
 * Opens a slice's log files, and picks the blocks that belong to the snapshot. Blocks of failed, rolled back or later
 * commits are left out. Logs that fit the merge budget are decoded whole, and larger ones are streamed.
 */
public final class SliceLogs implements AutoCloseable {
    private static final int MAX_FETCHED_BYTES = 1 << 30;
    // This much is fetched from each end of a log. It is enough for a header with the positions of 50,000 records.
    private static final int HEAD_AND_TAIL_BYTES = 128 << 10;
    // A merge holds the logs' bytes, their decoded columns and its own state at the same time.
    private static final int HELD_BYTES_PER_LOG_BYTE = 2;

    private static final CacheType<LengthKey, StoredFile> LENGTHS =
            new CacheType<>("logLengths", (key, file) -> 2 * estimatedSizeOf(file.path()));

    private final ReadContext context;
    private final FileSlice slice;
    private final List<LogFile> logs;
    private final List<OpenLogFile> files;
    private final Access access;
    private boolean fitsMemory;
    private final Reservation memory;
    private long heldBytes;
    private List<LogSource> blocks;

    private record LengthKey(String queryId, String scope, String path) {}

    /** Says how much of the logs the caller expects to read, which decides how they are fetched. */
    public enum Access {
        ALL_RECORDS,
        /** Only some records, or only the blocks' headers, will be read. */
        FEW_RECORDS
    }

    /**
     * Opens the logs at their current lengths. Before table version 8, a log can be appended to, so the length that the
     * slice records may be out of date.
     */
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
        return context.definition().appendableLogs()
                ? context.table()
                        .parallel()
                        .map(
                                slice.logs(),
                                log -> log.withRealLength(stat(
                                                context,
                                                log.stored(slice.partition()).path())
                                        .length()))
                : slice.logs();
    }

    /**
     * Asks storage about a log once in a query. All the query's commits were complete before it began, so one answer
     * serves every state of the slice that a change feed opens.
     */
    private static StoredFile stat(ReadContext context, String path) {
        TableAccess table = context.table();
        Supplier<StoredFile> request = () -> table.storage().stat(path).orElseThrow(() -> table.missing(path));
        return context.options()
                .queryId()
                .map(query -> table.cache(LENGTHS)
                        .get(new LengthKey(query, table.storage().cacheScope(), path), request))
                .orElseGet(request);
    }

    public List<LogFile> logs() {
        return logs;
    }

    /** Returns the snapshot's blocks, oldest first. */
    public List<LogSource> blocks() {
        if (blocks == null) {
            // Files whose block lists are not cached have to be read, so they are read in parallel.
            List<OpenLogFile> unread =
                    files.stream().filter(file -> !file.scanned()).toList();
            context.table().parallel().forEach(unread, file -> {
                if (access == Access.FEW_RECORDS) {
                    file.fetchEnds(HEAD_AND_TAIL_BYTES, HEAD_AND_TAIL_BYTES);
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

    /** Fetches the files of these blocks in parallel, each with one request, if the logs fit the merge budget. */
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

    /**
     * Fails if a log has lost records. A log that is shorter than its commits recorded is still accepted if it holds as
     * many entries as they wrote, because the recorded length can be too high.
     */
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

    /**
     * Returns whether the logs may be decoded whole. That can become false during a read, once compressed blocks have
     * decoded to more than the budget.
     */
    public synchronized boolean fitsMemory() {
        return fitsMemory && heldBytes <= context.options().mergeMemoryBytes();
    }

    /** Returns whether this many more decoded bytes fit the budget. After one refusal, the logs are always streamed. */
    synchronized boolean admits(long bytes) {
        fitsMemory &= heldBytes + bytes <= context.options().mergeMemoryBytes();
        return fitsMemory;
    }

    /** Reports decoded data that stays in memory until these logs are closed. */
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
