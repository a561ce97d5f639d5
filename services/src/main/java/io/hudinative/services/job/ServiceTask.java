/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.job;

import static io.airlift.slice.Slices.wrappedBuffer;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.commit.write.Cleanup;
import io.hudinative.format.encoding.Json;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.key.KeyRun;
import io.hudinative.writer.sink.TaskResult;
import java.util.List;
import java.util.Set;

/** The share of a table service that one worker does in one go. It travels as JSON. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
    @JsonSubTypes.Type(CompactionTask.class),
    @JsonSubTypes.Type(ClusteringTask.class),
    @JsonSubTypes.Type(KeysTask.class),
    @JsonSubTypes.Type(RangesTask.class),
    @JsonSubTypes.Type(SpellingTask.class)
})
public sealed interface ServiceTask permits CompactionTask, ClusteringTask, KeysTask, RangesTask, SpellingTask {
    Result run(WriteTask task);

    /** @param findings what a task that checks rows has found wrong with them */
    record Result(TaskResult written, Set<String> findings) {
        static Result of(List<WrittenFile> files, List<KeyRun> runs) {
            return new Result(new TaskResult(files, runs, List.of()), Set.of());
        }
    }

    /** Runs the task on a worker. A scan can return only the table's rows, so the result goes through the work folder. */
    default void runAndStore(WriteTask task, int number) {
        try {
            task.files().putResult(number, wrappedBuffer(Json.write(run(task))));
            task.files().checkPending(task.context().table().storage());
        } catch (RuntimeException e) {
            Cleanup.attempt("delete the files of a failed task", task.files().storage(), task.files()::deleteAll);
            throw e;
        }
    }
}
