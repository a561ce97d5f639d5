/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.commit;

import static io.airlift.slice.Slices.utf8Slice;
import static java.util.Comparator.comparing;

import io.airlift.slice.Slice;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.format.log.LogFile;
import io.hudinative.format.storage.BaseFile;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.writer.file.BaseFileWriter;
import io.hudinative.writer.file.LogFileWriter;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.group.GroupWriter;
import io.hudinative.writer.group.KeySearch;
import io.hudinative.writer.group.NewGroups;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.spool.RowSpool;
import io.trino.spi.Page;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The files that a write has made so far, by file group. The coordinator can still change those groups. */
final class WrittenGroups {
    private final WriteTask task;
    private final Map<RecordIndex.FileGroup, List<WrittenFile>> files = new ConcurrentHashMap<>();

    WrittenGroups(WriteTask task, Stream<WrittenFile> written) {
        this.task = task;
        written.forEach(this::add);
    }

    List<WrittenFile> all() {
        return files.values().stream()
                .flatMap(List::stream)
                .sorted(comparing(WrittenFile::path))
                .toList();
    }

    /** Applies more changes on top of what the tasks have written. */
    void apply(RowSpool<RecordIndex.FileGroup> changes) {
        task.threads().forEach(changes.keys(), group -> {
            WrittenFile file = GroupWriter.apply(task, group, slice(group), changes.pages(group));
            if (file.parsedName().log()) {
                add(file);
            } else {
                supersede(group, file);
            }
        });
    }

    /** Whether the write only added rows to the group, so that they could lie in any other. */
    boolean isOnlyFilled(RecordIndex.FileGroup group) {
        return task.plan().buckets().isEmpty()
                && files.containsKey(group)
                && files.get(group).stream()
                        .map(WrittenFile::counts)
                        .allMatch(counts -> counts.inserts() > 0 && counts.updates() + counts.deletes() == 0)
                && !tookReturningKey(group);
    }

    private boolean tookReturningKey(RecordIndex.FileGroup group) {
        Optional<FileSlice> oldBase = task.slice(group)
                .filter(slice -> task.plan().keysReturnHome() && !slice.logs().isEmpty())
                .flatMap(FileSlice::baseOnly);
        if (oldBase.isEmpty()) {
            return false;
        }
        KeyTable added = new KeyTable(16);
        forEachAdded(group, rows -> KeySearch.number(added, rows));
        AtomicBoolean found = new AtomicBoolean();
        KeySearch.find(
                task,
                oldBase.get(),
                added,
                List.of(task.layout().columns().get(RowLayout.KEY)),
                (_, _) -> found.set(true));
        return found.get();
    }

    private void forEachAdded(RecordIndex.FileGroup group, Consumer<Page> action) {
        Slice time = utf8Slice(task.plan().time().text());
        task.read(slice(group).orElseThrow(), task.layout().columns(), source -> {
            Page rows = source.getPage();
            IntArrayList added = IntArrayList.toList(IntStream.range(0, rows.getPositionCount())
                    .filter(position ->
                            RowLayout.meta(rows, RowLayout.TIME, position).equals(time)));
            if (!added.isEmpty()) {
                action.accept(RowLayout.take(rows, added));
            }
        });
    }

    /** Moves the rows that the write added to a group into a new one, and returns that. */
    RecordIndex.FileGroup moveOut(RecordIndex.FileGroup group) {
        RecordIndex.FileGroup target = NewGroups.newGroup(group.partition());
        add(task.plan().logsOnly() ? copyToLog(group, target) : copyToBase(group, target));
        files.remove(group);
        return target;
    }

    private WrittenFile copyToLog(RecordIndex.FileGroup source, RecordIndex.FileGroup target) {
        try (LogFileWriter log = new LogFileWriter(task.files(), target)) {
            forEachAdded(source, log::writeInserts);
            return log.finish();
        }
    }

    private WrittenFile copyToBase(RecordIndex.FileGroup source, RecordIndex.FileGroup target) {
        try (BaseFileWriter file = new BaseFileWriter(task.files(), target, true)) {
            forEachAdded(source, file::write);
            return file.finish(List.of(), file.rows(), 0, 0);
        }
    }

    private void add(WrittenFile file) {
        files.computeIfAbsent(file.group(), _ -> new ArrayList<>()).add(file);
    }

    /** The commit lists only the last base file, as if that had been written in one step. */
    private void supersede(RecordIndex.FileGroup group, WrittenFile file) {
        List<WrittenFile> steps = Stream.concat(files.getOrDefault(group, List.of()).stream(), Stream.of(file))
                .toList();
        ToLongFunction<ToLongFunction<WrittenFile.Counts>> sum = count ->
                steps.stream().map(WrittenFile::counts).mapToLong(count).sum();
        List<String> before = steps.getFirst().slice();
        long rows = file.counts().rows();
        WrittenFile.Counts counts = before.isEmpty()
                ? new WrittenFile.Counts(rows, rows, 0, 0)
                : new WrittenFile.Counts(
                        rows,
                        sum.applyAsLong(WrittenFile.Counts::inserts),
                        sum.applyAsLong(WrittenFile.Counts::updates),
                        sum.applyAsLong(WrittenFile.Counts::deletes));
        files.remove(group);
        if (rows > 0 || !before.isEmpty()) {
            add(new WrittenFile(
                    file.partition(), file.name(), file.length(), before, counts, file.ranges(), file.changeFiles()));
        }
    }

    /** Returns the group's slice as it would be if the write committed now. */
    private Optional<FileSlice> slice(RecordIndex.FileGroup group) {
        Optional<FileSlice> slice = task.slice(group);
        for (WrittenFile file : files.getOrDefault(group, List.of())) {
            slice = Optional.of(
                    file.parsedName().log()
                            ? slice.orElse(FileSlice.empty(group.partition()))
                                    .withLog(
                                            new LogFile(file.name(), file.length(), 0, List.of()),
                                            task.plan().time())
                            : FileSlice.ofBase(
                                    group.partition(), new BaseFile(file.name(), file.length(), 0, Optional.empty())));
        }
        return slice;
    }
}
