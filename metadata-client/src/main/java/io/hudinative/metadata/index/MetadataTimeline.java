/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static java.util.Comparator.naturalOrder;

import com.google.common.base.Suppliers;
import com.google.common.hash.HashCode;
import io.airlift.slice.Slice;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.cache.ContentHasher;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.ArchiveEvidence;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The metadata table's own timeline, restricted to what is true of one snapshot of its data table.
 *
 * @param contentKey stands for this state of the metadata table in cache keys, and includes the cache scope
 * @param describesSnapshot false if the metadata table holds later changes that cannot be left out. Then only its facts
 *     about single files can be used
 */
public record MetadataTimeline(
        HashCode contentKey,
        TableProperties properties,
        Timeline timeline,
        List<Commit> commits,
        Map<String, IndexDefinition> definitions,
        boolean describesSnapshot) {
    public static final String FOLDER = StorageErrors.METADATA_TABLE;

    /**
     * Reads the timeline with all its commits. The result must then be {@link #alignWith aligned} with a listing of the
     * data table's timeline that was made afterwards.
     */
    public static MetadataTimeline load(TableAccess table, TableProperties dataProperties) {
        String path = FOLDER + "/" + TableProperties.PATH;
        Supplier<TableProperties> properties = Suppliers.memoize(() -> {
            Slice content = table.storage().readCurrent(path).orElseThrow(() -> table.missing(path));
            return table.parse(path, () -> TableProperties.parse(content));
        });
        Supplier<Map<String, IndexDefinition>> indexes =
                Suppliers.memoize(() -> IndexDefinition.read(table, dataProperties));
        // The metadata table's timeline nearly always has the data table's layout, so it is listed without waiting for
        // its properties.
        String usual = dataProperties.timelineFolder();
        Supplier<Timeline> listed = Suppliers.memoize(() -> Timeline.list(table.storage(), FOLDER + "/" + usual));
        table.parallel().prefetch(List.of(properties, indexes, listed));
        String folder = properties.get().timelineFolder();
        Timeline timeline = folder.equals(usual) ? listed.get() : Timeline.list(table.storage(), FOLDER + "/" + folder);
        List<Commit> commits = Commit.loadAll(table, timeline.writes());
        for (TimelineInstant write : timeline.writes()) {
            if (write.file().length() == 0) {
                throw table.damaged(write.file().path(), "it is empty");
            }
        }
        HashCode key = new ContentHasher()
                .add(table.storage().cacheScope())
                .add(timeline.fingerprint())
                .hash();
        return new MetadataTimeline(key, properties.get(), timeline, commits, indexes.get(), false);
    }

    /** Whether a commit of the metadata table only applies an action of the data table, and builds no index. */
    static boolean mirrorsAnAction(Commit commit) {
        InstantTime time = commit.time();
        return !time.initial()
                && time.equals(time.withoutSuffix())
                && commit.metadata().operation().startsWith("UPSERT");
    }

    /**
     * Whether a commit of the metadata table builds an index, which is the only use of a bulk insert there. Depending
     * on the release and the job, its instant is one of zeros, that of the data table's last commit with a suffix, or
     * that of an indexing action.
     */
    static boolean makesAnIndex(Commit commit) {
        return commit.time().initial() || commit.metadata().operation().startsWith("BULK_INSERT");
    }

    ArchiveEvidence archive(TableAccess table) {
        return new ArchiveEvidence(
                table,
                properties.archiveFolders().stream()
                        .map(folder -> FOLDER + "/" + folder)
                        .toList(),
                timeline);
    }

    /**
     * Tells for which instants the metadata table may list stray files. When it is created, Hudi fills it from a
     * listing of storage, strays included. The files of every later instant come from that instant's commit.
     */
    public Predicate<InstantTime> foundByListing(TableAccess table) {
        Set<InstantTime> oldest =
                new HashSet<>(timeline.unrestricted().committed().completed());
        StorageErrors.whenReadable(archive(table)::firstWrites).ifPresent(oldest::addAll);
        Optional<InstantTime> first =
                oldest.stream().filter(time -> !time.initial()).min(naturalOrder());
        // Before Hudi 0.14, the listing was committed under the data table's last instant itself.
        boolean firstIsListing = oldest.stream().noneMatch(InstantTime::initial);
        return instant ->
                first.isEmpty() || instant.isBefore(first.get()) || (firstIsListing && instant.equals(first.get()));
    }

    /** Returns the first commit of the data table that the metadata table should have recorded, but has not. */
    public Optional<InstantTime> firstUnknownCommit(Timeline data) {
        if (timeline.writes().isEmpty()) {
            return data.writeTimes().findFirst();
        }
        // Commits from before the metadata table was created, or before its own archival, are in its base files.
        TimelineInstant first = timeline.writes().getFirst();
        InstantTime start = timeline.committed().archivedBefore();
        InstantTime created =
                first.time().text().matches("0+") ? first.completionTime().orElseGet(this::firstListing) : start;
        return data.writeTimes()
                .filter(time -> !timeline.committed().completed().contains(time))
                .filter(time -> !time.isBefore(created) || timeline.find(time).isPresent())
                .findFirst();
    }

    /** Hudi 1.x adds an index under the instant of zeros even to a metadata table of version 6 that began at a later one. */
    private InstantTime firstListing() {
        return commits.stream()
                .filter(commit -> commit.metadata().partitions().contains(FilesIndex.PARTITION))
                .map(Commit::time)
                .min(InstantTime::compareTo)
                .orElse(InstantTime.BEGINNING);
    }

    /**
     * Returns the same state for use with an earlier snapshot of the data table, which it does not describe exactly.
     */
    public MetadataTimeline forPastSnapshot() {
        return new MetadataTimeline(contentKey, properties, timeline, commits, definitions, false);
    }

    /**
     * Hides the writes that the data table has not committed. A writer commits to the metadata table first, so that can
     * be ahead.
     */
    public MetadataTimeline alignWith(Timeline data) {
        InstantTime newest = data.instants().isEmpty()
                ? InstantTime.BEGINNING
                : data.instants().getLast().time();
        Timeline valid = timeline.restrictTo(instant -> instant.is(Action.COMMIT)
                || data.find(instant.time())
                        .map(TimelineInstant::completed)
                        // The metadata table's own actions may be named by a data instant with a suffix.
                        .orElseGet(() -> instant.time().initial()
                                || !instant.time().withoutSuffix().isAfter(newest)));
        boolean ahead = valid.hiddenWrites().stream().anyMatch(hidden -> {
            Optional<TimelineInstant> pending = data.find(hidden.time());
            InstantTime completed = hidden.cursor().completed();
            return pending.filter(instant -> instant.is(Action.INDEXING)).isPresent()
                    || (pending.map(TimelineInstant::write).orElse(true)
                            && valid.writes().stream()
                                    .anyMatch(compaction -> compaction.is(Action.COMMIT)
                                            && compaction.time().isAfter(completed)));
        });
        List<Commit> visible = commits.stream()
                .filter(commit -> valid.committed().completed().contains(commit.time()))
                .toList();

        // Every metadata table begins with the same instants, so the data table's commits tell two of them apart.
        HashCode key = new ContentHasher()
                .add(contentKey)
                .add(valid.fingerprint())
                .add(data.fingerprint())
                .hash();
        return new MetadataTimeline(key, properties, valid, visible, definitions, !ahead);
    }
}
