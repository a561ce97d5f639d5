/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import io.hudinative.metadata.cache.CacheType;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.storage.BaseFile;
import io.hudinative.metadata.time.InstantTime;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.WriteStat;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Finds the base files in which a key that the record index has never removed cannot be: those that an insert made as a
 * new file group, at a time since which the index's logs are whole.
 */
final class IndexedBases {
    private static final CacheType<Key, BitSet> BASES =
            new CacheType<>("indexedBaseFiles", (_, slices) -> 100 + slices.size() / Byte.SIZE);

    private static final Set<String> INSERTING = Set.of("INSERT", "BULK_INSERT", "UPSERT");

    private final Snapshot snapshot;
    private final InstantTime since;
    private final Supplier<Map<InstantTime, Commit>> commits;

    private record Key(long slices, InstantTime since) {}

    IndexedBases(Snapshot snapshot, InstantTime since) {
        this.snapshot = snapshot;
        this.since = since;
        this.commits = Suppliers.memoize(() -> Maps.uniqueIndex(snapshot.commits(), Commit::time));
    }

    BitSet of(PartitionSlices partition) {
        return snapshot.table().cache(BASES).get(new Key(partition.id(), since), () -> {
            Map<InstantTime, Set<String>> inserted = new HashMap<>();
            BitSet indexed = new BitSet();
            for (int slice = 0; slice < partition.slices().size(); slice++) {
                BaseFile base = partition.slices().get(slice).base().orElse(null);
                indexed.set(
                        slice,
                        base != null
                                && inserted.computeIfAbsent(
                                                base.instant(),
                                                instant -> insertedFiles(instant, partition.partition()))
                                        .contains(base.name()));
            }
            return indexed;
        });
    }

    private Set<String> insertedFiles(InstantTime instant, String partition) {
        return Stream.ofNullable(commits.get().get(instant))
                .filter(commit -> instant.isAfter(since)
                        && INSERTING.contains(commit.metadata().operation()))
                .flatMap(commit -> commit.metadata().writes(partition).stream())
                .filter(WriteStat::beginsGroup)
                .map(WriteStat::fileName)
                .collect(toImmutableSet());
    }
}
