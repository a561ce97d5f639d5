/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.key;

import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;

import com.google.common.primitives.Longs;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.hudinative.format.hfile.HFileWriter;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.writer.file.TaskFiles;
import io.hudinative.writer.plan.KeyIndex;
import io.trino.spi.TrinoException;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.io.BufferedOutputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;

/** Sorts the events of one index in memory, and writes a {@link KeyRun} whenever that is full. */
final class RunBuilder {
    private static final int MEMORY_BYTES = 32 << 20;

    private final TaskFiles files;
    private final KeyIndex index;
    // Runs are numbered as they fill, because the order of a key's events decides a tie.
    private final SortedMap<Integer, KeyRun> runs = new ConcurrentSkipListMap<>();
    private Buffer open = new Buffer(0);

    RunBuilder(TaskFiles files, KeyIndex index) {
        this.files = files;
        this.index = index;
    }

    /** @param routing the text whose hash picks the shard */
    void add(KeyEvent event, String routing) {
        if (event.key().length() > HFileWriter.MAX_KEY_BYTES) {
            throw new TrinoException(
                    CONSTRAINT_VIOLATION,
                    "A record key%s is longer than the limit of %s bytes"
                            .formatted(
                                    index.column()
                                            .map(column ->
                                                    ", with its value of the indexed column %s,".formatted(column))
                                            .orElse(""),
                                    HFileWriter.MAX_KEY_BYTES));
        }
        int shard = MetadataTable.shardOf(routing, index.shards());
        Buffer full;
        synchronized (this) {
            open.add(event, shard);
            if (open.events.size() <= MEMORY_BYTES) {
                return;
            }
            full = takeBuffer();
        }
        // The task's other threads go on adding meanwhile.
        full.store();
    }

    List<KeyRun> finish() {
        takeBuffer().store();
        return List.copyOf(runs.values());
    }

    private synchronized Buffer takeBuffer() {
        Buffer taken = open;
        open = new Buffer(taken.number + 1);
        return taken;
    }

    private final class Buffer {
        private final int number;
        private final DynamicSliceOutput events = new DynamicSliceOutput(256);
        private final IntArrayList starts = new IntArrayList();
        private final IntArrayList shards = new IntArrayList();
        private final Map<RecordIndex.FileGroup, Integer> groups = new LinkedHashMap<>();

        Buffer(int number) {
            this.number = number;
        }

        void add(KeyEvent event, int shard) {
            starts.add(events.size());
            shards.add(shard);
            KeyRun.encode(event, groups.computeIfAbsent(event.group(), _ -> groups.size()), events);
        }

        void store() {
            if (shards.isEmpty()) {
                return;
            }
            starts.add(events.size());
            Slice bytes = events.slice();
            long[] offsets = new long[index.shards() + 1];
            StoredFile file = files.writeWorkFile("keys", out -> {
                OutputStream buffered = new BufferedOutputStream(out, 1 << 16);
                for (int event : sorted(bytes)) {
                    int length = starts.getInt(event + 1) - starts.getInt(event);
                    bytes.getBytes(starts.getInt(event), buffered, length);
                    offsets[shards.getInt(event) + 1] += length;
                }
                buffered.flush();
            });
            Arrays.parallelPrefix(offsets, Long::sum);
            runs.put(
                    number,
                    new KeyRun(index.name(), file, List.copyOf(groups.keySet()), Longs.asList(offsets), Set.of()));
        }

        /** The sort is stable, so that of two equal versions of a row the later one can win. */
        private int[] sorted(Slice bytes) {
            // Most comparisons are decided by these numbers, which hold the shard and the key's first bytes.
            long[] heads = new long[shards.size()];
            Arrays.setAll(heads, event -> {
                long head = shards.getInt(event);
                Slice key = key(bytes, event);
                for (int at = 0; at < 5; at++) {
                    head = head << Byte.SIZE | (at < key.length() ? key.getUnsignedByte(at) : 0);
                }
                return head;
            });
            int[] order = IntStream.range(0, heads.length).toArray();
            IntArrays.mergeSort(
                    order,
                    (left, right) -> heads[left] != heads[right]
                            ? Long.compare(heads[left], heads[right])
                            : key(bytes, left).compareTo(key(bytes, right)));
            return order;
        }

        private Slice key(Slice bytes, int event) {
            return bytes.slice(starts.getInt(event) + Integer.BYTES, bytes.getInt(starts.getInt(event)));
        }
    }
}
