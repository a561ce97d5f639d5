/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.history;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.time.ZoneOffset.UTC;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.common.collect.TreeMultimap;
import io.hudinative.commit.index.FileIndexes;
import io.hudinative.commit.index.IndexUpdate;
import io.hudinative.commit.index.MetadataCommit;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.timeline.Bodies;
import io.hudinative.commit.write.Recovery;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.slice.FileListing;
import io.hudinative.metadata.slice.StorageListing;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Retention;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Deletes superseded files, as a clean on the timeline. The plan is stored first, so that any writer can finish it. */
public record Cleaner(LockedTable table) {
    private static final String POLICY = "KEEP_LATEST_COMMITS";
    private static final int VERSION = 2;

    /**
     * Cleans by the table's options, and returns how many files it has deleted.
     *
     * @param commits overrides the number of commits to keep
     * @param thorough whether to look at all partitions, and not just at those that recent commits have touched
     */
    public long clean(Optional<Integer> commits, boolean thorough) {
        finishPending();
        CleanPlanner planner = new CleanPlanner(table.snapshot());
        Optional<InstantTime> boundary = planner.boundary(policy(table.properties(), commits));
        if (boundary.isEmpty()) {
            return 0;
        }
        List<String> partitions = thorough ? table.snapshot().partitions() : planner.touchedBefore(boundary.get());
        return run(boundary.get(), planner.superseded(listing(table.snapshot()), partitions, boundary));
    }

    /** Whether {@link #clean} would delete anything. This needs no lock. */
    public static boolean isDue(Snapshot snapshot) {
        CleanPlanner planner = new CleanPlanner(snapshot);
        return snapshot.timeline().instants().stream()
                        .anyMatch(instant -> instant.is(Action.CLEAN) && !instant.completed())
                || boundary(snapshot)
                        .filter(time -> !planner.superseded(
                                        listing(snapshot), planner.touchedBefore(time), Optional.of(time))
                                .isEmpty())
                        .isPresent();
    }

    static Optional<InstantTime> boundary(Snapshot snapshot) {
        return new CleanPlanner(snapshot).boundary(policy(snapshot.properties(), Optional.empty()));
    }

    /** Deletes every data file that neither the present snapshot nor a savepoint has, even one that no commit names. */
    public long purge() {
        finishPending();
        Snapshot snapshot = table.snapshot();
        StorageListing storage = new StorageListing(table.access());
        List<String> partitions = List.copyOf(Sets.union(storage.partitions(), Set.copyOf(snapshot.partitions())));
        CleanPlanner planner = new CleanPlanner(snapshot);
        SetMultimap<String, String> names = planner.superseded(storage, partitions, Optional.empty());
        names.putAll(planner.superseded(listing(snapshot), partitions, Optional.empty()));
        return snapshot.timeline().newest().map(newest -> run(newest, names)).orElse(0L);
    }

    static FileListing listing(Snapshot snapshot) {
        return snapshot.index(FilesIndex.PARTITION)
                .<FileListing>map(FilesIndex::new)
                .orElseGet(() -> new StorageListing(snapshot.table()));
    }

    private static CleanPlanner.Policy policy(TableProperties options, Optional<Integer> commits) {
        String policy = options.get("hoodie.clean.policy", "hoodie.cleaner.policy")
                .filter(_ -> commits.isEmpty())
                .orElse(POLICY);
        if (policy.equalsIgnoreCase("KEEP_LATEST_BY_HOURS")) {
            // Local times lie up to half a day behind, so only a timeline in UTC is cleaned to the hour.
            long hours =
                    options.number("hoodie.clean.hours.retained", options.number("hoodie.cleaner.hours.retained", 24))
                            + (options.utcTimeline() ? 0 : 12);
            InstantTime limit = InstantTime.of(Instant.now().minus(Duration.ofHours(hours)), UTC);
            return times -> times.stream()
                    .filter(limit::isBefore)
                    .findFirst()
                    .or(() -> times.reversed().stream().findFirst());
        }
        if (!policy.equalsIgnoreCase(POLICY)) {
            throw new TrinoException(
                    NOT_SUPPORTED, "Trino cleans by commits or by hours, and the table's policy is " + policy);
        }
        int count = commits.orElse(options.positive(
                "hoodie.clean.commits.retained", options.positive("hoodie.cleaner.commits.retained", 10)));
        return times ->
                Optional.of(times.size() - count).filter(index -> index > 0).map(times::get);
    }

