/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.encoding;

import static io.hudinative.format.encoding.MalformedException.checkFormat;

import io.airlift.compress.v3.Decompressor;
import io.airlift.slice.Slice;
import io.hudinative.adapter.ParquetCalls;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;

/**
 * Writes gzip data, and inflates gzip data of a known size, such as a Parquet page or an HFile block. It uses libdeflate where the platform
 * has it, which is two to three times as fast as the JDK's streams.
 */
public final class Gzip {
    private static final byte[] MINIMAL_HEADER = {0x1F, (byte) 0x8B, Deflater.DEFLATED, 0, 0, 0, 0, 0, 0, 0};
    private static final int HEADER_BYTES = MINIMAL_HEADER.length;
    private static final int TRAILER_BYTES = 8;
    private static final int MAX_DEFLATE_RATIO = 1032;
    private static final ThreadLocal<Decompressor> INFLATER = ThreadLocal.withInitial(ParquetCalls::newInflater);

    private Gzip() {}

    /** Returns the inflated data, which has been verified against the checksum in gzip's trailer. */
    public static byte[] inflate(Slice compressed, int size) {
        checkFormat(
                size >= 0 && size <= (long) compressed.length() * MAX_DEFLATE_RATIO,
                "compressed data has the wrong size");
        byte[] data = new byte[size];
        if (compressed.length() > HEADER_BYTES + TRAILER_BYTES && inflateSingleMember(compressed, data)) {
            return data;
        }
        // Parquet allows a page to consist of several gzip members, and a gzip header may have optional fields. The
        // JDK's stream reads both, and says what is wrong with damaged data. It checks the checksum at the end.
        try (InputStream stream = new GZIPInputStream(compressed.getInput(), Math.max(1, compressed.length()))) {
            checkFormat(
                    stream.readNBytes(data, 0, size) == size && stream.read() < 0,
                    "compressed data has the wrong size");
            return data;
        } catch (IOException e) {
            throw new MalformedException("compressed data does not inflate", e);
        }
    }

    /**
     * Inflates the form that Java and Hadoop write, one member with a minimal header, and returns whether the checksum
     * confirms the result. The binding to libdeflate takes raw deflate data only, so header and trailer are cut off.
     */
    private static boolean inflateSingleMember(Slice compressed, byte[] data) {
        int trailer = compressed.length() - TRAILER_BYTES;
        int start = compressed.byteArrayOffset() + HEADER_BYTES;
        try {
            int size = INFLATER.get()
                    .decompress(compressed.byteArray(), start, trailer - HEADER_BYTES, data, 0, data.length);
            CRC32 checksum = new CRC32();
            checksum.update(data);
            return size == data.length && (int) checksum.getValue() == compressed.getInt(trailer);
        } catch (RuntimeException _) {
            return false;
        }
    }

    /** Compresses at the fastest level. The higher ones take several times as long, and gain little on an index. */
    public static byte[] deflate(Slice data) {
        CRC32 checksum = new CRC32();
        checksum.update(data.toByteBuffer());
        Slice deflated = ParquetCalls.deflateFast(data);
        return ByteBuffer.allocate(HEADER_BYTES + deflated.length() + TRAILER_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(MINIMAL_HEADER)
                .put(deflated.toByteBuffer())
                .putInt((int) checksum.getValue())
                .putInt(data.length())
                .array();
    }
}
