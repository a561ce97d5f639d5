/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.encoding;

import static io.airlift.slice.Slices.wrappedBuffer;
import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.lang.Math.ceilDiv;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import io.airlift.slice.Slices;
import io.hudinative.format.cache.Retained;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The bloom filter of record keys that Hudi writes for a base file. The type SIMPLE is one filter in Hadoop's
 * serialized form. The type DYNAMIC_V0 is a list of them, which grows as the writer adds keys.
 */
public final class BloomFilter implements Retained {
    private static final int MAX_HASHES = 256;
    private static final int MURMUR = 1;
    private static final int MULTIPLIER = 0x5bd1e995;

    // These give one false match in 5,000 lookups. Hudi's 30 hashes would take longer than writing the file.
    private static final int WRITTEN_BITS_PER_KEY = 20;
    private static final int WRITTEN_HASHES = 7;

    // Every reader of the file fetches the filter with the footer.
    private static final int MAX_WRITTEN_BITS = 12 << 20;

    private record Bits(int hashCount, int bitCount, Slice bits) {}

    private final List<Bits> filters;

    private BloomFilter(List<Bits> filters) {
        this.filters = filters;
    }

    public static BloomFilter decode(Slice base64, String type) {
        ByteCursor in;
        try {
            in = new ByteCursor(wrappedBuffer(Base64.getDecoder().decode(base64.getBytes())));
        } catch (IllegalArgumentException e) {
            throw new MalformedException("a bloom filter is not base64", e);
        }
        int count = 1;
        if (!type.equals("SIMPLE")) {
            checkFormat(type.equals("DYNAMIC_V0"), "a bloom filter is of an unknown type");
            // Skip the parameters, which each filter repeats, and two counts of keys.
            in.take(13 + 2 * Integer.BYTES);
            count = in.readInt();
        }
        List<Bits> filters = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            checkFormat(in.readInt() == -1, "a bloom filter is of an unknown version");
            int hashCount = in.readInt();
            int hashType = in.readByte();
            int bitCount = in.readInt();
            checkFormat(
                    hashType == MURMUR && hashCount > 0 && hashCount <= MAX_HASHES && bitCount > 0,
                    "a bloom filter has unknown parameters");
            filters.add(new Bits(hashCount, bitCount, in.readSlice((bitCount + 7L) / 8)));
        }
        checkFormat(count > 0 && in.remaining() == 0, "a bloom filter has the wrong size");
        return new BloomFilter(filters);
    }

    /** Writes the filter in the fact store's form, which {@link #readFrom} reads. */
    public void writeTo(SliceOutput out) {
        filters.forEach(filter ->
                out.appendInt(filter.hashCount()).appendInt(filter.bitCount()).writeBytes(filter.bits()));
    }

    public static BloomFilter readFrom(SliceInput in) {
        List<Bits> filters = new ArrayList<>();
        while (in.isReadable()) {
            int hashCount = in.readInt();
            int bitCount = in.readInt();
            filters.add(new Bits(
                    hashCount,
                    bitCount,
                    in.readSlice(ceilDiv(bitCount, Byte.SIZE)).copy()));
        }
        return new BloomFilter(filters);
    }

    public boolean mayContain(Slice key) {
        for (Bits filter : filters) {
            if (mayContain(filter, key)) {
                return true;
            }
        }
        return false;
    }

    private static boolean mayContain(Bits filter, Slice key) {
        int hash = 0;
        for (int round = 0; round < filter.hashCount(); round++) {
            hash = murmur2(key, hash);
            int bit = Math.abs(hash % filter.bitCount());
            if ((filter.bits().getByte(bit >>> 3) & (1 << (bit & 7))) == 0) {
                return false;
            }
        }
        return true;
    }

    /**
     * Computes Hadoop's variant of MurmurHash2. Standard implementations give other hashes, because Hadoop takes the
     * trailing bytes in reverse order and sign-extends them.
     */
    private static int murmur2(Slice key, int seed) {
        int length = key.length();
        int hash = seed ^ length;
        for (int offset = 0; offset + Integer.BYTES <= length; offset += Integer.BYTES) {
            int word = key.getInt(offset) * MULTIPLIER;
            hash = hash * MULTIPLIER ^ (word ^ word >>> 24) * MULTIPLIER;
        }
        int tail = length % Integer.BYTES;
        for (int back = 1; back <= tail; back++) {
            hash ^= key.getByte(length - back) << (8 * (back - 1));
        }
        hash = tail == 0 ? hash : hash * MULTIPLIER;
        hash = (hash ^ hash >>> 13) * MULTIPLIER;
        return hash ^ hash >>> 15;
    }

    @Override
    public long retainedBytes() {
        return filters.stream()
                .mapToLong(filter -> 100 + filter.bits().length())
                .sum();
    }

    /** Returns an empty filter with room for this many keys. */
    public static BloomFilter forKeys(long count) {
        int bitCount = Math.clamp(count * WRITTEN_BITS_PER_KEY, Long.SIZE, MAX_WRITTEN_BITS);
        int hashCount = Math.clamp(Math.round(Math.log(2) * bitCount / Math.max(1, count)), 1, WRITTEN_HASHES);
        return new BloomFilter(List.of(new Bits(hashCount, bitCount, Slices.allocate(ceilDiv(bitCount, Byte.SIZE)))));
    }

    /** Adds a key to a filter from {@link #forKeys}. */
    public void add(Slice key) {
        Bits filter = filters.getFirst();
        byte[] bits = filter.bits().byteArray();
        int hash = 0;
        for (int round = 0; round < filter.hashCount(); round++) {
            hash = murmur2(key, hash);
            int bit = Math.abs(hash % filter.bitCount());
            bits[bit >>> 3] |= (byte) (1 << (bit & 7));
        }
    }

    /** Returns the type of {@link #encode}'s text. */
    public String type() {
        return filters.size() == 1 ? "SIMPLE" : "DYNAMIC_V0";
    }

    /** The inverse of {@link #decode}. */
    public String encode() {
        ByteArrayDataOutput out = ByteStreams.newDataOutput();
        if (filters.size() > 1) {
            writeParameters(filters.getFirst(), out);
            // The counts of keys matter only to a writer that goes on adding.
            IntStream.of(0, 0, filters.size()).forEach(out::writeInt);
        }
        for (Bits filter : filters) {
            writeParameters(filter, out);
            out.write(filter.bits().getBytes());
        }
        return Base64.getEncoder().encodeToString(out.toByteArray());
    }

    private static void writeParameters(Bits filter, ByteArrayDataOutput out) {
        out.writeInt(-1);
        out.writeInt(filter.hashCount());
        out.writeByte(MURMUR);
        out.writeInt(filter.bitCount());
    }
}
