/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.fact;

import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.lang.Math.ceilDiv;
import static java.lang.Math.toIntExact;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;

import com.google.common.primitives.Ints;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceOutput;
import io.airlift.slice.Slices;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * One file of the fact store. It is written once, under a name that no other file has, so nodes need no lock.
 *
 * <p>The content is cut into blocks of 16 kB, each followed by a CRC-32C that also covers the file's name and length.
 * So any part can be read and verified alone, and a file that is cut short, moved or still being written fails.
 *
 * <p>A large fact has a file to itself, whose name tells which fact it is. Small facts share a file, a pack, so that a
 * new node gets thousands of them with one request. A pack's content is the number of its facts, then each one's name
 * and length, and then their bytes.
 *
 * @param path is {@code <table>/<flush>-<time>-<random>[-<fact>].fact}, in hexadecimal
 */
record FactFile(String path, long length) {
    static final int BLOCK_BYTES = 16 << 10;
    static final Comparator<FactFile> OLDEST_FIRST = comparing(FactFile::timeAndRandom);

    private static final int FRAME_BYTES = BLOCK_BYTES + Integer.BYTES;
    private static final int INDEX_ENTRY_BYTES = FactName.BYTES + Integer.BYTES;
    private static final Pattern PATH =
            Pattern.compile("[0-9a-f]{32}/([0-9a-f]{16}-){2}[0-9a-f]{16}(-[0-9a-f]{32})?\\.fact");
    // These are the offsets of the fields in a path.
    private static final int FLUSH = 33;
    private static final int TIME = FLUSH + 17;
    private static final int FACT = TIME + 34;

    /** Where one fact lies in a file's content. */
    record Entry(FactFile file, int offset, int length) {}

    /** Whether the store made a file of this path. It leaves all others alone. */
    static boolean isOwn(String path) {
        return PATH.matcher(path).matches();
    }

    /** @param flush the time of the last {@code flush_caches} that the writer knows of */
    static FactFile create(String folder, long flush, long time, Optional<FactName> onlyFact, int contentLength) {
        String path = "%s/%016x-%016x-%016x%s.fact"
                .formatted(
                        folder,
                        flush,
                        time,
                        ThreadLocalRandom.current().nextLong(),
                        onlyFact.map(name -> "-" + name).orElse(""));
        return new FactFile(path, contentLength + (long) Integer.BYTES * ceilDiv(contentLength, BLOCK_BYTES));
    }

    long flush() {
        return HexFormat.fromHexDigitsToLong(path, FLUSH, TIME - 1);
    }

    private String timeAndRandom() {
        return path.substring(TIME);
    }

    /** Returns the file's one fact, or empty for a pack. */
    Optional<FactName> onlyFact() {
        return path.charAt(FACT - 1) == '-' ? Optional.of(FactName.parse(path.substring(FACT))) : Optional.empty();
    }

    int contentLength() {
        return Ints.saturatedCast(Math.max(0, length - Integer.BYTES * ceilDiv(length, FRAME_BYTES)));
    }

    /** Returns the offset in the file at which a block starts, or the file's end if it has no such block. */
    long startOf(int block) {
        return Math.min(length, (long) block * FRAME_BYTES);
    }

    byte[] addChecksums(Slice content) {
        Slice framed = Slices.allocate(toIntExact(length));
        SliceOutput out = framed.getOutput();
        for (int start = 0; start < content.length(); start += BLOCK_BYTES) {
            Slice block = content.slice(start, Math.min(BLOCK_BYTES, content.length() - start));
            out.writeBytes(block);
            out.writeInt(checksum(start / BLOCK_BYTES, block));
        }
        return framed.byteArray();
    }

    /** Verifies consecutive blocks as they are stored, and returns their content. */
    Slice verify(int firstBlock, Slice framed) {
        SliceOutput content = Slices.allocate(framed.length()).getOutput();
        for (int start = 0; start < framed.length(); start += FRAME_BYTES) {
            int size = Math.min(FRAME_BYTES, framed.length() - start) - Integer.BYTES;
            checkFormat(
                    size > 0
                            && framed.getInt(start + size)
                                    == checksum(firstBlock + start / FRAME_BYTES, framed.slice(start, size)),
                    "a block does not match its checksum");
            content.writeBytes(framed, start, size);
        }
        return content.slice();
    }

    private int checksum(int number, Slice block) {
        CRC32C checksum = new CRC32C();
        checksum.update((path + " " + length + " " + number).getBytes(UTF_8));
        checksum.update(block.toByteBuffer());
        return (int) checksum.getValue();
    }

    static Slice pack(Map<FactName, Slice> facts) {
        int bytes = facts.values().stream()
                .mapToInt(fact -> INDEX_ENTRY_BYTES + fact.length())
                .sum();
        SliceOutput out = Slices.allocate(Integer.BYTES + bytes).getOutput();
        out.writeInt(facts.size());
        facts.forEach((name, fact) ->
                out.appendLong(name.high()).appendLong(name.low()).writeInt(fact.length()));
        facts.values().forEach(out::writeBytes);
        return out.slice();
    }

    /** Lists the file's facts. Only a pack has to be read for that. */
    Map<FactName, Entry> entries(FactBytes content) throws IOException {
        if (onlyFact().isPresent()) {
            return Map.of(onlyFact().orElseThrow(), new Entry(this, 0, contentLength()));
        }
        int count = content.read(0, Integer.BYTES).getInt(0);
        Slice index = content.read(Integer.BYTES, count * INDEX_ENTRY_BYTES);
        Map<FactName, Entry> entries = new HashMap<>();
        int offset = Integer.BYTES + index.length();
        for (int at = 0; at < index.length(); at += INDEX_ENTRY_BYTES) {
            int size = index.getInt(at + FactName.BYTES);
            entries.put(new FactName(index.getLong(at), index.getLong(at + Long.BYTES)), new Entry(this, offset, size));
            offset += size;
        }
        return entries;
    }
}
