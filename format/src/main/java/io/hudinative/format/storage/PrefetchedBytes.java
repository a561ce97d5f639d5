/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static io.airlift.slice.Slices.EMPTY_SLICE;

import io.airlift.slice.Slice;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Serves reads of a file from memory where it can, to save requests to storage. It keeps the ranges that its user has
 * fetched ahead, and optionally a window of bytes around the last small read.
 */
public final class PrefetchedBytes implements FileBytes {
    private final FileBytes file;
    private final NavigableMap<Long, Slice> ranges = new TreeMap<>();
    private final int windowSize;
    private Slice window = EMPTY_SLICE;
    private long windowStart;

    public PrefetchedBytes(FileBytes file) {
        this(file, 0);
    }

    /** Fetches a window of {@code windowSize} bytes for a small read. A file that fits the window is read only once. */
    public PrefetchedBytes(FileBytes file, int windowSize) {
        this.file = file;
        this.windowSize = windowSize;
    }

    public void keep(long position, Slice bytes) {
        ranges.put(position, bytes);
    }

    public void fetch(long position, int length) {
        keep(position, read(position, length));
    }

    /** Returns a view of another open copy of the same file, which shares the ranges that have been fetched so far. */
    public PrefetchedBytes through(FileBytes other) {
        PrefetchedBytes copy = new PrefetchedBytes(other);
        copy.ranges.putAll(ranges);
        return copy;
    }

    public long retainedBytes() {
        // A range that was read through the window shares its memory.
        return Math.max(
                window.length(),
                ranges.values().stream().mapToLong(Slice::length).sum());
    }

    public void forget() {
        ranges.clear();
    }

    @Override
    public long length() {
        return file.length();
    }

    @Override
    public Slice read(long position, int length) {
        checkRange(position, length);
        return findInRanges(position, length)
                .orElseGet(() -> length > windowSize ? file.read(position, length) : readFromWindow(position, length));
    }

    private Slice readFromWindow(long position, int length) {
        if (position < windowStart || position + length > windowStart + window.length()) {
            long start = Math.max(0, Math.min(position, length() - windowSize));
            window = file.read(start, (int) Math.min(windowSize, length()));
            windowStart = start;
        }
        return window.slice((int) (position - windowStart), length);
    }

    @Override
    public void readFully(long position, byte[] buffer, int offset, int length) {
        if (length > windowSize && findInRanges(position, length).isEmpty()) {
            file.readFully(position, buffer, offset, length);
        } else {
            read(position, length).getBytes(0, buffer, offset, length);
        }
    }

    private Optional<Slice> findInRanges(long position, int length) {
        Map.Entry<Long, Slice> range = ranges.floorEntry(position);
        return range == null
                        || position + length > range.getKey() + range.getValue().length()
                ? Optional.empty()
                : Optional.of(range.getValue().slice((int) (position - range.getKey()), length));
    }

    @Override
    public void close() {
        forget();
        window = EMPTY_SLICE;
        file.close();
    }
}
