/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.job;

import io.hudinative.commit.write.Write;
import io.hudinative.format.Batches;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.writer.commit.Coordinator;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.plan.WritePlan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * One instant of a table service, which has begun. Its tasks can run anywhere.
 *
 * @param finisher commits what the tasks have done, and returns figures for the user
 */
public record ServiceStep(
        Write write,
        WritePlan plan,
        List<? extends ServiceTask> tasks,
        Function<List<ServiceTask.Result>, Map<String, Long>> finisher) {
    // A task takes slices up to about this size, so that small files do not each cost a split and a file of results.
    private static final long TASK_BYTES = 32 << 20;

    /** Finishes the step once workers have {@link ServiceTask#runAndStore run} all tasks. */
    public Map<String, Long> finish() {
        TableAccess table = write.table().access();
        return finish(() -> table.parallel()
                .map(IntStream.range(0, tasks.size()).boxed().toList(), number -> {
                    String path = write.work().result(number);
                    return Json.parse(
                            table.storage()
                                    .readCurrent(path)
                                    .orElseThrow(
                                            () -> write.table().conflict("another writer has rolled this write back")),
                            ServiceTask.Result.class);
                }));
    }

    /** Runs the whole step on the coordinator. */
    public Map<String, Long> runHere(Coordinator coordinator) {
        Supplier<WriteTask> task = () -> coordinator.newTask(plan, write.table(), Optional.empty());
        return finish(() -> task.get().threads().map(List.<ServiceTask>copyOf(tasks), share -> share.run(task.get())));
    }

    private Map<String, Long> finish(Supplier<List<ServiceTask.Result>> results) {
        try {
            return finisher.apply(results.get());
        } catch (RuntimeException e) {
            write.abort();
            throw e;
        }
    }

    public static List<List<FileSlice>> batches(List<FileSlice> slices) {
        return batches(slices, TASK_BYTES);
    }

    public static List<List<FileSlice>> batches(List<FileSlice> slices, long bytes) {
        return Batches.of(slices, FileSlice::totalBytes, bytes);
    }

    /** Makes a step of a write that has begun, and undoes the write if that fails. */
    public static ServiceStep of(Write write, Supplier<ServiceStep> planner) {
        try {
            return planner.get();
        } catch (RuntimeException e) {
            write.abort();
            throw e;
        }
    }

    /** Runs the steps in turn, and aborts those that a failure leaves. */
    public static void runAllHere(List<ServiceStep> steps, Coordinator coordinator) {
        try {
            steps.forEach(step -> step.runHere(coordinator));
        } finally {
            steps.forEach(step -> step.write().abort());
        }
    }
}
