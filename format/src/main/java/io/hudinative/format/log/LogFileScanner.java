/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.log;

import static io.airlift.slice.Slices.utf8Slice;
import static io.hudinative.format.encoding.MalformedException.checkFormat;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import io.airlift.slice.Slice;
import io.hudinative.format.avro.AvroSchemas;
import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.time.InstantTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Finds the blocks of a log file and reads their headers. It skips the incomplete blocks that failed writes leave
 * behind, and rejects any other damage.
 */
public final class LogFileScanner {
    private static final Slice MAGIC = utf8Slice("#HUDI#");
    private static final int PREAMBLE_BYTES = MAGIC.length() + Long.BYTES;
    private static final int MAX_HEADER_VALUE_BYTES = 64 << 20;
    private static final int SEARCH_BYTES = 1 << 20;

    private static final int INSTANT = 0;
    private static final int ROLLBACK_TARGET = 1;
    private static final int SCHEMA = 2;
    private static final int COMMAND = 3;
    private static final int COMPACTED_INSTANTS = 4;
    private static final int POSITIONS = 5;
    private static final int PARTIAL = 7;
    private static final int POSITIONS_BASE_INSTANT = 8;

    private final FileBytes file;
    private final boolean archive;
    private long position;

    private LogFileScanner(FileBytes file, boolean archive) {
        this.file = file;
        this.archive = archive;
    }

    public static List<LogBlock> scan(FileBytes file, List<LogFile.ByteRange> committed) {
        ImmutableList.Builder<LogBlock> blocks = ImmutableList.builder();
        new LogFileScanner(file, false).scanFrom(0, committed, blocks::add);
        return blocks.build();
    }

    /**
     * Finds the blocks that begin at or after the offset in a log file of the archived timeline. Unlike the blocks of
     * data logs, these need not name an instant.
     */
    public static void scanArchive(FileBytes file, long offset, Consumer<LogBlock> blocks) {
        LogFileScanner scanner = new LogFileScanner(file, true);
        scanner.scanFrom(offset == 0 ? 0 : scanner.findMagic(offset), List.of(), blocks);
    }

    private void scanFrom(long offset, List<LogFile.ByteRange> committed, Consumer<LogBlock> blocks) {
        long start = offset;
        while (start < file.length()) {
            OptionalLong end = endOfWholeBlock(start);
            if (end.isPresent()) {
                blocks.accept(readBlock(start, end.getAsLong()));
                start = end.getAsLong();
            } else {
                start = skipTornBlock(start, committed);
            }
        }
    }

    private OptionalLong endOfWholeBlock(long start) {
        if (file.length() - start < PREAMBLE_BYTES) {
            return OptionalLong.empty();
        }
        ByteCursor preamble = new ByteCursor(file.read(start, PREAMBLE_BYTES));
        boolean magic = preamble.readSlice(MAGIC.length()).equals(MAGIC);
        long length = preamble.readLong();
        if (!magic || length < Long.BYTES || length > file.length() - start - PREAMBLE_BYTES) {
            return OptionalLong.empty();
        }
        long end = start + PREAMBLE_BYTES + length;
        return new ByteCursor(file.read(end - Long.BYTES, Long.BYTES)).readLong() == length + MAGIC.length()
                ? OptionalLong.of(end)
                : OptionalLong.empty();
    }

    /** Returns the offset of the next block after broken bytes, provided that a failed write can explain them. */
    private long skipTornBlock(long start, List<LogFile.ByteRange> committed) {
        int available = (int) Math.min(MAGIC.length(), file.length() - start);
        boolean begunAsBlock = file.read(start, available).equals(MAGIC.slice(0, available));
        long next = findMagic(start + 1);
        if ((!begunAsBlock && next - start >= MAGIC.length())
                || committed.stream().anyMatch(range -> range.start() < next && start < range.end())) {
            throw new MalformedException("the log block at offset %s is corrupt".formatted(start));
        }
        return next;
    }

    private long findMagic(long from) {
        int size = 1 << 10;
        for (long start = from; start <= file.length() - MAGIC.length(); ) {
            Slice chunk = file.read(start, (int) Math.min(size, file.length() - start));
            int found = chunk.indexOf(MAGIC);
            if (found >= 0) {
                return start + found;
            }
            start += chunk.length() - MAGIC.length() + 1;
            size = Math.min(2 * size, SEARCH_BYTES);
        }
        return file.length();
    }

    private LogBlock readBlock(long start, long end) {
        position = start + PREAMBLE_BYTES;
        checkFormat(next(Integer.BYTES, end).readInt() == 1, "a log block's format version is not 1");
        int code = next(Integer.BYTES, end).readInt();
        LogBlock.Type type = switch (code) {
            case 0 -> LogBlock.Type.COMMAND;
            case 1 -> LogBlock.Type.DELETE;
            case 3 -> LogBlock.Type.AVRO;
            case 4 -> LogBlock.Type.HFILE;
            case 5 -> LogBlock.Type.PARQUET;
            case 6 -> LogBlock.Type.CHANGES;
            default -> throw new MalformedException("a log block is of an unknown type");
        };
        Map<Integer, Slice> header = readHeader(end);
        long contentLength = next(Long.BYTES, end).readLong();
        checkFormat(contentLength >= 0 && contentLength <= end - position, "a log block's content runs past its end");

        Function<Integer, Optional<String>> text =
                key -> Optional.ofNullable(header.get(key)).map(Slice::toStringUtf8);

        String instant = text.apply(INSTANT).orElse("");
        checkFormat(
                (archive || !instant.isEmpty()) && CharMatcher.inRange('0', '9').matchesAllOf(instant),
                "a log block names no instant");
        boolean rollback = type == LogBlock.Type.COMMAND;
        checkFormat(
                !rollback || (text.apply(COMMAND).equals(Optional.of("0")) && header.containsKey(ROLLBACK_TARGET)),
                "a command block is not a rollback");
        return new LogBlock(
                type,
                InstantTime.of(instant),
                rollback || type == LogBlock.Type.DELETE
                        ? Optional.empty()
                        : text.apply(SCHEMA).map(AvroSchemas::parse),
                text.apply(PARTIAL).map(Boolean::parseBoolean).orElse(false),
                text.apply(ROLLBACK_TARGET).filter(_ -> rollback).map(InstantTime::of),
                Splitter.on(',')
                        .omitEmptyStrings()
                        .splitToStream(text.apply(COMPACTED_INSTANTS).orElse(""))
                        .map(InstantTime::of)
                        .toList(),
                text.apply(POSITIONS_BASE_INSTANT)
                        .filter(_ -> header.containsKey(POSITIONS))
                        .map(base -> new RecordPositions(
                                InstantTime.of(base), header.get(POSITIONS).copy())),
                position,
                contentLength);
    }

    private Map<Integer, Slice> readHeader(long end) {
        Map<Integer, Slice> header = new HashMap<>();
        for (int count = next(Integer.BYTES, end).readInt(); count > 0; count--) {
            ByteCursor entry = next(2 * Integer.BYTES, end);
            int key = entry.readInt();
            int length = entry.readInt();
            if (length > MAX_HEADER_VALUE_BYTES && length <= end - position) {
                throw MalformedException.pastLimit("a log block's header is larger than the limit of 64MB");
            }
            header.put(key, next(length, end).readSlice(length));
        }
        return header;
    }

    private ByteCursor next(int length, long end) {
        checkFormat(length >= 0 && length <= end - position, "a log block's header runs past its end");
        ByteCursor bytes = new ByteCursor(file.read(position, length));
        position += length;
        return bytes;
    }
}
