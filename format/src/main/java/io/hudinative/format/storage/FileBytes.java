/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static io.airlift.slice.Slices.wrappedBuffer;

import com.google.common.collect.Iterators;
import io.airlift.slice.Slice;
import io.hudinative.format.encoding.MalformedException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.stream.LongStream;

/** Gives one thread random access to a file. No request is made before the first read. */
public interface FileBytes extends AutoCloseable {
    long length();

    void readFully(long position, byte[] buffer, int offset, int length);

    /** Reads a range. The result may share memory with a buffer of this file, so the caller must not change it. */
    default Slice read(long position, int length) {
        checkRange(position, length);
        byte[] buffer = new byte[length];
        readFully(position, buffer, 0, length);
        return wrappedBuffer(buffer);
    }

    /** Reads the whole file in steps of a few megabytes. */
    default InputStream stream() {
        int step = 4 << 20;
        return new SequenceInputStream(Iterators.asEnumeration(LongStream.iterate(
                        0, start -> start < length(), start -> start + step)
                .mapToObj(start ->
                        read(start, (int) Math.min(step, length() - start)).getInput())
                .iterator()));
    }

    default void checkRange(long position, long length) {
        if (position < 0 || length < 0 || position > length() - length) {
            throw new MalformedException(
                    "%s bytes at offset %s lie outside its %s bytes".formatted(length, position, length()));
        }
    }

    @Override
    void close();
}
