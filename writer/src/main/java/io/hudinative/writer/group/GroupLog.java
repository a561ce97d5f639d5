/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.group;

import static io.airlift.slice.Slices.EMPTY_SLICE;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.util.Comparator.comparingInt;

import com.google.common.collect.Lists;
import io.airlift.slice.Slice;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.format.storage.Locations;
import io.hudinative.format.storage.WritableStorage;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.reader.page.RowPlace;
import io.hudinative.writer.file.LogFileWriter;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.key.KeyEvent;
import io.hudinative.writer.key.RowOrder;
import io.hudinative.writer.plan.WritePlan;
import io.trino.filesystem.Location;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Writes changes to a file group as a log. Readers merge a log by key and by ordering value, so it can say only some
 * things exactly: it cannot lower an ordering value, or change one of two rows with the same key.
 */
final class GroupLog {
    private final WriteTask task;
    private final FileSlice slice;
    private final Iterable<Page> changes;
    private final Targets targets;
    private final RecordIndex.FileGroup group;
    private final LoggedInserts inserts;
    private final RowOrder order;
    private final int[] baseRows;
    private final Slice[] orderings;
    private final List<Page> oldValues = new ArrayList<>();
    private boolean exact = true;

    GroupLog(WriteTask task, FileSlice slice, Iterable<Page> changes, Targets targets) {
        this.task = task;
        this.slice = slice;
        this.changes = changes;
        this.targets = targets;
        this.group = RecordIndex.FileGroup.of(slice);
        this.inserts = new LoggedInserts(task, group, changes);
        this.order = new RowOrder(task.plan().definition());
        this.baseRows = new int[targets.keys().size()];
        this.orderings = new Slice[baseRows.length];
    }

    /** Writes the log, or returns empty and writes nothing if a log would not give the rows that the statement asks for. */
    Optional<WrittenFile> tryWrite() {
        if (!isPossible() || (targets.keys().size() > 0 && !changesRowsExactly())) {
            return Optional.empty();
        }
        oldValues.forEach(values -> task.journal().noteValues(values, KeyEvent.Kind.REMOVED, group));
        boolean positions = slice.base().isPresent() && Arrays.stream(baseRows).allMatch(row -> row >= 0);
        try (LogFileWriter log =
                new LogFileWriter(task.files(), slice, task.planned().get())) {
            writeReplacements(log, positions);
            List<Integer> deleted = IntStream.range(0, baseRows.length)
                    .filter(key -> !targets.replaces(key))
                    .boxed()
                    .sorted(comparingInt(key -> baseRows[key]))
                    .toList();
            if (!deleted.isEmpty()) {
                log.writeDeletes(
                        Lists.transform(deleted, targets.keys()::key),
                        bitmap(deleted.stream().mapToInt(key -> baseRows[key]), positions));
            }
            inserts.writeTo(log);
            targets.noteRemoved(task, group);
            return Optional.of(log.finish());
        }
    }

    private boolean changesRowsExactly() {
        return mergesExactly()
                && findRows()
                && keepsOrder(order, orderings)
                && winsInOldReaders()
                && !baseRepeatsKeys();
    }

    /**
     * Writes the new versions as they are, for readers to combine with the stored ones by the table's own rule.
     *
     * @param withNewRows whether the log also takes the rows of new keys
     */
    WrittenFile writePartial(boolean withNewRows) {
        try (LogFileWriter log =
                new LogFileWriter(task.files(), slice, task.planned().get())) {
            writeReplacements(log, false);
            if (withNewRows) {
                inserts.writeTo(log);
            }
            return log.finish();
        }
    }

    private void writeReplacements(LogFileWriter log, boolean positions) {
        Change.REPLACE.forEachBlock(task.layout(), changes, block -> writeRecords(log, block, positions));
    }

    private boolean mergesExactly() {
        MergeRules rules = task.plan().definition().merge();
        return rules.payloadClass().isEmpty() && (rules.fill() == MergeRules.Fill.NONE || !targets.replacesAny());
    }

    /** Whether the commit can have a log of these changes at all. */
    boolean isPossible() {
        WritePlan plan = task.plan();
        Location location = task.context().table().location();
        // Before table version 8, Hudi appends to the newest log where the store can, and so could append to one that
        // we then roll back.
        boolean sharedLogs = !plan.properties().hasCompletionTimes()
                && !plan.options().soleWriter()
                && !WritableStorage.isObjectStore(location)
                && !Locations.isLocal(location);
        return plan.action() == Action.DELTACOMMIT
                && targets.fitLog()
                && !sharedLogs
                && (slice.base().isEmpty() || !slice.firstInstant().equals(plan.time()))
                && (!targets.comeWithNewRows() || inserts.fitAfter(slice));
    }

