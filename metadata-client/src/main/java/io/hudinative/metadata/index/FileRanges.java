/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static io.airlift.slice.SizeOf.sizeOf;

import io.airlift.slice.Slice;
import io.hudinative.format.cache.Retained;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;

/** One column's ranges in every file of a partition's slices, as arrays: slice by slice, the base file first. */
public final class FileRanges implements Retained {
    private static final byte UNKNOWN = 0;
    private static final byte NO_ROWS = 1;
    private static final byte BOUNDED = 2;
    private static final byte ONLY_NULLS = 3;

    private final byte[] states;
    private final ValueRange.Precision[] precisions;
    private final BitSet countedOnce = new BitSet();
    private final long[] valueCounts;
    private final long[] nullCounts;
    private final long[] numbers;
    private final Slice[] texts;

    FileRanges(int fileCount, boolean text) {
        states = new byte[fileCount];
        precisions = new ValueRange.Precision[fileCount];
        Arrays.fill(precisions, ValueRange.Precision.NONE);
        valueCounts = new long[fileCount];
        nullCounts = new long[fileCount];
        numbers = new long[text ? 0 : 2 * fileCount];
        texts = new Slice[text ? 2 * fileCount : 0];
        Arrays.fill(valueCounts, -1);
    }

    void set(int file, ValueRange range) {
        valueCounts[file] = range.valueCount();
        nullCounts[file] = range.nullCount();
        precisions[file] = range.precision();
        countedOnce.set(file, range.countedOnce());
        states[file] = BOUNDED;
        switch (range.bounds().orElse(null)) {
            case ValueRange.Numbers bounds -> {
                numbers[2 * file] = bounds.min();
                numbers[2 * file + 1] = bounds.max();
            }
            case ValueRange.Texts bounds -> {
                texts[2 * file] = bounds.min();
                texts[2 * file + 1] = bounds.max();
            }
            case ValueRange.Doubles bounds -> {
                states[file] = bounds.proven() ? BOUNDED : UNKNOWN;
                numbers[2 * file] = ValueRange.Doubles.sortable(bounds.min());
                numbers[2 * file + 1] = ValueRange.Doubles.sortable(bounds.max());
            }
            case null -> states[file] = UNKNOWN;
        }
    }

    boolean anyCountIsZero() {
        return Arrays.stream(valueCounts).anyMatch(count -> count == 0);
    }

    void setNoRows(int file) {
        states[file] = NO_ROWS;
    }

    void setOnlyNulls(int file) {
        states[file] = ONLY_NULLS;
    }

    public boolean holdsOnlyNulls(int file) {
        return states[file] == ONLY_NULLS;
    }

    public int fileCount() {
        return states.length;
    }

    /** Whether the file is known to hold no rows, as a log with only deletes does. */
    public boolean holdsNoRows(int file) {
        return states[file] == NO_ROWS;
    }

    public boolean bounded(int file) {
        return states[file] == BOUNDED;
    }

    public ValueRange.Precision precision(int file) {
        return precisions[file];
    }

    /** See {@link ValueRange#countedOnce}. */
    public boolean countedOnce(int file) {
        return countedOnce.get(file);
    }

    /** Returns the number of values, nulls included, or a negative number if the file has no statistics. */
    public long valueCount(int file) {
        return valueCounts[file];
    }

    public long nullCount(int file) {
        return nullCounts[file];
    }

    public long min(int file) {
        return numbers[2 * file];
    }

    public long max(int file) {
        return numbers[2 * file + 1];
    }

    public Slice minText(int file) {
        return texts[2 * file];
    }

    public Slice maxText(int file) {
        return texts[2 * file + 1];
    }

    @Override
    public long retainedBytes() {
        return sizeOf(states)
                + countedOnce.size() / Byte.SIZE
                + sizeOf(precisions)
                + 2 * sizeOf(valueCounts)
                + sizeOf(numbers)
                + sizeOf(texts)
                + Arrays.stream(texts)
                        .filter(Objects::nonNull)
                        .mapToLong(Slice::getRetainedSize)
                        .sum();
    }
}
