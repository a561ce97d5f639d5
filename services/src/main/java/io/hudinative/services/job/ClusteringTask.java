/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.job;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.writer.group.NewGroups;
import io.hudinative.writer.group.OldReaders;
import io.hudinative.writer.group.WriteTask;
import io.trino.spi.Page;
import java.util.List;
import java.util.function.Consumer;

/** Rewrites some slices of one partition as few new file groups. */
public record ClusteringTask(List<FileSlice> slices, List<ColumnReference> sortedBy) implements ServiceTask {
    @Override
    public Result run(WriteTask task) {
        String partition = slices.getFirst().partition();
        slices.forEach(task::checkNotEncrypted);
        slices.forEach(new OldReaders(task)::checkRewrite);
        Consumer<Consumer<Page>> rows = action -> slices.forEach(
                slice -> task.read(slice, task.layout().columns(), page -> action.accept(page.getPage())));
        try (NewGroups groups = new NewGroups(task)) {
            Consumer<Page> output = page -> groups.write(partition, page);
            if (sortedBy.isEmpty()) {
                rows.accept(output);
            } else {
                new RowSorter(task, sortedBy).sort(rows, output);
            }
            return Result.of(groups.finish(), task.journal().finish());
        }
    }
}
