/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services;

import io.airlift.log.Logger;
import io.hudinative.commit.index.IndexType;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.timeline.WorkFiles;
import io.hudinative.commit.write.Cleanup;
import io.hudinative.commit.write.Recovery;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.snapshot.SnapshotLoader;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.services.history.Archiver;
import io.hudinative.services.history.Cleaner;
import io.hudinative.services.index.MetadataCompaction;
import io.hudinative.services.job.ServiceStep;
import io.hudinative.services.rewrite.Compaction;
import io.hudinative.writer.commit.Coordinator;
import io.hudinative.writer.plan.WritePlan;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Runs the table services that are due after a write, by Hudi's options and defaults. */
public record Upkeep(ManagedTable table, Coordinator coordinator) {
    /** The counter of runs in which a service failed. */
    public static final String FAILURES = "upkeepFailures";

    /** Holds the last {@link Failure}, until a later run succeeds. */
    private static final String FAILURE = WorkFiles.WORK_FOLDERS + "/upkeep-failure.json";

    private static final int FAILURE_VERSION = 1;
    private static final Logger log = Logger.get(Upkeep.class);

    /** @param error the error's code. Its message is in the coordinator's log, as it can show the table's values */
    public record Failure(int version, long millis, String service, String error) {}

    public static Optional<Failure> lastFailure(TableAccess table) {
        return table.storage()
                .readCurrent(FAILURE)
                .flatMap(json ->
                        StorageErrors.whenReadable(() -> table.parse(FAILURE, () -> Json.parse(json, Failure.class))));
    }

    /** Returns whether all went well. One service that fails does not stop the others. */
    public boolean run() {
        List<Failure> failures = new ArrayList<>();
        attempt("compact", failures, snapshot -> {
            if (dueSlices(snapshot).findAny().isPresent()) {
                ServiceStep.runAllHere(new Compaction(table).begin(Upkeep::dueSlices), coordinator);
            }
        });
        attemptLocked(
                "clean",
                failures,
                snapshot -> isOn(snapshot, "hoodie.clean.automatic") && Cleaner.isDue(snapshot),
                locked -> new Cleaner(locked).clean(Optional.empty(), false));
        attemptLocked(
                "compact_metadata",
                failures,
                MetadataCompaction::isDue,
                locked -> new MetadataCompaction(locked, Optional.empty()).run());
        attemptLocked(
                "archive",
                failures,
                snapshot -> isOn(snapshot, "hoodie.archive.automatic") && Archiver.isDue(snapshot),
                locked -> new Archiver(locked).archive());
        Cleanup.attempt("record the state of upkeep", table.files(), () -> {
            if (!failures.isEmpty() && TableProperties.read(table.storage()).isPresent()) {
                table.files().put(FAILURE, Json.write(failures.getFirst()));
            } else if (table.storage().stat(FAILURE).isPresent()) {
                table.files().delete(FAILURE);
            }
        });
        return failures.isEmpty();
    }

    /** Hudi compacts the whole table every few commits. We count each slice's own logs, and so leave alone what is seldom changed. */
    private static Stream<FileSlice> dueSlices(Snapshot snapshot) {
        int logs = snapshot.properties().positive("hoodie.compact.inline.max.delta.commits", 5);
        if (!snapshot.properties().mergeOnRead() || !isOn(snapshot, "hoodie.compact.inline")) {
            return Stream.empty();
        }
        // A pending action may be the build of the record index, which opens the table without a compaction.
        if (new IndexType(snapshot.properties()).closed()
                && snapshot.timeline().instants().stream().allMatch(TimelineInstant::completed)) {
            return snapshot.allSlices(snapshot.partitions());
        }
        List<String> recent = snapshot.commits().reversed().stream()
                .limit(logs)
                .flatMap(commit -> commit.metadata().partitions().stream())
                .distinct()
                .toList();
        // A group that one insert has filled through a log gets no more logs.
        long full = WritePlan.largestFileBytes(snapshot.properties());
        return snapshot.allSlices(recent)
                .filter(slice -> slice.logs().size() >= logs || (slice.base().isEmpty() && slice.logBytes() >= full));
    }

    private static boolean isOn(Snapshot snapshot, String option) {
        return snapshot.properties().flag(option).orElse(true);
    }

    private void attemptLocked(
            String service, List<Failure> failures, Predicate<Snapshot> due, Consumer<LockedTable> work) {
        attempt(service, failures, snapshot -> {
            if (due.test(snapshot)) {
                try (LockedTable locked = Recovery.lock(table)) {
                    if (due.test(locked.snapshot())) {
                        work.accept(locked);
                    }
                }
            }
        });
    }

    private void attempt(String service, List<Failure> failures, Consumer<Snapshot> work) {
        try {
            SnapshotLoader.latest(table.access()).ifPresent(work);
        } catch (RuntimeException e) {
            log.warn(
                    e, "The upkeep of Hudi table %s failed to %s", table.files().location(), service);
            failures.add(new Failure(
                    FAILURE_VERSION,
                    System.currentTimeMillis(),
                    service,
                    e instanceof TrinoException known ? known.getErrorCode().getName() : "GENERIC_INTERNAL_ERROR"));
        }
    }
}
