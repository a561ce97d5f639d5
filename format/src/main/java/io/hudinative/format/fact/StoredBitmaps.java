/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.fact;

import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.roaringbitmap.RoaringBitmap;

/** Writes a bitmap of rows into a fact, as its length and then its portable form. */
public final class StoredBitmaps {
    private StoredBitmaps() {}

    public static void write(RoaringBitmap bitmap, SliceOutput out) {
        ByteBuffer bytes = ByteBuffer.allocate(bitmap.serializedSizeInBytes());
        bitmap.serialize(bytes);
        out.appendInt(bytes.capacity()).writeBytes(bytes.array());
    }

    public static RoaringBitmap read(SliceInput in) throws IOException {
        RoaringBitmap bitmap = new RoaringBitmap();
        bitmap.deserialize(in.readSlice(in.readInt()).toByteBuffer());
        return bitmap;
    }
}
