/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import io.airlift.slice.Slice;

/** A file inside another, as log blocks hold HFiles and Parquet files. The outer file's owner closes it. */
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
