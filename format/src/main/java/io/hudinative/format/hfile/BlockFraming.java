/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.hfile;

import static io.hudinative.format.encoding.MalformedException.checkFormat;

import io.airlift.slice.Slice;
import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.format.encoding.Gzip;
import io.hudinative.format.encoding.MalformedException;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** Checks an HFile block's header and checksums, and decompresses its payload. */
final class BlockFraming {
    private static final int HEADER_BYTES = 33;
    private static final int MAGIC_BYTES = 8;
    private static final int MAX_BLOCK_BYTES = 512 << 20;

    private static final int GZIP = 1;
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
}
