/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.job;

import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.writer.group.GroupWriter;
import io.hudinative.writer.group.WriteTask;
import java.util.List;

/** Merges a slice's logs into a new base file. */
public record CompactionTask(FileSlice slice) implements ServiceTask {
    @Override
    public Result run(WriteTask task) {
        return Result.of(List.of(GroupWriter.rewrite(task, slice)), List.of());
    }
}