    private long run(InstantTime boundary, SetMultimap<String, String> names) {
        if (names.isEmpty()) {
            return 0;
        }
        InstantTime retained =
                Comparators.max(boundary, new Retention(table.access(), table.timeline()).earliestRetained());
        Bodies.HoodieActionInstant earliest = new Bodies.HoodieActionInstant(
                retained.text(),
                table.timeline()
                        .find(retained)
                        .map(TimelineInstant::action)
                        .orElse(Action.COMMIT)
                        .label(),
                "COMPLETED");
        Map<String, List<Bodies.HoodieCleanFileInfo>> paths = Maps.transformEntries(
                names.asMap(),
                (partition, files) -> files.stream()
                        .map(name -> new Bodies.HoodieCleanFileInfo(
                                table.files().absolute(StoredFile.join(partition, name)), false))
                        .toList());
        InstantTime time = table.newTime();
        table.lock().check();
        table.timelineFiles()
                .start(
                        time,
                        Action.CLEAN,
                        Optional.of(new Bodies.HoodieCleanerPlan(
                                Optional.of(earliest),
                                newest(),
                                POLICY,
                                Map.of(),
                                VERSION,
                                paths,
                                List.of(),
                                savepoints())));
        finish(time, retained.text(), names, savepoints());
        return names.size();
    }

    /** Hudi lets any writer run a clean that is pending, as deleting a file twice does no harm. */
    private void finishPending() {
        Map<InstantTime, StoredFile> heartbeats =
                Recovery.heartbeats(table.table().storage());
        for (TimelineInstant clean : table.timeline().instants()) {
            if (!clean.is(Action.CLEAN) || clean.completed()) {
                continue;
            }
            AvroValue plan = clean.readBody(table.access(), body -> body)
                    .orElseThrow(() -> table.access().damaged(clean.file().path(), "it holds no plan"));
            if (!plan.field("partitionsToBeDeleted").items().isEmpty()
                    || (heartbeats.containsKey(clean.time()) && !Recovery.isExpired(heartbeats.get(clean.time())))) {
                throw table.table().conflict("the clean %s of another writer is pending".formatted(clean.time()));
            }
            SetMultimap<String, String> names = TreeMultimap.create();
            plan.field("filePathsToBeDeletedPerPartition")
                    .forEachEntry((partition, files) -> files.items()
                            .forEach(file -> names.put(
                                    partition,
                                    new StoredFile(file.field("filePath").asString(), 0, 0).name())));
            new MetadataCommit(table, clean.time()).undo();
            Map<String, String> notes = new HashMap<>();
            plan.field("extraMetadata").forEachEntry((key, value) -> notes.put(key, value.asString("")));
            finish(
                    clean.time(),
                    plan.field("earliestInstantToRetain").field("timestamp").asString(""),
                    names,
                    notes);
        }
    }

    private void finish(
            InstantTime time, String retained, SetMultimap<String, String> names, Map<String, String> notes) {
        table.files()
                .delete(names.entries().stream()
                        .map(file -> StoredFile.join(file.getKey(), file.getValue()))
                        .toList());
        table.changed();
        if (table.metadata().isPresent()) {
            try (IndexUpdate update = new IndexUpdate()) {
                Snapshot snapshot = table.snapshot();
                FileIndexes.of(snapshot, FileIndexes.indexedColumns(snapshot, snapshot.definition()))
                        .addDeletions(names, update);
                new MetadataCommit(table, time).commit(update);
            }
        }
        Map<String, Bodies.HoodieCleanPartitionMetadata> deleted = Maps.transformEntries(
                names.asMap(),
                (partition, files) -> new Bodies.HoodieCleanPartitionMetadata(
                        partition, POLICY, List.copyOf(files), List.copyOf(files), List.of(), false));
        table.lock().check();
        table.timelineFiles()
                .complete(
                        time,
                        Action.CLEAN,
                        table.newTime(),
                        new Bodies.HoodieCleanMetadata(
                                time.text(), 0, names.size(), retained, newest(), deleted, VERSION, Map.of(), notes));
        table.changed();
    }

    /**
     * Names the savepoints whose files this clean keeps. When one of them is dropped, Hudi then cleans all partitions before
     * it archives the commits that replaced those files. Otherwise the files would count again.
     */
    private Map<String, String> savepoints() {
        return Map.of(
                "savepointed_timestamps",
                table.timeline().savepoints().stream()
                        .sorted()
                        .map(InstantTime::text)
                        .collect(joining(",")));
    }

    private String newest() {
        return table.timeline().newest().orElse(InstantTime.BEGINNING).text();
    }
}
