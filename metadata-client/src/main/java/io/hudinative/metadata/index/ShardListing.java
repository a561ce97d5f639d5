/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static java.util.Comparator.comparing;

import com.google.common.hash.HashCode;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.slice.CommitHistory;
import io.hudinative.metadata.slice.ListingSource;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.slice.SliceBuilder;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.metadata.timeline.WriteStat;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the file groups of a partition of the metadata table. After a plain commit, that commit names the new files,
 * and nothing is listed.
 */
record ShardListing(TableAccess table, MetadataTimeline state, String partition) {
    private static final CacheType<Key, PartitionSlices> SHARDS =
            new CacheType<>("metadataShards", (_, shards) -> shards.retainedBytes());
    private static final CacheType<PartitionKey, Known> LAST = new CacheType<>(
            "lastMetadataShards",
            (_, known) -> known.shards().retainedBytes()
                    + 500L * known.timeline().instants().size());

    private record Key(HashCode timeline, String partition) {}

    private record PartitionKey(String scope, String partition) {}

    private record Known(Timeline timeline, PartitionSlices shards) {}

    boolean cached() {
        return table.cache(SHARDS).contains(new Key(state.contentKey(), partition));
    }

    void forget() {
        table.cache(SHARDS).invalidate(new Key(state.contentKey(), partition));
    }

    PartitionSlices shards() {
        return table.cache(SHARDS).get(new Key(state.contentKey(), partition), this::load);
    }

    private PartitionSlices load() {
        String folder = MetadataTimeline.FOLDER + "/" + partition;
        PartitionKey key = new PartitionKey(table.storage().cacheScope(), partition);
        List<StoredFile> files = table.cache(LAST)
                .getIfPresent(key)
                .filter(this::describesChangesSince)
                .map(known -> known.shards().slices().stream()
                        .flatMap(shard -> shard.files().stream())
                        .toList())
                .orElseGet(() -> table.storage().list(folder));
        CommitHistory history = new CommitHistory(
                state.properties(),
                state.timeline(),
                state.timeline().committed(),
                commitsSinceCreation(files),
                state.archive(table));
        PartitionSlices shards = new SliceBuilder(table.location(), history)
                .build(partition, folder, files, ListingSource.METADATA_STORAGE, _ -> false);
        if (shards.slices().isEmpty()) {
            throw table.missing(folder);
        }
        table.cache(LAST).put(key, new Known(state.timeline(), shards));
        return shards;
    }

    /**
     * Whether the new commits name every file that was added since the known listing. Building an index or adding a
     * shard leaves files that no commit names.
     */
    private boolean describesChangesSince(Known known) {
        Timeline before = known.timeline();
        Timeline now = state.timeline();
        return now.continues(before)
                && now.covers(before)
                && !before.writes().equals(now.writes())
                && before.hiddenWrites().stream()
                        .allMatch(hidden -> now.find(hidden.time()).isPresent())
                && state.commits().stream()
                        .filter(commit -> !before.committed().completed().contains(commit.time()))
                        .allMatch(commit ->
                                (commit.instant().is(Action.COMMIT) || MetadataTimeline.mirrorsAnAction(commit))
                                        && commit.metadata().writtenFileIds(partition).stream()
                                                .allMatch(id -> known.shards().indexOf(id) >= 0));
    }

    /**
     * Returns the commits since the index was last built. An index that was dropped and built again starts afresh,
     * although older commits still name its old files. The commit that builds it may write no record, and is then
     * recognized by the empty logs with which the shards begin, which bear its instant.
     */
    private List<Commit> commitsSinceCreation(List<StoredFile> files) {
        Set<InstantTime> traces = new HashSet<>();
        files.forEach(file -> FileName.parse(file.name()).ifPresent(name -> traces.add(name.instant())));
        for (Commit commit : state.commits()) {
            for (WriteStat write : commit.metadata().writes(partition)) {
                traces.add(commit.time());
                write.previousInstant().ifPresent(traces::add);
            }
        }
        Optional<TimelineInstant> creation = state.commits().stream()
                .filter(commit -> MetadataTimeline.makesAnIndex(commit) && traces.contains(commit.time()))
                .map(Commit::instant)
                .max(comparing(TimelineInstant::cursor));
        return state.commits().stream()
                .filter(commit -> creation.isEmpty()
                        || !commit.instant().cursor().isBefore(creation.get().cursor()))
                .toList();
    }
}
