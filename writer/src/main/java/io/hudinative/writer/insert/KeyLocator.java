/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.insert;

import static io.airlift.slice.Slices.utf8Slice;

import com.google.common.collect.Iterators;
import io.airlift.slice.Slice;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.group.KeySearch;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.key.RowOrder;
import io.hudinative.writer.plan.WriteMode;
import io.hudinative.writer.plan.WritePlan;
import io.trino.spi.block.Block;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds where a table has the keys of new rows. */
final class KeyLocator {
    private final WriteTask task;
    private final Snapshot snapshot;
    private final KeyTable keys;
    private final Map<Integer, List<Copy>> found = new HashMap<>();

    /**
     * A stored row that has one of the keys.
     *
     * @param ordering is empty for a row of a base file that a log has deleted
     */
    record Copy(RecordIndex.FileGroup group, Optional<Slice> ordering) {
        boolean live() {
            return ordering.isPresent();
        }
    }

    KeyLocator(WriteTask task, Snapshot snapshot, KeyTable keys) {
        this.task = task;
        this.snapshot = snapshot;
        this.keys = keys;
    }

    /**
     * Returns the copies of each key, by its number.
     *
     * @param partitions gives the partition of the new row with a key
     */
    Map<Integer, List<Copy>> locate(IntFunction<String> partitions) {
        if (!task.plan().globalKeys()) {
            search(task.slices(partitions.apply(0)).stream(), keys, this::readAll);
            return found;
        }
        List<String> texts = KeySearch.texts(keys);
        // The metadata table's own services may have deleted the files that a long statement found when it began.
        Optional<Map<String, RecordIndex.FileGroup>> places = StorageErrors.whenReadable(
                        () -> snapshot.currentIndex(RecordIndex.PARTITION)
                                .map(RecordIndex::new)
                                .filter(index -> !index.lookupReadsMoreThanScan(texts))
                                .map(index -> index.lookup(texts)))
                .flatMap(answer -> answer);
        places.ifPresent(this::readIndexed);
        if (places.isEmpty() || !task.plan().exactKeys()) {
            // Hudi's writers can leave a key out of the index, and can store it in several partitions.
            found.entrySet()
                    .removeIf(copies -> !copies.getValue()
                            .getFirst()
                            .group()
                            .partition()
                            .equals(partitions.apply(copies.getKey())));
            KeyTable missing = found.isEmpty()
                    ? keys
                    : KeyTable.of(IntStream.range(0, keys.size())
                            .filter(key -> !found.containsKey(key))
                            .mapToObj(keys::key)
                            .toList());
            search(
                    missing.size() == 0 ? Stream.empty() : snapshot.allSlices(snapshot.partitions()),
                    missing,
                    this::readAll);
        } else if (task.plan().keysReturnHome()) {
            List<String> targets = IntStream.range(0, keys.size())
                    .mapToObj(partitions)
                    .distinct()
                    .toList();
            search(snapshot.allSlices(targets).filter(slice -> !slice.logs().isEmpty()), keys, this::readDeleted);
        }
        return found;
    }

    private void readIndexed(Map<String, RecordIndex.FileGroup> places) {
        Map<RecordIndex.FileGroup, List<Slice>> byGroup = new HashMap<>();
        places.forEach((key, group) ->
                byGroup.computeIfAbsent(group, _ -> new ArrayList<>()).add(utf8Slice(key)));
        task.threads()
                .forEach(
                        List.copyOf(byGroup.keySet()),
                        group ->
                                task.slice(group).ifPresent(slice -> readLive(slice, KeyTable.of(byGroup.get(group)))));
    }

    private void search(Stream<FileSlice> slices, KeyTable wanted, BiConsumer<FileSlice, KeyTable> read) {
        Iterators.partition(slices.iterator(), 1000)
                .forEachRemaining(batch -> task.threads().forEach(batch, slice -> {
                    if (KeySearch.mayHoldAny(task, slice, wanted)) {
                        read.accept(slice, wanted);
                    }
                }));
    }

    private void readAll(FileSlice slice, KeyTable wanted) {
        readLive(slice, wanted);
        readDeleted(slice, wanted);
    }

    private void readLive(FileSlice slice, KeyTable wanted) {
        RowOrder order = new RowOrder(task.plan().definition());
        RecordIndex.FileGroup group = RecordIndex.FileGroup.of(slice);
        KeySearch.find(
                task,
                slice,
                wanted,
                Stream.concat(Stream.of(keyColumn()), order.fields().stream()).toList(),
                (rows, numbers) -> {
                    Block[] values = order.valuesAt(rows, 1);
                    for (int position = 0; position < numbers.length; position++) {
                        add(wanted.key(numbers[position]), new Copy(group, Optional.of(order.of(values, position))));
                    }
                });
    }

    /** Finds the old groups to which {@link WritePlan#keysReturnHome keys return}. */
    private void readDeleted(FileSlice slice, KeyTable wanted) {
        RecordIndex.FileGroup group = RecordIndex.FileGroup.of(slice);
        if (!slice.logs().isEmpty() && slice.base().isPresent() && task.plan().mode() != WriteMode.OVERWRITE) {
            KeySearch.find(
                    task,
                    slice.baseOnly().orElseThrow(),
                    wanted,
                    List.of(keyColumn()),
                    (_, numbers) -> Arrays.stream(numbers)
                            .forEach(number -> add(wanted.key(number), new Copy(group, Optional.empty()))));
        }
    }

    private ColumnReference keyColumn() {
        return task.layout().columns().get(RowLayout.KEY);
    }

    private synchronized void add(Slice key, Copy copy) {
        found.computeIfAbsent(keys.find(key, 0, key.length()), _ -> new ArrayList<>(2))
                .add(copy);
    }
}
