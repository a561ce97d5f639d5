/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import io.airlift.slice.Slice;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** A file of which some ranges have been fetched ahead. A read that lies inside one of them makes no request. */
public final class PrefetchedBytes implements FileBytes {
    private final FileBytes file;
    private final NavigableMap<Long, Slice> ranges = new TreeMap<>();

    public PrefetchedBytes(FileBytes file) {
        this.file = file;
    }

    public void keep(long position, Slice bytes) {
        ranges.put(position, bytes);
    }

    public void fetch(long position, int length) {
        keep(position, read(position, length));
    }

    /** Another way to the same file, with the ranges that have been fetched so far. */
    public PrefetchedBytes through(FileBytes other) {
        PrefetchedBytes copy = new PrefetchedBytes(other);
        copy.ranges.putAll(ranges);
        return copy;
    }

    public long retainedBytes() {
        return ranges.values().stream().mapToLong(Slice::length).sum();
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
        return held(position, length).orElseGet(() -> file.read(position, length));
    }

    @Override
    public void readFully(long position, byte[] buffer, int offset, int length) {
        held(position, length)
                .ifPresentOrElse(
                        bytes -> bytes.getBytes(0, buffer, offset, length),
                        () -> file.readFully(position, buffer, offset, length));
    }

    private Optional<Slice> held(long position, int length) {
        Map.Entry<Long, Slice> range = ranges.floorEntry(position);
        return range == null
                        || position + length > range.getKey() + range.getValue().length()
                ? Optional.empty()
                : Optional.of(range.getValue().slice((int) (position - range.getKey()), length));
    }

    @Override
    public void close() {
        forget();
        file.close();
    }
}
