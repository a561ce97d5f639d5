/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.job;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.key.KeyEvent;
import io.hudinative.writer.sink.TaskResult;
import io.trino.spi.Page;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Sorts the entries that some slices have in the plan's one index, which is the record index or a secondary one. */
public record KeysTask(List<FileSlice> slices) implements ServiceTask {
    /** The finding that some record key is not the one that we would give its row. */
    public static final String OTHER_SPELLING = "other spelling";

    @Override
    public Result run(WriteTask task) {
        boolean keys = task.plan().recordIndex().isPresent();
        SpellingCheck spelling = new SpellingCheck(task, task.plan().properties());
        List<ColumnReference> indexed = task.journal().indexedColumns();
        for (FileSlice slice : slices) {
            task.checkNotEncrypted(slice);
            RecordIndex.FileGroup group = RecordIndex.FileGroup.of(slice);
            task.read(slice, keys ? spelling.keyColumns() : indexed, source -> {
                Page values = source.getPage();
                if (keys) {
                    spelling.checkKeys(values);
                    IntStream.range(0, values.getPositionCount())
                            .forEach(position -> task.journal()
                                    .note(RowLayout.meta(values, 0, position), KeyEvent.Kind.ADDED, group));
                } else {
                    task.journal().noteValues(values, KeyEvent.Kind.ADDED, group);
                }
            });
        }
        return new Result(
                new TaskResult(List.of(), task.journal().finish(), List.of()),
                spelling.holds() ? Set.of() : Set.of(OTHER_SPELLING));
    }
}
