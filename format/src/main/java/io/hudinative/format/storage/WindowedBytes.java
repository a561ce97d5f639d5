/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static io.airlift.slice.Slices.EMPTY_SLICE;

import io.airlift.slice.Slice;

/** Serves small reads from one larger read. A file that fits the window is read once, whole. */
public final class WindowedBytes implements FileBytes {
    private final FileBytes file;
    private final int windowSize;
    private Slice window = EMPTY_SLICE;
    private long windowStart;

    public WindowedBytes(FileBytes file, int windowSize) {
        this.file = file;
        this.windowSize = windowSize;
    }

    @Override
    public long length() {
        return file.length();
    }

    @Override
    public Slice read(long position, int length) {
        checkRange(position, length);
        if (position < windowStart || position + length > windowStart + window.length()) {
            if (length > windowSize) {
                return file.read(position, length);
            }
            long start = Math.max(0, Math.min(position, length() - windowSize));
            window = file.read(start, (int) Math.min(windowSize, length()));
            windowStart = start;
        }
        return window.slice((int) (position - windowStart), length);
    }

    @Override
    public void readFully(long position, byte[] buffer, int offset, int length) {
        if (length > windowSize) {
            file.readFully(position, buffer, offset, length);
        } else {
            read(position, length).getBytes(0, buffer, offset, length);
        }
    }

    public long retainedBytes() {
        return window.length();
    }

    @Override
    public void close() {
        window = EMPTY_SLICE;
        file.close();
    }
}
