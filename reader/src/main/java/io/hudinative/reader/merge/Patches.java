/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import static io.airlift.slice.SizeOf.sizeOf;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The rows that have to be combined from several versions, under partial updates or a custom payload class. Each such
 * row is a patch, and each version that it draws on is a source: a base row or a log entry. The sources of a patch are
 * consecutive, in the order that {@link LogEntryMerger} describes.
 */
public final class Patches {
    private final IntArrayList starts = IntArrayList.of(0);
    private final IntArrayList blocks = new IntArrayList();
    private final IntArrayList records = new IntArrayList();
    private final List<EntryKind> kinds = new ArrayList<>();

    void addSource(int block, int record, EntryKind kind) {
        blocks.add(block);
        records.add(record);
        kinds.add(kind);
    }

    void endPatch() {
        starts.add(blocks.size());
    }

    void addPatch(Patches other, int patch) {
        for (int source = other.start(patch); source < other.end(patch); source++) {
            addSource(other.block(source), other.record(source), other.kind(source));
        }
        endPatch();
    }

    int count() {
        return starts.size() - 1;
    }

    /** Returns the index of a patch's first source. */
    int start(int patch) {
        return starts.getInt(patch);
    }

    /**
     * Returns the first of a patch's sources that is in a log. Every patch has one, and all its sources have the same
     * key.
     */
    int logSource(int patch) {
        return block(start(patch)) == LogEntryMerger.BASE ? start(patch) + 1 : start(patch);
    }

    int end(int patch) {
        return starts.getInt(patch + 1);
    }

    /** Returns the source's log block, or {@link LogEntryMerger#BASE} if the source is a base row. */
    int block(int source) {
        return blocks.getInt(source);
    }

    int record(int source) {
        return records.getInt(source);
    }

    EntryKind kind(int source) {
        return kinds.get(source);
    }

    /**
     * Returns all patches in the order of their base rows, so that successive batches read successive pages of the base
     * file.
     */
    int[] inBaseOrder() {
        long[] order = new long[count()];
        for (int patch = 0; patch < order.length; patch++) {
            int first = start(patch);
            int last = end(patch) - 1;
            long row = block(first) == LogEntryMerger.BASE
                    ? record(first)
                    : block(last) == LogEntryMerger.BASE ? record(last) : Integer.MAX_VALUE;
            order[patch] = row << 32 | patch;
        }
        Arrays.sort(order);
        return Arrays.stream(order).mapToInt(entry -> (int) entry).toArray();
    }

    long retainedBytes() {
        return sizeOf(starts.elements()) + 3 * sizeOf(blocks.elements());
    }
}