    /** Reads the rows that are changed, and returns whether each key has exactly one. */
    private boolean findRows() {
        List<ColumnReference> stored = task.layout().columns();
        List<ColumnReference> indexed = task.journal().indexedColumns();
        // With exact keys only the write's own rows must be told from others, and a task has written none to this
        // group.
        boolean versions = !task.plan().exactKeys()
                || slice.logs().stream()
                        .anyMatch(log ->
                                log.parsedName().instant().equals(task.plan().time()));
        List<ColumnReference> columns = Stream.of(
                        indexed,
                        order.fields(),
                        List.of(RowPlace.BASE_ROW.column()),
                        stored.subList(0, versions ? RowLayout.KEY : 0))
                .flatMap(List::stream)
                .toList();
        int baseRowChannel = indexed.size() + order.fields().size();
        KeySearch.find(task, slice, targets.keys(), columns, (rows, keys) -> {
            Block[] values = order.valuesAt(rows, indexed.size());
            Block places = rows.getBlock(baseRowChannel);
            Block none = RowLayout.text("", keys.length);
            Page meta = versions ? rows.getColumns(baseRowChannel + 1, baseRowChannel + 2) : new Page(none, none);
            for (int position = 0; position < keys.length; position++) {
                int key = keys[position];
                exact &= orderings[key] == null && targets.hits(key, meta, position) && !targets.isOwn(meta, position);
                // Spark fails when it compares a log's ordering value with a stored null.
                exact &= !(targets.replaces(key) && RowOrder.hasNull(values, position));
                orderings[key] = order.of(values, position);
                baseRows[key] = places.isNull(position) ? -1 : (int) BIGINT.getLong(places, position);
            }
            if (indexed.size() > 1) {
                oldValues.add(rows.getColumns(IntStream.range(0, indexed.size()).toArray())
                        .copyPositions(IntStream.range(0, keys.length).toArray(), 0, keys.length));
            }
        });
        return exact && Arrays.stream(orderings).allMatch(Objects::nonNull);
    }

    /** @param stored the ordering value that each key's new version must reach */
    private boolean keepsOrder(RowOrder by, Slice[] stored) {
        for (Page page : changes) {
            Block[] values = by.values(task.layout(), page);
            for (int position : Change.REPLACE.in(page)) {
                if (RowOrder.hasNull(values, position)
                        || by.of(values, position).compareTo(stored[targets.numberOf(page, position)]) < 0) {
                    return false;
                }
            }
        }
        return true;
    }

    /**
     * Hudi 0.x picks the log record with the greatest precombine value even where the table's payload lets the latest
     * write win. Its compaction would drop a new version that has a lower value than an earlier log.
     */
    private boolean winsInOldReaders() {
        Optional<WriteTask> old =
                new OldReaders(task).reading().filter(_ -> order.fields().isEmpty() && targets.replacesAny());
        if (old.isEmpty()) {
            return true;
        }
        RowOrder precombine = new RowOrder(old.get().context().definition());
        Slice[] greatest = new Slice[baseRows.length];
        Arrays.fill(greatest, EMPTY_SLICE);
        if (!slice.logs().isEmpty()) {
            KeySearch.find(
                    old.get(),
                    new FileSlice(
                            slice.partition(),
                            Optional.empty(),
                            slice.logs(),
                            slice.committed(),
                            slice.logsNamedForCommits()),
                    targets.keys(),
                    List.of(
                            task.layout().columns().get(RowLayout.KEY),
                            precombine.fields().getFirst()),
                    (rows, keys) -> {
                        Block[] values = precombine.valuesAt(rows, 1);
                        for (int position = 0; position < keys.length; position++) {
                            greatest[keys[position]] = precombine.of(values, position);
                        }
                    });
        }
        return keepsOrder(precombine, greatest);
    }

    /** A key that the base file repeats can have one live row, and readers differ in which copies a log then replaces. */
    private boolean baseRepeatsKeys() {
        if (task.plan().exactKeys() || slice.logs().isEmpty() || slice.base().isEmpty()) {
            return false;
        }
        int[] copies = new int[baseRows.length];
        KeySearch.find(
                task,
                slice.baseOnly().orElseThrow(),
                targets.keys(),
                List.of(task.layout().columns().get(RowLayout.KEY)),
                (_, keys) -> Arrays.stream(keys).forEach(key -> copies[key]++));
        return Arrays.stream(copies).anyMatch(count -> count > 1);
    }

    private void writeRecords(LogFileWriter log, Page unsorted, boolean positions) {
        int[] places = IntStream.range(0, unsorted.getPositionCount())
                .map(position -> baseRows[targets.numberOf(unsorted, position)])
                .toArray();
        int[] sorted = IntStream.range(0, places.length).toArray();
        IntArrays.mergeSort(sorted, (left, right) -> Integer.compare(places[left], places[right]));
        Page rows = task.files().stamp(unsorted.getPositions(sorted, 0, sorted.length));
        log.writeRecords(rows, bitmap(Arrays.stream(places), positions));
        GroupWriter.noteReplaced(task, rows, group);
    }

    private static Optional<RoaringBitmap> bitmap(IntStream rows, boolean known) {
        return Optional.of(rows).filter(_ -> known).map(numbers -> RoaringBitmap.bitmapOfUnordered(numbers.toArray()));
    }
}
