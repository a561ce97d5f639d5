/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.commit;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.function.Predicate.not;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import io.hudinative.commit.file.PartitionMarker;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.commit.index.IndexUpdate;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.write.Changes;
import io.hudinative.commit.write.CommitSchema;
import io.hudinative.commit.write.OtherWriters;
import io.hudinative.commit.write.Rivals;
import io.hudinative.commit.write.Write;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.BucketLayout;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.ExactKeys;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.KeyGenerator;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.group.Change;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.key.KeyEvent;
import io.hudinative.writer.key.KeyRun;
import io.hudinative.writer.plan.KeyIndex;
import io.hudinative.writer.plan.WriteMode;
import io.hudinative.writer.plan.WritePlan;
import io.hudinative.writer.sink.TaskResult;
import io.hudinative.writer.spool.RowSpool;
import io.trino.spi.Page;
import io.trino.spi.predicate.TupleDomain;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Turns the results of a write's tasks into one commit. It does as much as it can before it takes the table's lock. */
public final class RowCommit {
    private final Write write;
    private final Snapshot read;
    private final WriteTask task;
    private final WritePlan plan;
    private final KeySettlement keys;
    private final WrittenGroups groups;
    private final List<TaskResult> results;
    private final TupleDomain<ColumnReference> removed;
    private final SetMultimap<String, String> replaced = TreeMultimap.create();
    private IndexUpdate indexes = new IndexUpdate();

    /**
     * What a commit says besides its files.
     *
     * @param replaced the slices that leave the table
     * @param whole says which partitions are replaced as a whole, so that a rival's new rows there are a conflict
     */
    public record Outcome(String operation, CommitSchema schema, List<FileSlice> replaced, Predicate<String> whole) {}

    /**
     * @param read the snapshot that the statement read
     * @param task the coordinator's own
     * @param removed picks stored rows that the commit deletes, besides those that the tasks have
     */
    public RowCommit(
            Write write,
            Snapshot read,
            WriteTask task,
            List<TaskResult> results,
            TupleDomain<ColumnReference> removed) {
        this.removed = removed;
        this.write = write;
        this.read = read;
        this.task = task;
        this.plan = task.plan();
        this.results = results;
        this.keys = new KeySettlement(task);
        this.groups = new WrittenGroups(task, results.stream().flatMap(result -> result.files().stream()));
    }

    /** Returns what the commit is going to change in the metadata table. */
    IndexUpdate indexes() {
        return indexes;
    }

    /** Returns the partitions to which the tasks have written. */
    public List<String> partitions() {
        return groups.all().stream().map(WrittenFile::partition).distinct().toList();
    }

    /**
     * @param notes runs under the lock. It can refuse the commit, and returns what else that records
     * @param publish runs under the lock, after the commit
     */
    public void commit(
            Outcome outcome, Function<LockedTable, Map<String, String>> notes, Consumer<LockedTable> publish) {
        try (RowSpool<RecordIndex.FileGroup> changes =
                new RowSpool<>(Change.types(task.layout()), task.bufferBytes())) {
            results.forEach(result -> result.deferred()
                    .forEach(deferred -> deferred.forEachPage(task, page -> changes.add(deferred.group(), page))));
            RowRemoval.collect(task, removed, changes);
            groups.apply(changes);
            changes.clear();
            remove(outcome.replaced());
            keys.settleKeys(
                    runs(),
                    group -> group,
                    loser -> changes.add(loser.group(), Change.removal(task.layout(), loser.key(), loser.sequence())),
                    indexes);
            groups.apply(changes);
            keys.settleValues(runs(), indexes);
            markPartitions();
            commitAfterOthers(locked -> prepare(locked, outcome, notes.apply(locked)), publish);
        } finally {
            indexes.close();
        }
    }

    /** Lets the writes of other engines go first if they could add one of the same keys, because only we compare keys. */
    private void commitAfterOthers(Function<LockedTable, Changes> prepare, Consumer<LockedTable> publish) {
        Set<String> grown = grownPartitions();
        Predicate<String> contested = partition -> plan.globalKeys() || grown.contains(partition);
        OtherWriters others = new OtherWriters(write.table());
        Set<InstantTime> awaited = new HashSet<>();
        while (!write.commitIf(
                locked -> grown.isEmpty()
                        || others.addingKeys(locked.timeline(), contested).isEmpty(),
                prepare,
                publish)) {
            others.awaitKeys(plan.properties(), contested, awaited);
        }
    }

    /** Returns the partitions that get new keys. Buckets do not count, because Hudi sees a conflict in the same bucket. */
    private Set<String> grownPartitions() {
        return groups.all().stream()
                .filter(file -> file.counts().inserts() > 0
                        && plan.keyed()
                        && plan.buckets().isEmpty()
                        && plan.action() != Action.CLUSTERING)
                .map(WrittenFile::partition)
                .collect(toImmutableSet());
    }

    private List<KeyRun> runs() {
        return Stream.concat(
                        results.stream().flatMap(result -> result.runs().stream()), task.journal().finish().stream())
                .toList();
    }

