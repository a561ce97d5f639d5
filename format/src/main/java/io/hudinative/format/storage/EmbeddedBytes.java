/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import io.airlift.slice.Slice;

/**
 * A file that is stored inside another, such as an HFile or a Parquet file in a log block. Closing it leaves the outer
 * file open.
 */
public record EmbeddedBytes(FileBytes outer, long start, long length) implements FileBytes {
    @Override
    public void readFully(long position, byte[] buffer, int offset, int size) {
        checkRange(position, size);
        outer.readFully(start + position, buffer, offset, size);
    }

    @Override
    public Slice read(long position, int size) {
        checkRange(position, size);
        return outer.read(start + position, size);
    }

    @Override
    public void close() {}
}
