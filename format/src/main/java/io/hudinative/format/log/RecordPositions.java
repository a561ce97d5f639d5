/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.log;

import static io.airlift.slice.Slices.wrappedBuffer;

import io.airlift.slice.Slice;
import io.hudinative.format.time.InstantTime;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/**
 * The numbers of the base file rows that a log block updates or deletes, which let a merge avoid comparing keys. The
 * block's n-th record belongs to the n-th smallest row number.
 *
 * @param baseInstant the instant of the base file to which the numbers refer
 * @param encoded a 64-bit Roaring bitmap in base64, as in the block's header
 */
public record RecordPositions(InstantTime baseInstant, Slice encoded) {
    /** Returns the row numbers, or empty unless they refer to this base file and give one valid row for each record. */
    public Optional<int[]> decode(InstantTime readBaseInstant, int recordCount, long baseRowCount) {
        if (!baseInstant.equals(readBaseInstant)) {
            return Optional.empty();
        }
        try {
            // A 64-bit bitmap is stored as a count of 32-bit bitmaps, each preceded by its high word. Valid row numbers
            // all lie in the bitmap whose high word is zero.
            ByteBuffer bytes =
                    Base64.getDecoder().decode(encoded.toByteBuffer()).order(ByteOrder.LITTLE_ENDIAN);
            if (bytes.getLong() != 1 || bytes.getInt() != 0) {
                return Optional.empty();
            }
            RoaringBitmap rows = new RoaringBitmap();
            rows.deserialize(bytes.slice());
            boolean valid = rows.validate()
                    && rows.getLongCardinality() == recordCount
                    && Integer.toUnsignedLong(rows.last()) < baseRowCount;
            return valid ? Optional.of(rows.toArray()) : Optional.empty();
        } catch (IOException | RuntimeException _) {
            // Positions are only a shortcut. Without them the merge matches records by key.
            return Optional.empty();
        }
    }

    /** The inverse of {@link #decode}. */
    public static RecordPositions of(InstantTime baseInstant, RoaringBitmap rows) {
        ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES + Integer.BYTES + rows.serializedSizeInBytes())
                .order(ByteOrder.LITTLE_ENDIAN);
        rows.serialize(bytes.putLong(1).putInt(0));
        return new RecordPositions(
                baseInstant, wrappedBuffer(Base64.getEncoder().encode(bytes.array())));
    }
}
