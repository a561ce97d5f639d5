/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import io.hudinative.format.Counters;

/** Counts the bytes that are read from a file, and the time that takes. */
public record MeteredBytes(FileBytes file, Counters counters) implements FileBytes {
    public static final String BYTES_READ = "bytesRead";
    public static final String READ_NANOS = "readNanos";

    @Override
    public long length() {
        return file.length();
    }

    @Override
    public void readFully(long position, byte[] buffer, int offset, int length) {
        long start = System.nanoTime();
        file.readFully(position, buffer, offset, length);
        counters.add(READ_NANOS, System.nanoTime() - start);
        counters.add(BYTES_READ, length);
    }

    @Override
    public void close() {
        file.close();
    }
}
