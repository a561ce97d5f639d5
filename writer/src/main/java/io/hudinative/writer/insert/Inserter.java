/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.insert;

import com.google.common.collect.Streams;
import io.airlift.slice.Slice;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.format.Batches;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.group.Change;
import io.hudinative.writer.group.KeySearch;
import io.hudinative.writer.group.NewGroups;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.key.KeyEvent;
import io.hudinative.writer.key.KeyViolations;
import io.hudinative.writer.key.RowOrder;
import io.hudinative.writer.plan.WriteMode;
import io.hudinative.writer.spool.RowSpool;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Decides what becomes of each new row, by the rows that already have its key. It takes as many rows at a time as fit in memory. */
public final class Inserter {
    private final WriteTask task;
    private final RowSpool<RecordIndex.FileGroup> changes;
    private final Placement placement;
    private final List<WrittenFile> written = new ArrayList<>();

    private record Batch(String partition, Page rows) {}

    private record Row(Batch batch, int position) {}

    private record Destination(RecordIndex.FileGroup group, Change change) {}

    /** @param changes takes what has to be done to the table's file groups */
    public Inserter(WriteTask task, RowSpool<RecordIndex.FileGroup> changes) {
        this.task = task;
        this.changes = changes;
        this.placement = new Placement(task, changes);
    }

    /** @param rows changes of the kind {@link Change#ADD}, by partition */
    public void insert(RowSpool<String> rows) {
        // Small partitions stay together, so that their keys are looked up at once.
        written.addAll(task.threads()
                .flatMap(Batches.of(rows.keys(), rows::bytes, task.bufferBytes() / 2), partitions -> {
                    try (NewGroups groups = new NewGroups(task)) {
                        insert(rows, partitions, groups);
                        return groups.finish().stream();
                    }
                }));
    }

    private void insert(RowSpool<String> rows, List<String> partitions, NewGroups groups) {
        List<Batch> chunk = new ArrayList<>();
        long bytes = 0;
        for (String partition : partitions) {
            for (Page page : rows.pages(partition)) {
                if (!chunk.isEmpty()
                        && (bytes > task.bufferBytes()
                                || !(task.plan().globalKeys()
                                        || chunk.getLast().partition().equals(partition)))) {
                    insertChunk(chunk, groups);
                    bytes = 0;
                }
                chunk.add(new Batch(partition, page));
                bytes += page.getRetainedSizeInBytes();
            }
        }
        insertChunk(chunk, groups);
    }

    private void insertChunk(List<Batch> chunk, NewGroups groups) {
        if (task.plan().keyed() && !chunk.isEmpty()) {
            KeyTable keys = new KeyTable(chunk.stream()
                    .mapToInt(batch -> batch.rows().getPositionCount())
                    .sum());
            List<int[]> numbers = chunk.stream()
                    .map(batch -> KeySearch.number(keys, batch.rows()))
                    .toList();
            Row[] winners = winners(chunk, numbers, keys);
            Map<Integer, List<KeyLocator.Copy>> copies = task.base()
                    .get()
                    .filter(_ -> task.plan().globalKeys() || task.plan().mode() != WriteMode.OVERWRITE)
                    .map(snapshot -> new KeyLocator(task, snapshot, keys)
                            .locate(key -> winners[key].batch().partition()))
                    .orElse(Map.of());
            Streams.forEachPair(
                    chunk.stream(),
                    numbers.stream(),
                    (batch, keyNumbers) ->
                            placement.place(batch.partition(), route(batch, keyNumbers, winners, copies), groups));
        } else {
            chunk.forEach(batch -> placement.place(batch.partition(), batch.rows(), groups));
        }
        chunk.clear();
    }

    /** Returns the row that stands for each key. */
    private Row[] winners(List<Batch> chunk, List<int[]> numbers, KeyTable keys) {
        Row[] winners = new Row[keys.size()];
        RowOrder order = new RowOrder(task.plan().definition());
        IdentityHashMap<Batch, Block[]> values = new IdentityHashMap<>();
        Function<Row, Slice> ordering = row -> order.of(
                values.computeIfAbsent(row.batch(), batch -> order.values(task.layout(), batch.rows())),
                row.position());
        Streams.forEachPair(chunk.stream(), numbers.stream(), (batch, keyNumbers) -> {
            for (int position = 0; position < keyNumbers.length; position++) {
                Row row = new Row(batch, position);
                Row earlier = winners[keyNumbers[position]];
                if (earlier != null) {
                    Slice key = keys.key(keyNumbers[position]);
                    KeyViolations.checkScope(
                            task.plan(), key, batch.partition(), earlier.batch().partition());
                    if (!task.plan().combinesRows()) {
                        throw KeyViolations.repeated(key);
                    }
                }
                if (earlier == null || ordering.apply(row).compareTo(ordering.apply(earlier)) >= 0) {
                    winners[keyNumbers[position]] = row;
                }
            }
        });
        return winners;
    }

