/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.hfile;

import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.airlift.slice.Slice;
import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.format.encoding.Gzip;
import io.hudinative.format.encoding.MalformedException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** The header, compression and checksums around the payload of an HFile block. */
final class BlockFraming {
    private static final int HEADER_BYTES = 33;
    private static final int MAGIC_BYTES = 8;
    private static final int MAX_BLOCK_BYTES = 512 << 20;

    static final int GZIP = 1;
    private static final int CRC32C_TYPE = 2;
    private static final int BYTES_PER_CHECKSUM = 16 << 10;
    private static final int UNCOMPRESSED = 2;

    private BlockFraming() {}

    /**
     * Returns the block's uncompressed content.
     *
     * @param stored the block as it lies in the file, which other bytes may follow
     * @param magic the eight characters with which a block of the expected kind begins
     */
    static byte[] payload(Slice stored, String magic, long codec) {
        ByteCursor in = new ByteCursor(stored);
        checkFormat(in.readString(MAGIC_BYTES).equals(magic), "an HFile block is not of the kind that its index says");
        in.readInt();
        int uncompressedSize = in.readInt();
        in.readLong();
        int checksumType = in.readByte();
        int bytesPerChecksum = in.readInt();
        int checkedSize = in.readInt();
        Slice payload = in.readSlice((long) checkedSize - HEADER_BYTES);
        if (checksumType != 0) {
            checkFormat(
                    (checksumType == 1 || checksumType == 2) && bytesPerChecksum > 0,
                    "an HFile block has an unknown kind of checksum");
            Checksum checksum = checksumType == 1 ? new CRC32() : new CRC32C();
            for (long offset = 0; offset < checkedSize; offset += bytesPerChecksum) {
                checksum.reset();
                checksum.update(stored.byteArray(), stored.byteArrayOffset() + (int) offset, (int)
                        Math.min(bytesPerChecksum, checkedSize - offset));
                checkFormat((int) checksum.getValue() == in.readInt(), "an HFile block fails its checksum");
            }
        }
        if (codec == UNCOMPRESSED) {
            checkFormat(payload.length() == uncompressedSize, "an HFile block has the wrong size");
            return payload.getBytes();
        }
        checkFormat(codec == GZIP, "it is compressed with a codec other than gzip");
        if (uncompressedSize > MAX_BLOCK_BYTES) {
            throw MalformedException.pastLimit("an HFile block is larger than the limit of 512MB");
        }
        return Gzip.inflate(payload, uncompressedSize);
    }

    /** The inverse of {@link #payload}, with gzip. */
    static byte[] frame(String magic, Slice payload, long previousOffset) {
        byte[] compressed = Gzip.deflate(payload);
        int checkedSize = HEADER_BYTES + compressed.length;
        ByteBuffer block =
                ByteBuffer.allocate(checkedSize + Integer.BYTES * Math.ceilDiv(checkedSize, BYTES_PER_CHECKSUM));
        block.put(magic.getBytes(UTF_8))
                .putInt(block.capacity() - HEADER_BYTES)
                .putInt(payload.length())
                .putLong(previousOffset)
                .put((byte) CRC32C_TYPE)
                .putInt(BYTES_PER_CHECKSUM)
                .putInt(checkedSize)
                .put(compressed);
        for (int offset = 0; offset < checkedSize; offset += BYTES_PER_CHECKSUM) {
            CRC32C checksum = new CRC32C();
            checksum.update(block.array(), offset, Math.min(BYTES_PER_CHECKSUM, checkedSize - offset));
            block.putInt((int) checksum.getValue());
        }
        return block.array();
    }
}
