/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.common.collect.Lists;
import io.hudinative.commit.index.IndexType;
import io.hudinative.commit.lock.LockKeys;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.table.PropertiesFile;
import io.hudinative.commit.table.SavedOptions;
import io.hudinative.commit.write.CommitSchema;
import io.hudinative.commit.write.Recovery;
import io.hudinative.commit.write.Rollback;
import io.hudinative.commit.write.Write;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.BucketTraces;
import io.hudinative.metadata.snapshot.FlinkOptions;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.KeyGenerator;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.services.job.ServiceStep;
import io.hudinative.services.job.SpellingTask;
import io.hudinative.writer.commit.RowWrite;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.plan.KeyIndex;
import io.hudinative.writer.plan.TrinoOptions;
import io.hudinative.writer.plan.WriteMode;
import io.hudinative.writer.plan.WritePlan;
import io.hudinative.writer.plan.WriteRules;
import io.hudinative.writer.table.TableOptions;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Records in a table how its writers keep out of each other's way, which is what lets Trino write to it. */
public record Adoption(ManagedTable table, Map<String, String> lockOptions, boolean soleWriter) {
    /**
     * Returns the options of the lock to record.
     *
     * @param sources options that may name a lock. The last that does wins
     */
    public static Map<String, String> chooseLock(List<Map<String, String>> sources, String usualProvider) {
        return sources.reversed().stream()
                .filter(options -> options.containsKey(LockKeys.PROVIDER)
                        && !options.get(LockKeys.PROVIDER).endsWith("InProcessLockProvider"))
                .findFirst()
                .map(LockKeys::among)
                .orElse(Map.of(LockKeys.PROVIDER, usualProvider));
    }