    /** Passes on the changes to stored rows, and returns the rows that need a place. */
    private Page route(Batch batch, int[] keyNumbers, Row[] winners, Map<Integer, List<KeyLocator.Copy>> copies) {
        RowOrder order = new RowOrder(task.plan().definition());
        Map<Destination, IntArrayList> routed = new LinkedHashMap<>();
        IntArrayList unplaced = new IntArrayList();
        Block[] values = order.values(task.layout(), batch.rows());
        for (int position = 0; position < keyNumbers.length; position++) {
            Row row = winners[keyNumbers[position]];
            if (row.position() != position || row.batch().rows() != batch.rows()) {
                continue;
            }
            List<KeyLocator.Copy> stored = copies.get(keyNumbers[position]);
            Optional<List<Destination>> destinations =
                    stored == null ? Optional.of(List.of()) : destinations(row, order.of(values, position), stored);
            for (Destination destination : destinations.orElse(List.of())) {
                routed.computeIfAbsent(destination, _ -> new IntArrayList()).add(position);
            }
            if (destinations.isPresent()
                    && (stored == null
                            || destinations.get().stream()
                                    .allMatch(destination -> destination.change() == Change.REMOVE))) {
                unplaced.add(position);
            }
        }
        routed.forEach((destination, positions) ->
                changes.add(destination.group(), destination.change().of(RowLayout.take(batch.rows(), positions))));
        return RowLayout.take(batch.rows(), unplaced);
    }

    /** Returns the changes to the groups that have the row's key, or empty if the row is older than the stored one. */
    private Optional<List<Destination>> destinations(Row row, Slice ordering, List<KeyLocator.Copy> stored) {
        Slice key = RowLayout.meta(row.batch().rows(), RowLayout.KEY, row.position());
        Predicate<KeyLocator.Copy> samePartition =
                copy -> copy.group().partition().equals(row.batch().partition());
        List<KeyLocator.Copy> live =
                stored.stream().filter(KeyLocator.Copy::live).toList();
        List<Destination> oldHome = stored.stream()
                .filter(copy -> samePartition.test(copy)
                        && task.plan().mode() != WriteMode.OVERWRITE
                        // A key that must return goes back despite a pending service, and the statement conflicts with
                        // that.
                        && (task.plan().keysReturnHome()
                                || task.planned().get().of(copy.group()).isEmpty()))
                .limit(1)
                .map(copy -> new Destination(copy.group(), Change.ADD))
                .toList();
        if (task.plan().mode() == WriteMode.STRICT && !live.isEmpty()) {
            throw KeyViolations.known(key);
        }
        if (task.plan().mode() != WriteMode.UPSERT) {
            live.forEach(copy -> task.journal().note(key, KeyEvent.Kind.MET, copy.group()));
            return Optional.of(oldHome);
        }
        boolean stays = live.stream().anyMatch(samePartition);
        List<KeyLocator.Copy> rivals =
                stays ? live.stream().filter(samePartition).toList() : live;
        rivals.forEach(copy -> KeyViolations.checkScope(
                task.plan(), key, row.batch().partition(), copy.group().partition()));
        if (rivals.stream()
                .anyMatch(copy -> !copy.group()
                        .partition()
                        .equals(rivals.getFirst().group().partition()))) {
            throw KeyViolations.ambiguous(key);
        }
        if (task.plan().upsertsPartly() && !rivals.isEmpty()) {
            if (!stays || rivals.size() > 1) {
                throw task.context()
                        .unsupported(
                                "partial updates, so an upsert cannot move a row to another partition or meet two rows. Use MERGE");
            }
            return Optional.of(List.of(new Destination(rivals.getFirst().group(), Change.REPLACE)));
        }
        if (rivals.stream().anyMatch(copy -> copy.ordering().orElseThrow().compareTo(ordering) > 0)) {
            return Optional.empty();
        }
        List<Destination> destinations = new ArrayList<>(stays ? List.of() : oldHome);
        rivals.stream()
                .map(KeyLocator.Copy::group)
                .distinct()
                .forEach(group -> destinations.add(
                        new Destination(group, stays && destinations.isEmpty() ? Change.REPLACE : Change.REMOVE)));
        return Optional.of(destinations);
    }

    /** Returns the files of the new groups. */
    public List<WrittenFile> files() {
        return List.copyOf(written);
    }
}
