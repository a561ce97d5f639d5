/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static io.airlift.slice.Slices.wrappedBuffer;

import io.airlift.slice.Slice;
import io.hudinative.format.encoding.MalformedException;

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

    default void checkRange(long position, long length) {
        if (position < 0 || length < 0 || position > length() - length) {
            throw new MalformedException(
                    "%s bytes at offset %s lie outside its %s bytes".formatted(length, position, length()));
        }
    }

    @Override
    void close();
}
