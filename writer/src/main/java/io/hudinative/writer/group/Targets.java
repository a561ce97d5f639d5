/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.group;

import static io.airlift.slice.Slices.utf8Slice;

import io.airlift.slice.Slice;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.key.KeyEvent;
import io.trino.spi.Page;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** The stored rows of one file group that some changes replace or remove, and which of them have been found. */
final class Targets {
    private final Slice ownTime;
    private final KeyTable keys = new KeyTable(16);
    private final BitSet anyVersion = new BitSet();
    private final BitSet replaced = new BitSet();
    private final BitSet found = new BitSet();
    private final BitSet surviving = new BitSet();
    private final Set<Version> versions = new HashSet<>();
    private long count;
    private long versionsSought;
    private long versionsFound;
    private boolean adds;

    private record Version(int key, Slice sequence) {}

    Targets(Iterable<Page> changes, InstantTime time) {
        this.ownTime = utf8Slice(time.text());
        for (Page all : changes) {
            IntArrayList positions = IntArrayList.toList(IntStream.range(0, all.getPositionCount())
                    .filter(position -> Change.at(all, position) != Change.ADD));
            adds |= positions.size() < all.getPositionCount();
            Page page = RowLayout.take(all, positions);
            int[] numbers = KeySearch.number(keys, page);
            count += numbers.length;
            for (int position = 0; position < numbers.length; position++) {
                if (Change.at(page, position) == Change.REPLACE) {
                    replaced.set(numbers[position]);
                }
                if (page.getBlock(RowLayout.SEQUENCE).isNull(position)) {
                    anyVersion.set(numbers[position]);
                } else {
                    versions.add(new Version(
                            numbers[position],
                            RowLayout.meta(page, RowLayout.SEQUENCE, position).copy()));
                    versionsSought++;
                }
            }
        }
    }

    KeyTable keys() {
        return keys;
    }

    /** Whether the changes name each stored key once, as a log must. */
    boolean fitLog() {
        return count == keys.size();
    }

    boolean comeWithNewRows() {
        return adds;
    }

    boolean replacesAny() {
        return !replaced.isEmpty();
    }

    int numberOf(Page rows, int position) {
        Slice key = RowLayout.meta(rows, RowLayout.KEY, position);
        return keys.find(key, 0, key.length());
    }

    boolean isOwn(Page stored, int position) {
        return RowLayout.meta(stored, RowLayout.TIME, position).equals(ownTime);
    }

    /** Whether a change names this stored row. A row that the same write has made is named only by its sequence number. */
    boolean hits(int key, Page stored, int position) {
        boolean own = isOwn(stored, position);
        boolean byVersion = !versions.isEmpty()
                && versions.contains(new Version(key, RowLayout.meta(stored, RowLayout.SEQUENCE, position)));
        boolean hit = byVersion || (anyVersion.get(key) && !own);
        versionsFound += byVersion ? 1 : 0;
        if (!own) {
            (hit ? found : surviving).set(key);
        }
        return hit;
    }

    boolean found(int key) {
        return found.get(key);
    }

    boolean replaces(int key) {
        return replaced.get(key);
    }

    void checkAllFound(ReadContext context) {
        if (versionsFound != versionsSought) {
            throw context.unsupported(
                    "rows that share their record key and sequence number, so a statement cannot change only one of them");
        }
    }

    /** Notes the keys of which the group has no old row left. */
    void noteRemoved(WriteTask task, RecordIndex.FileGroup group) {
        List<Slice> gone = found.stream()
                .filter(key -> !surviving.get(key) && !replaced.get(key))
                .mapToObj(keys::key)
                .toList();
        gone.forEach(key -> task.journal().note(key, KeyEvent.Kind.REMOVED, group));
    }
}
