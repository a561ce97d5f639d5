/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.testing;

import static java.lang.Math.toIntExact;

import io.hudinative.format.storage.FileBytes;

/** A file in memory, which counts its reads. */
public final class MemoryBytes implements FileBytes {
    private final byte[] content;
    private int reads;

    public MemoryBytes(byte[] content) {
        this.content = content;
    }

    public int reads() {
        return reads;
    }

    @Override
    public long length() {
        return content.length;
    }

    @Override
    public void readFully(long position, byte[] buffer, int offset, int length) {
        checkRange(position, length);
        reads++;
        System.arraycopy(content, toIntExact(position), buffer, offset, length);
    }

    @Override
    public void close() {}
}
