/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.encoding;

import static io.hudinative.format.encoding.MalformedException.checkFormat;

import io.airlift.compress.v3.Decompressor;
import io.airlift.slice.Slice;
import io.hudinative.adapter.ParquetCalls;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.BiPredicate;
import java.util.zip.CRC32;
import java.util.zip.GZIPInputStream;

/** Inflates gzip data of a known size in one call. With libdeflate that is two to three times as fast as the JDK's streams. */
public final class Gzip {
    private static final int HEADER_BYTES = 10;
    private static final int TRAILER_BYTES = 8;
    // The magic, the deflate method and no optional fields, as Java and Hadoop write them.
    private static final int PLAIN_HEADER = 0x00088B1F;
    private static final int MAX_DEFLATE_RATIO = 1032;
    private static final ThreadLocal<Decompressor> INFLATER = ThreadLocal.withInitial(ParquetCalls::newInflater);

    private Gzip() {}

    /** The data has been held against gzip's own checksum. */
    public static byte[] inflate(Slice compressed, int size) {
        return inflate(compressed, size, Gzip::checksumFits);
    }

    /** For data that a checksum of its compressed form has already vouched for. */
    public static byte[] inflateChecked(Slice compressed, int size) {
        return inflate(compressed, size, (_, _) -> true);
    }

    private static byte[] inflate(Slice compressed, int size, BiPredicate<Slice, byte[]> check) {
        checkFormat(
                size >= 0 && size <= (long) compressed.length() * MAX_DEFLATE_RATIO,
                "compressed data has the wrong size");
        byte[] data = new byte[size];
        if (!inflatePlain(compressed, data) || !check.test(compressed, data)) {
            inflateAnyForm(compressed, data);
        }
        return data;
    }

    private static boolean inflatePlain(Slice compressed, byte[] data) {
        int length = compressed.length() - HEADER_BYTES - TRAILER_BYTES;
        int start = compressed.byteArrayOffset() + HEADER_BYTES;
        try {
            return length > 0
                    && compressed.getInt(0) == PLAIN_HEADER
                    && INFLATER.get().decompress(compressed.byteArray(), start, length, data, 0, data.length)
                            == data.length;
        } catch (RuntimeException _) {
            // The stream reader words the fault.
            return false;
        }
    }

    private static boolean checksumFits(Slice compressed, byte[] data) {
        CRC32 checksum = new CRC32();
        checksum.update(data);
        return (int) checksum.getValue() == compressed.getInt(compressed.length() - TRAILER_BYTES);
    }

    /** With optional header fields, or in several members. */
    private static void inflateAnyForm(Slice compressed, byte[] data) {
        try (InputStream stream = new GZIPInputStream(compressed.getInput(), Math.max(1, compressed.length()))) {
            // Reading to the end is what checks the checksum.
            checkFormat(
                    stream.readNBytes(data, 0, data.length) == data.length && stream.read() < 0,
                    "compressed data has the wrong size");
        } catch (IOException e) {
            throw new MalformedException("compressed data does not inflate", e);
        }
    }
}
