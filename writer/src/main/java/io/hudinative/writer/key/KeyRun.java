/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.key;

import static io.airlift.slice.Slices.EMPTY_SLICE;

import io.airlift.slice.Slice;
import io.airlift.slice.SliceOutput;
import io.hudinative.format.Cancellation;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.metadata.index.RecordIndex;
import it.unimi.dsi.fastutil.objects.ObjectHeapPriorityQueue;
import java.util.ArrayList;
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
    private static final int MERGE_BYTES = 4 << 20;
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
        ObjectHeapPriorityQueue<Cursor> cursors = new ObjectHeapPriorityQueue<>();
        for (int number = 0; number < runs.size(); number++) {
            Cursor cursor = new Cursor(storage, runs.get(number), number, shard, readBytes);
            if (cursor.advance()) {
                cursors.enqueue(cursor);
            }
        }
        List<KeyEvent> same = new ArrayList<>();
        while (!cursors.isEmpty()) {
            same.add(cursors.first().event);
            if (cursors.first().advance()) {
                cursors.changed();
            } else {
                cursors.dequeue();
            }
            if (cursors.isEmpty()
                    || !cursors.first().event.key().equals(same.getFirst().key())) {
                action.accept(same);
                same.clear();
            }
        }
    }

    /** Reads one shard of a run. Cursors sort by their next keys, and then in the order of their runs. */
    private static final class Cursor implements Comparable<Cursor> {
        private final TableStorage storage;
        private final KeyRun run;
        private final int number;
        private final long end;
        private final int readBytes;
        private long position;
        private Slice buffer = EMPTY_SLICE;
        private int used;
        private KeyEvent event;

        Cursor(TableStorage storage, KeyRun run, int number, int shard, int readBytes) {
            this.storage = storage;
            this.run = run;
            this.number = number;
            this.position = run.starts().get(shard);
            this.end = run.starts().get(shard + 1);
            this.readBytes = readBytes;
        }

        boolean advance() {
            while (position < end) {
                Slice key = readSlice();
                int head = take(1 + Integer.BYTES);
                event = new KeyEvent(
                        key,
                        KINDS.get(buffer.getByte(head)),
                        run.groups().get(buffer.getInt(head + 1)),
                        readSlice(),
                        readSlice());
                if (run.ignored().isEmpty() || !run.ignored().contains(event.group())) {
                    return true;
                }
            }
            return false;
        }

        private Slice readSlice() {
            int head = take(Integer.BYTES);
            int length = buffer.getInt(head);
            int start = take(length);
            return buffer.slice(start, length);
        }

        /** Returns where the next bytes lie in the buffer, which may then be a new one. */
        private int take(int length) {
            if (buffer.length() - used < length) {
                Cancellation.check();
                buffer =
                        storage.read(run.file(), position, (int) Math.min(end - position, Math.max(length, readBytes)));
                used = 0;
            }
            position += length;
            used += length;
            return used - length;
        }

        @Override
        public int compareTo(Cursor other) {
            int order = event.key().compareTo(other.event.key());
            return order != 0 ? order : Integer.compare(number, other.number);
        }
    }
}
