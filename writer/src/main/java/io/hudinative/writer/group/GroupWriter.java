/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.group;

import com.google.common.collect.Iterables;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.format.log.LogFile;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.reader.page.Blocks;
import io.hudinative.writer.file.BaseFileWriter;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.key.KeyEvent;
import io.hudinative.writer.plan.TrinoOptions;
import io.hudinative.writer.plan.WriteMode;
import io.trino.spi.Page;
import io.trino.spi.block.VariableWidthBlock;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Applies changes to one file group, as a log where that is exact, and otherwise as a new base file. */
public final class GroupWriter {
    private final WriteTask task;
    private final RecordIndex.FileGroup group;
    private final Targets targets;
    private long inserts;
    private long updates;
    private long removed;

    private GroupWriter(WriteTask task, RecordIndex.FileGroup group, Targets targets) {
        this.task = task;
        this.group = group;
        this.targets = targets;
    }

    /** @param slice the group's present files, or empty for a group that gets its first rows */
    public static WrittenFile apply(
            WriteTask task, RecordIndex.FileGroup group, Optional<FileSlice> slice, Iterable<Page> changes) {
        slice.ifPresent(task::checkNotEncrypted);
        Targets targets = new Targets(changes, task.plan().time());
        if (task.plan().upsertsPartly() && targets.replacesAny()) {
            return ChangeCapture.addTo(task, upsertPartly(task, slice.orElseThrow(), changes, targets));
        }
        if (slice.isEmpty() && task.plan().logsOnly()) {
            LoggedInserts inserts = new LoggedInserts(task, group, changes);
            if (inserts.fitLog()) {
                return inserts.writeFirstLog();
            }
        }
        return slice.flatMap(files -> new GroupLog(task, files, changes, targets).tryWrite())
                .orElseGet(() -> {
                    checkMayRewrite(task, group, targets);
                    Targets unseen = new Targets(changes, task.plan().time());
                    return ChangeCapture.addTo(task, new GroupWriter(task, group, unseen).rewrite(slice, changes));
                });
    }

    /** Fails if a new base file for a stored group would mislead the table's other readers. */
    private static void checkMayRewrite(WriteTask task, RecordIndex.FileGroup group, Targets targets) {
        task.slice(group).ifPresent(stored -> {
            if (task.plan().logsOnly()) {
                throw task.context()
                        .unsupported(
                                "the option %1$s for Flink's streaming reads, and no log can hold this change. A log cannot give a key a lower or null ordering value, hold one key twice, or override a payload class or partial updates. If no such read follows the table, set %1$s to false"
                                        .formatted(TrinoOptions.LOGS_ONLY));
            }
            new OldReaders(task).checkRewrite(stored, targets.keys());
        });
    }

    /** Only the reader knows how two versions combine. So even where the commit needs a base file, that is made from a log. */
    private static WrittenFile upsertPartly(WriteTask task, FileSlice slice, Iterable<Page> changes, Targets targets) {
        GroupLog writer = new GroupLog(task, slice, changes, targets);
        if (writer.isPossible()) {
            return writer.writePartial(true);
        }
        checkMayRewrite(task, RecordIndex.FileGroup.of(slice), targets);
        WrittenFile log = writer.writePartial(false);
        GroupWriter rest = new GroupWriter(
                task, log.group(), new Targets(List.of(), task.plan().time()));
        rest.updates = log.counts().updates();
        WrittenFile base = rest.rewrite(
                Optional.of(slice.withLog(
                        new LogFile(log.name(), log.length(), 0, List.of()),
                        task.plan().time())),
                Iterables.transform(changes, page -> RowLayout.take(page, Change.ADD.in(page))));
        return new WrittenFile(
                base.partition(),
                base.name(),
                base.length(),
                slice.fileNames(),
                base.counts(),
                base.ranges(),
                Map.of());
    }

    /** Writes a slice's rows, as they are, to a new base file. */
    public static WrittenFile rewrite(WriteTask task, FileSlice slice) {
        task.checkNotEncrypted(slice);
        new OldReaders(task).checkRewrite(slice);
        return new GroupWriter(
                        task,
                        RecordIndex.FileGroup.of(slice),
                        new Targets(List.of(), task.plan().time()))
                .rewrite(Optional.of(slice), List.of());
    }

    private WrittenFile rewrite(Optional<FileSlice> slice, Iterable<Page> changes) {
        try (BaseFileWriter file = new BaseFileWriter(task.files(), group, slice.isEmpty())) {
            slice.ifPresent(files -> new SliceCopy(task, files, file).run(targets.keys(), this::survivors));
            targets.checkAllFound(task.context());
            changes.forEach(page -> writeNew(page, file));
            targets.noteRemoved(task, group);
            return file.finish(
                    slice.map(FileSlice::fileNames).orElse(List.of()),
                    inserts,
                    updates,
                    Math.max(0, removed - updates));
        }
    }

    private Page survivors(Page stored) {
        if (targets.keys().size() == 0) {
            return stored;
        }
        VariableWidthBlock keys = Blocks.flatText(stored.getBlock(RowLayout.KEY));
        IntArrayList kept = new IntArrayList();
        IntArrayList hit = new IntArrayList();
        for (int position = 0; position < stored.getPositionCount(); position++) {
            int key = targets.keys().find(keys, position);
            (key != KeyTable.ABSENT && targets.hits(key, stored, position) ? hit : kept).add(position);
        }
        removed += hit.size();
        task.journal().noteRows(RowLayout.take(stored, hit), KeyEvent.Kind.REMOVED, group);
        return RowLayout.take(stored, kept);
    }

    private void writeNew(Page changes, BaseFileWriter file) {
        IntArrayList added = Change.ADD.in(changes);
        IntArrayList replacing = new IntArrayList();
        // Another task may have moved the old row to another partition meanwhile.
        Change.REPLACE
                .in(changes)
                .forEach(position ->
                        (targets.found(targets.numberOf(changes, position)) ? replacing : added).add(position));
        added.sort(null);
        inserts += added.size();
        updates += replacing.size();
        Page newRows = task.files().stamp(RowLayout.take(changes, added));
        Page newVersions = task.files().stamp(RowLayout.take(changes, replacing));
        file.write(newVersions);
        file.write(newRows);
        noteReplaced(task, newVersions, group);
        noteAdded(task, newRows, group);
    }

    public static void noteAdded(WriteTask task, Page rows, RecordIndex.FileGroup group) {
        task.journal().noteKeys(rows, KeyEvent.Kind.ADDED, group);
        task.journal().noteRows(rows, KeyEvent.Kind.ADDED, group);
    }

    static void noteReplaced(WriteTask task, Page rows, RecordIndex.FileGroup group) {
        // Only an upsert can have a second version of the row in another task.
        if (task.plan().mode() == WriteMode.UPSERT) {
            task.journal().noteKeys(rows, KeyEvent.Kind.REPLACED, group);
        }
        task.journal().noteRows(rows, KeyEvent.Kind.ADDED, group);
    }
}