    public static void checkLockOptions(Map<String, String> options) {
        if (!options.isEmpty()
                && (!options.containsKey(LockKeys.PROVIDER)
                        || !options.keySet().stream().allMatch(LockKeys::includes))) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "lock_options needs %s, and takes only options that begin with %s"
                            .formatted(LockKeys.PROVIDER, LockKeys.PREFIX));
        }
    }

    /**
     * Refuses a table before its lock is taken, which would leave files in it.
     *
     * @param lockOfJobs whether the caller has named the lock that the table's jobs are set to take
     */
    public void check(Snapshot snapshot, boolean lockOfJobs) {
        WriteRules.of(snapshot).checkTable();
        if (!soleWriter && showsFlink(snapshot)) {
            throw table.unsafe(
                    "Flink has written to it, and Flink ignores a recorded lock. Stop its Flink jobs for good, and run enable_writes(sole_writer => true)");
        }
        if (!soleWriter
                && !lockOfJobs
                && snapshot.commits().stream()
                        .anyMatch(commit -> commit.metadata().byStreamer())) {
            throw table.unsafe(
                    "Hudi Streamer has written to it, and Streamer ignores a recorded lock. Give the job a lock and optimistic concurrency control in its own properties, and repeat that lock in enable_writes(lock_options => ...)");
        }
        if (!soleWriter && mayHaveKeysOnlyInLogs(snapshot)) {
            throw table.unsafe(
                    "it has had the option %s, so its logs can hold keys that Spark would not find. Run compact first"
                            .formatted(TrinoOptions.LOGS_ONLY));
        }
        if (!soleWriter) {
            checkNothingPending(snapshot.timeline());
        }
    }

    private boolean mayHaveKeysOnlyInLogs(Snapshot snapshot) {
        TableProperties declared = new TableProperties(
                SavedOptions.restore(table.access(), snapshot.properties().values()));
        return new TrinoOptions(declared).soleWriter()
                && declared.get(TrinoOptions.LOGS_ONLY).isPresent()
                && snapshot.allSlices(snapshot.partitions())
                        .anyMatch(slice -> !slice.logs().isEmpty());
    }

    private boolean showsFlink(Snapshot snapshot) {
        return !FlinkOptions.of(snapshot).isEmpty()
                || table.storage().list(".hoodie/.aux").stream()
                        .anyMatch(file -> file.path().matches(".*(ckp_meta|view_storage_conf|/\\.ids/|/lock).*"));
    }

    /** Unlike Spark, Flink by default keeps a key unique across partitions. A job that turns this off leaves no trace. */
    private static boolean mayHaveGlobalKeys(Snapshot flinksTable) {
        return flinksTable.properties().get(IndexType.KEY).isEmpty()
                && !flinksTable.definition().partitioning().parts().isEmpty()
                && !BucketTraces.foundIn(flinksTable);
    }

    /** Records the lock. It returns a step if the rows have to show how keys are spelled. */
    public Optional<ServiceStep> begin() {
        LockedTable locked = table.lock();
        Snapshot read = locked.orRelease(() -> {
            if (soleWriter) {
                Map<InstantTime, StoredFile> heartbeats = Recovery.heartbeats(table.storage());
                locked.timeline().instants().stream()
                        .filter(instant -> instant.pendingWrite()
                                && Optional.ofNullable(heartbeats.get(instant.time()))
                                        .map(Recovery::isExpired)
                                        .orElse(true))
                        .filter(instant -> instant.is(Action.COMMIT)
                                || (instant.is(Action.DELTACOMMIT)
                                        && locked.properties().hasCompletionTimes()))
                        .forEach(new Rollback(locked)::undo);
                locked.changed();
            }
            checkNothingPending(locked.timeline());
            boolean ofFlink = showsFlink(locked.snapshot());
            boolean unknownScope = ofFlink && mayHaveGlobalKeys(locked.snapshot());
            boolean flinksLogs = ofFlink && locked.properties().mergeOnRead();
            PropertiesFile.update(locked, values -> {
                values.putAll(SavedOptions.restore(table.access(), values));
                if (flinksLogs) {
                    values.putIfAbsent(TrinoOptions.LOGS_ONLY, "true");
                }
                if (unknownScope) {
                    values.putIfAbsent(IndexType.GLOBAL_KEYS, IndexType.UNKNOWN);
                }
                values.putAll(TableOptions.forSharing(lockOptions.get(LockKeys.PROVIDER)));
                values.putAll(lockOptions);
                // Upkeep came with the declaration, and goes with it, as the other writers run their own services.
                if (!soleWriter && values.containsKey(TrinoOptions.SOLE_WRITER)) {
                    values.remove(TrinoOptions.UPKEEP);
                }
                values.compute(TrinoOptions.SOLE_WRITER, (_, _) -> soleWriter ? "true" : null);
                if (soleWriter) {
                    values.put(TrinoOptions.UPKEEP, "true");
                }
            });
            return locked.snapshot();
        });
        if (!needsSpelling(read)) {
            locked.close();
            return Optional.empty();
        }
        return Optional.of(RowWrite.begin(locked, read, false, "INSERT", (write, _) -> checkSpelling(write, read)));
    }

    /** A compaction that is only planned may stay, as compact carries it out. */
    private void checkNothingPending(Timeline timeline) {
        timeline.instants().stream()
                .filter(instant -> !instant.completed()
                        && !(instant.is(Action.COMPACTION)
                                && (soleWriter || instant.state() == TimelineInstant.State.REQUESTED)))
                .findFirst()
                .ifPresent(instant -> {
                    throw table.unsafe(
                            "the %s %s is pending. Stop the table's jobs once it has finished, or have one of them roll it back"
                                    .formatted(instant.action().label(), instant.time()));
                });
    }

    /** Tables from before Hudi 1.1 can record a key generator that their writer does not use. */
    private static boolean needsSpelling(Snapshot table) {
        try {
            WriteRules.of(table).checkFiles();
            new RowLayout(table.definition(), CommitSchema.of(table).avro());
            KeyIndex.allOf(table, table.definition());
            new KeyGenerator(
                    SpellingTask.with(table.properties(), SpellingTask.SPELLINGS.getFirst()), table.definition());
            return table.properties().initialVersion() < 9;
        } catch (TrinoException e) {
            // A statement that needs what is unsupported will say so.
            if (e.getErrorCode().equals(NOT_SUPPORTED.toErrorCode())) {
                return false;
            }
            throw e;
        }
    }

    private ServiceStep checkSpelling(Write write, Snapshot read) {
        CommitSchema schema = CommitSchema.of(read);
        WritePlan plan = WritePlan.of(write, WriteMode.MERGE, read, read, schema.avro(), Optional.empty());
        List<FileSlice> slices = read.allSlices(read.partitions()).toList();
        return new ServiceStep(
                write, plan, Lists.transform(ServiceStep.batches(slices), SpellingTask::new), results -> {
                    List<String> fitting = SpellingTask.SPELLINGS.stream()
                            .filter(spelling -> results.stream()
                                    .noneMatch(result -> result.findings().contains(spelling)))
                            .toList();
                    // No row tells the two apart if the table is empty, or if its key has several columns.
                    Optional<String> spelling = fitting.size() < 2
                                    || read.definition().keys().fields().size() != 1
                            ? Optional.of(fitting.stream().findFirst().orElse("unknown"))
                            : Optional.empty();
                    // The instant only gave the workers a folder for their results.
                    write.discard(locked -> spelling.ifPresent(found ->
                            PropertiesFile.update(locked, values -> values.put(KeyGenerator.SPELLING, found))));
                    return Map.of("checked_file_groups", (long) slices.size());
                });
    }
}