    private void remove(List<FileSlice> slices) {
        slices.forEach(slice -> replaced.put(slice.partition(), slice.fileId()));
        // A clustering has written every key of its slices again, and changes no value.
        if (plan.action() == Action.CLUSTERING
                || (plan.indexes().isEmpty()
                        && (!plan.globalKeys() || plan.base().isEmpty()))) {
            return;
        }
        // The statement may give the table other columns, and the old files must be merged by the old ones.
        WriteTask old = task.readingAs(read.definition());
        List<ColumnReference> columns = task.journal().indexedColumns().stream()
                .map(column -> read.definition().column(column.dottedName()))
                .toList();
        task.threads()
                .forEach(
                        slices,
                        slice -> old.read(slice, columns, source -> {
                            Page values = source.getPage();
                            RecordIndex.FileGroup group = RecordIndex.FileGroup.of(slice);
                            task.journal().noteValues(values, KeyEvent.Kind.REMOVED, group);
                            for (int position = 0; position < values.getPositionCount(); position++) {
                                task.journal().note(RowLayout.meta(values, 0, position), KeyEvent.Kind.REMOVED, group);
                            }
                        }));
    }

    private void markPartitions() {
        read.table().parallel().forEach(read.slices(partitions()), partition -> {
            if (partition.slices().isEmpty()) {
                int depth = Iterables.size(Splitter.on('/').omitEmptyStrings().split(partition.partition()));
                PartitionMarker.create(write.table().files(), partition.partition(), depth, plan.time());
            }
        });
    }

    private Changes prepare(LockedTable locked, Outcome outcome, Map<String, String> notes) {
        Rivals rivals = write.rivals(locked, read);
        Map<RecordIndex.FileGroup, String> conflicts = rivals.conflicts(groups.all(), replaced);
        rivals.checkNone(Maps.filterKeys(conflicts, not(groups::isOnlyFilled)::test));
        Snapshot now = locked.snapshot();
        if (!KeyIndex.allOf(now, read.definition()).equals(plan.indexes())) {
            throw write.table().conflict("an index has been built anew");
        }
        checkRivalRows(rivals.commits(), now, outcome);
        if (plan.action() != Action.CLUSTERING) {
            keys.checkRivals(
                    runs(),
                    rivals.slicesOfPassingKeys(),
                    () -> write.table().conflict("other commits have added and deleted one of the statement's keys"));
        }
        if (!conflicts.isEmpty()) {
            Map<RecordIndex.FileGroup, RecordIndex.FileGroup> moved = Maps.toMap(conflicts.keySet(), groups::moveOut);
            indexes.close();
            indexes = new IndexUpdate();
            keys.settleKeys(runs(), group -> moved.getOrDefault(group, group), _ -> {}, indexes);
            keys.settleValues(runs(), indexes);
        }
        Map<String, String> extra = new HashMap<>(notes);
        // Only completion times show which commit was the last, and so whose mark counts.
        if ((plan.base().isEmpty() || ExactKeys.holdIn(now))
                && keys.sortsAlike()
                && !KeyGenerator.namesKeys(plan.properties())
                && plan.properties().hasCompletionTimes()
                && (plan.indexesEveryRow() || !plan.keyed())) {
            extra.put(ExactKeys.MARK, plan.time().text());
        }
        return new Changes(
                outcome.operation(),
                rivals.schemaToRecord(outcome.schema()),
                extra,
                groups.all(),
                replaced,
                plan.statistics(),
                indexes);
    }

    /** Hudi compares only file groups. Two writers could then each add a key, or each begin a bucket. */
    private void checkRivalRows(List<Commit> commits, Snapshot now, Outcome outcome) {
        Set<RecordIndex.FileGroup> touched = commits.stream()
                .filter(commit -> !commit.metadata().operation().equals("COMPACT"))
                .flatMap(Rivals::groupsOf)
                .collect(toImmutableSet());
        if (touched.stream().map(RecordIndex.FileGroup::partition).anyMatch(outcome.whole())) {
            throw write.table().conflict("another commit has changed a partition that the statement replaces");
        }
        // A row that has lost to a stored one is in no file, so no file group shows this conflict.
        if (plan.mode() == WriteMode.UPSERT
                && !plan.definition().merge().orderingFields().isEmpty()
                && commits.stream().anyMatch(commit -> commit.metadata().replacesTable())) {
            throw write.table()
                    .conflict("another commit has replaced all the rows that the statement's own were compared with");
        }
        Function<RecordIndex.FileGroup, String> bucket =
                group -> group.partition() + "/" + BucketLayout.bucketOf(group.fileId());
        if (plan.buckets().isPresent()
                && !Collections.disjoint(
                        touched.stream().map(bucket).collect(toImmutableSet()),
                        groups.all().stream()
                                .map(WrittenFile::group)
                                .map(bucket)
                                .collect(toImmutableSet()))) {
            throw write.table().conflict("another commit has changed the same bucket");
        }
        if (plan.action() != Action.CLUSTERING) {
            keys.checkRivals(
                    runs(),
                    touched.stream()
                            .flatMap(group -> now.slices(group.partition()).find(group.fileId()).stream())
                            .toList(),
                    () -> write.table().conflict("another commit has added one of the same record keys"));
        }
    }
}
