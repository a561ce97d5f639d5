/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.log;

import io.airlift.slice.Slice;
import io.hudinative.format.time.InstantTime;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/** The base file rows that a block's records replace: the i-th record pairs with the i-th smallest row. */
public record RecordPositions(InstantTime baseInstant, Slice encoded) {
    /** Empty unless they are about this base file, and are one valid row for each record. */
    public Optional<int[]> decode(InstantTime readBaseInstant, int recordCount, long baseRowCount) {
        if (!baseInstant.equals(readBaseInstant)) {
            return Optional.empty();
        }
        try {
            // A 64-bit bitmap is a count of 32-bit ones, each after its high word. Row numbers need just the first.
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
            // The keys say the same.
            return Optional.empty();
        }
    }
}
