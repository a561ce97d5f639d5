/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static io.airlift.slice.Slices.wrappedBuffer;

import io.airlift.slice.Slice;
import io.hudinative.format.encoding.MalformedException;

/** Random access to one file, for one thread. Nothing is opened before the first read. */
public interface FileBytes extends AutoCloseable {
    long length();

    void readFully(long position, byte[] buffer, int offset, int length);

    /** The result may share memory with this file's buffer, and must not be changed. */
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
