/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static java.util.Comparator.naturalOrder;

import com.google.common.collect.Comparators;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Works out how far back a table can still be read, given that Hudi's cleaner deletes superseded files and archival
 * removes old commits.
 */
public final class Retention {
    private static final CacheType<FileIdentity, Earliest> CLEANS =
            new CacheType<>("cleans", (file, _) -> file.retainedBytes());
    private final TableAccess table;
    private final Timeline timeline;

    /** @param byCommits whether the cleaner kept a number of commits, and not of hours or versions */
    private record Earliest(InstantTime instant, boolean byCommits) {}

    public Retention(TableAccess table, Timeline timeline) {
        this.table = table;
        this.timeline = timeline.unrestricted();
    }

    /** The oldest commit from which on every snapshot is kept. Savepoints keep single older ones. */
    public Optional<InstantTime> earliestCommit() {
        // The cleaner also keeps the files that its earliest commit was written upon.
        InstantTime retained = earliestRetained();
        InstantTime whole = timeline.writeTimes()
                .filter(retained::isAfter)
                .max(naturalOrder())
                .orElse(retained);
        InstantTime bound = Comparators.max(timeline.committed().archivedBefore(), whole);
        return timeline.writeTimes()
                .filter(time -> !time.isBefore(bound) || (time.initial() && retained.equals(InstantTime.BEGINNING)))
                .findFirst()
                .or(timeline::newest);
    }

    /** Whether the table's state before its first active commit can still be read, as that commit's changes need. */
    public boolean keepsStateBeforeTimeline() {
        return !earliestRetained().isAfter(timeline.committed().archivedBefore());
    }

    /** Whether a cleaner that stops before any pending commit has gone past this instant. */
    public boolean cleanedPast(InstantTime time) {
        return timeline.completed().stream()
                .filter(instant -> instant.is(Action.CLEAN) && instant.time().isAfter(time))
                .flatMap(clean -> StorageErrors.whenReadable(() -> read(clean)).stream())
                .anyMatch(earliest -> earliest.byCommits() && earliest.instant().isAfter(time));
    }

    /**
     * Returns the oldest commit that the cleaner has promised to keep. It is {@link InstantTime#BEGINNING} if nothing
     * was cleaned, or if the cleaner counts file versions and not commits.
     */
    public InstantTime earliestRetained() {
        return timeline.instants().reversed().stream()
                .filter(instant -> instant.is(Action.CLEAN))
                .map(clean -> read(clean).instant())
                .filter(instant -> !instant.equals(InstantTime.BEGINNING))
                .findFirst()
                .orElse(InstantTime.BEGINNING);
    }

    private Earliest read(TimelineInstant clean) {
        return table.cache(CLEANS)
                .get(
                        table.identify(clean.file()),
                        () -> clean.readBody(table, clean.completed() ? Retention::ofResult : Retention::ofPlan)
                                .orElse(new Earliest(InstantTime.BEGINNING, false)));
    }

    private static Earliest ofResult(AvroValue body) {
        Set<String> policies = new HashSet<>();
        body.field("partitionMetadata")
                .forEachEntry(
                        (_, partition) -> policies.add(partition.field("policy").asString("")));
        return new Earliest(
                InstantTime.of(body.field("earliestCommitToRetain").asString("")),
                policies.contains("KEEP_LATEST_COMMITS"));
    }

    private static Earliest ofPlan(AvroValue body) {
        return new Earliest(
                InstantTime.of(
                        body.field("earliestInstantToRetain").field("timestamp").asString("")),
                false);
    }
}
