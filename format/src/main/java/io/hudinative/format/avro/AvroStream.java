/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.avro;

import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.airlift.slice.Slices.wrappedBuffer;

import com.google.common.primitives.Bytes;
import io.hudinative.format.encoding.ByteCursor;
import io.hudinative.format.encoding.MalformedException;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Function;
import org.apache.avro.Schema;

/** Decodes Avro values one after the other from a stream, and holds only a window of its bytes. */
final class AvroStream {
    private static final int STEP_BYTES = 1 << 20;
    // A damaged length would otherwise have the whole file read in search of its end.
    private static final int MAX_WINDOW_BYTES = 64 << 20;

    private final InputStream stream;
    private ByteCursor window = new ByteCursor(EMPTY_SLICE);

    AvroStream(InputStream stream) {
        this.stream = stream;
    }

    /** Runs a parser on the next bytes. If they run out, it is run again on a longer window. */
    <T> T take(Function<ByteCursor, T> parser) throws IOException {
        while (true) {
            ByteCursor in = new ByteCursor(window.bytes(), window.position(), window.limit());
            try {
                T value = parser.apply(in);
                window = in;
                return value;
            } catch (MalformedException e) {
                byte[] more = stream.readNBytes(Math.max(STEP_BYTES, window.remaining()));
                if (more.length == 0 || window.remaining() > MAX_WINDOW_BYTES) {
                    throw e;
                }
                // The bytes are copied, as values that were taken earlier still refer to the old window.
                window = new ByteCursor(wrappedBuffer(
                        Bytes.concat(window.readSlice(window.remaining()).getBytes(), more)));
            }
        }
    }

    /** Moves into a union's branch, and returns its schema. Any other schema is returned as it is. */
    Schema enter(Schema schema) throws IOException {
        return schema.isUnion()
                ? schema.getTypes()
                        .get(take(in ->
                                AvroBinary.readBranch(in, schema.getTypes().size())))
                : schema;
    }

    /** Moves through the items of an array or a map. The action must take each item's bytes. */
    void forEachItem(Item action) throws IOException {
        for (int count = take(AvroBinary::readItemCount); count > 0; count = take(AvroBinary::readItemCount)) {
            for (int item = 0; item < count; item++) {
                action.take();
            }
        }
    }

    interface Item {
        void take() throws IOException;
    }
}
