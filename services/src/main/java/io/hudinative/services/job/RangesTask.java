/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.job;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import io.hudinative.commit.file.WrittenFile;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.reader.SliceFiles;
import io.hudinative.writer.file.RangeCollector;
import io.hudinative.writer.group.WriteTask;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Works out the column statistics of each file of some slices. */
public record RangesTask(List<FileSlice> slices) implements ServiceTask {
    @Override
    public Result run(WriteTask task) {
        slices.forEach(task::checkNotEncrypted);
        return Result.of(
                slices.stream()
                        .flatMap(slice -> slice.singleFiles().stream())
                        .map(file -> describe(task, file))
                        .toList(),
                List.of());
    }

    private static WrittenFile describe(WriteTask task, FileSlice file) {
        List<ColumnReference> columns = task.plan().statistics();
        List<RangeCollector> ranges = columns.stream()
                .map(column -> new RangeCollector(column.type()))
                .toList();
        new SliceFiles(task.context()).visitStored(file, columns, Long.MAX_VALUE, page -> {
            IntStream.range(0, columns.size())
                    .forEach(channel -> ranges.get(channel).add(page.getBlock(channel)));
            return true;
        });
        return new WrittenFile(
                file.partition(),
                file.firstFile().name(),
                file.firstFile().length(),
                List.of(),
                new WrittenFile.Counts(0, 0, 0, 0),
                IntStream.range(0, columns.size())
                        .boxed()
                        .collect(toImmutableMap(
                                channel -> columns.get(channel).dottedName(),
                                channel -> ranges.get(channel).range())),
                Map.of());
    }
}
