/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.key;

import static io.airlift.slice.Slices.EMPTY_SLICE;
import static java.util.Comparator.comparing;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import io.airlift.slice.Slice;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import io.hudinative.format.Cancellation;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.metadata.index.RecordIndex;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A file of {@link KeyEvent}s in the work folder, sorted by their shard of an index and then by key.
 *
 * @param groups the file groups that the events name by number
 * @param starts the offset of each shard's events, and then the file's length
 * @param ignored the groups whose events no longer count
 */
public record KeyRun(
        String index,
        StoredFile file,
        List<RecordIndex.FileGroup> groups,
        List<Long> starts,
        Set<RecordIndex.FileGroup> ignored) {
    private static final List<KeyEvent.Kind> KINDS = List.of(KeyEvent.Kind.values());
    private static final int MERGE_BYTES = 16 << 20;
    private static final int LEAST_READ_BYTES = 32 << 10;

    public KeyRun without(Set<RecordIndex.FileGroup> changed) {
        return new KeyRun(index, file, groups, starts, changed);
    }

    static void encode(KeyEvent event, int group, SliceOutput out) {
        out.appendInt(event.key().length()).writeBytes(event.key());
        out.appendByte(KINDS.indexOf(event.kind())).writeInt(group);
        out.appendInt(event.sequence().length()).writeBytes(event.sequence());
        out.appendInt(event.ordering().length()).writeBytes(event.ordering());
    }

    /** Merges one shard of the runs, and passes the events of each key together, in the order of the keys' bytes. */
    public static void merge(TableStorage storage, List<KeyRun> runs, int shard, Consumer<List<KeyEvent>> action) {
        int readBytes = Math.max(LEAST_READ_BYTES, MERGE_BYTES / Math.max(1, runs.size()));
        PeekingIterator<KeyEvent> events = Iterators.peekingIterator(Iterators.mergeSorted(
                runs.stream()
                        .map(run -> Iterators.filter(
                                run.read(storage, shard, readBytes),
                                event -> run.ignored().isEmpty()
                                        || !run.ignored().contains(event.group())))
                        .toList(),
                comparing(KeyEvent::key)));
        List<KeyEvent> same = new ArrayList<>();
        while (events.hasNext()) {
            same.add(events.next());
            if (!events.hasNext() || !events.peek().key().equals(same.getFirst().key())) {
                action.accept(same);
                same.clear();
            }
        }
    }

    private Iterator<KeyEvent> read(TableStorage storage, int shard, int readBytes) {
        long end = starts.get(shard + 1);
        return new AbstractIterator<>() {
            private long position = starts.get(shard);
            private SliceInput buffer = EMPTY_SLICE.getInput();

            @Override
            protected KeyEvent computeNext() {
                if (position == end) {
                    return endOfData();
                }
                Slice key = take(take(Integer.BYTES).getInt(0));
                Slice head = take(1 + 2 * Integer.BYTES);
                Slice sequence = take(head.getInt(1 + Integer.BYTES));
                return new KeyEvent(
                        key,
                        KINDS.get(head.getByte(0)),
                        groups.get(head.getInt(1)),
                        sequence,
                        take(take(Integer.BYTES).getInt(0)));
            }

            private Slice take(int length) {
                if (buffer.available() < length) {
                    Cancellation.check();
                    buffer = storage.read(file, position, (int) Math.min(end - position, Math.max(length, readBytes)))
                            .getInput();
                }
                position += length;
                return buffer.readSlice(length);
            }
        };
    }
}
