/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static io.airlift.slice.Slices.utf8Slice;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.metadata.fact.KeyClaim;
import io.hudinative.metadata.fact.KeyFilter;
import io.hudinative.metadata.fact.SliceLookup;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.SliceChange;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.fact.IndexAudit;
import io.hudinative.split.fact.IndexAuditor;
import io.hudinative.split.fact.PlanningFacts;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.ScanRequest;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Works out which of the wanted record keys each slice has to be read for, and so which slices need not be read. The
 * audit of the record index speaks for the files that it covers. Each other file speaks for itself: here if its facts
 * are known, and otherwise on the worker that gets the slice. One instance serves one scan.
 */
public final class FileGroupLocator implements SlicePruner {
    // With more tests of keys than this in one partition, the workers make them.
    private static final long MAX_KEY_TESTS = 2_000_000;

    private final Snapshot snapshot;
    private final WantedKeys keys;
    private final PlanningFacts facts;
    private final KeyClaim claim;
    private final TrustedPlacement unplaced;
    private String name = "key_check";
    private Function<String, TrustedPlacement> trusted;
    private Optional<IndexAudit> audit = Optional.empty();
    private Optional<IndexHits> auditedHits = Optional.empty();
    private Predicate<FileSlice> worthChecking = _ -> false;
    private boolean readsEveryKey;
    private Optional<List<String>> partitions = Optional.empty();
    private boolean settled;

    /** A locator without an index, which goes by each file's own keys. */
    public FileGroupLocator(Snapshot snapshot, WantedKeys keys, PlanningFacts facts) {
        this.snapshot = snapshot;
        this.keys = keys;
        this.facts = facts;
        this.claim = new KeyClaim(snapshot.definition());
        this.unplaced = TrustedPlacement.none(keys);
        this.trusted = _ -> unplaced;
    }

    /**
     * Leaves it to buckets or to the metadata table's bloom filters to rule slices out. The slices that they keep are
     * read for every key, which spares each a test of its own filters.
     *
     * @param bloomFilters whether those are in use. They are of record keys, so they need each file's {@link KeyClaim}
     */
    FileGroupLocator besideOtherIndexes(boolean bloomFilters) {
        readsEveryKey = true;
        worthChecking = _ -> bloomFilters;
        return this;
    }

    /** @param indexed the snapshot with the metadata table, even if the scan lists its files from storage */
    FileGroupLocator withRecordIndex(Snapshot indexed, ScanRequest request, Optional<IndexAudit> latestAudit) {
        name = Index.RECORD_INDEX.label();
        // The present index says nothing of where a key was in the past.
        if (TrustedPlacement.applies(request) && !indexed.past()) {
            indexed.tryIndex(name, () -> trust(indexed, request));
        }
        if (!settled) {
            useAudit(latestAudit);
        }
        return this;
    }

    private Optional<IndexHits> trust(Snapshot indexed, ScanRequest request) {
        MetadataTable metadata = indexed.currentIndex(RecordIndex.PARTITION).orElseThrow();
        Supplier<Optional<IndexHits>> hits = Suppliers.memoize(() -> IndexHits.lookUp(metadata, keys.all()));
        // The file groups that the index names will have to be listed, so that listing is opened meanwhile.
        Supplier<?> listing = () -> snapshot.index(FilesIndex.PARTITION)
                .flatMap(files -> StorageErrors.whenReadable(() -> files.open(FilesIndex.PARTITION)));
        boolean listingIsOpen = metadata.isListingCached(FilesIndex.PARTITION);
        snapshot.table().parallel().prefetch(listingIsOpen ? List.of(hits) : List.of(hits, listing));
        hits.get().ifPresent(found -> {
            Optional<TrustedPlacement> global =
                    found.global().map(groups -> TrustedPlacement.of(snapshot, request, keys, groups));
            trusted = partition -> global.or(() ->
                            found.in(partition).map(groups -> TrustedPlacement.of(snapshot, request, keys, groups)))
                    .orElse(unplaced);
            partitions = global.filter(placement ->
                            placement.unplaced().isEmpty() && keys.condition() == WantedKeys.Condition.NONE)
                    .map(placement -> TrustedPlacement.partitionsOf(placement.placed()));
            settled = partitions.isPresent();
        });
        return hits.get();
    }

    private void useAudit(Optional<IndexAudit> latest) {
        audit = latest;
        Optional<Optional<IndexHits>> answer =
                audit.flatMap(known -> known.ask(snapshot, index -> IndexHits.lookUp(index, keys.all())));
        auditedHits = answer.flatMap(hits -> hits);
        Optional<IndexAudit.Coverage> coverage = audit.map(known -> known.coverage(snapshot));
        if (!snapshot.past() && (answer.isEmpty() || coverage.orElseThrow().outdated())) {
            IndexAuditor.request(facts.checks());
        }
        auditedHits.flatMap(IndexHits::global).ifPresent(hits -> {
            List<String> open = coverage.orElseThrow().openPartitions();
            // The audited index may name a partition that the snapshot lacks, which then lists as empty.
            partitions = Optional.of(ImmutableList.copyOf(Iterables.concat(open, TrustedPlacement.partitionsOf(hits))));
            settled = open.isEmpty();
        });
        // An audit settles base files at less cost than facts about each, but it is too dear to follow every commit.
        worthChecking = file ->
                auditedHits.isPresent() && !snapshot.past() && file.base().isEmpty();
    }

    /** The only partitions that can hold wanted rows, in order, if the record index tells. */
    public Optional<List<String>> partitions() {
        return partitions.map(paths -> ImmutableSortedSet.copyOf(paths).asList());
    }

    /** Whether the record index has said all that there is to know about the key columns. */
    public boolean settled() {
        return settled;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public void prune(List<CandidateSlices> wave) {
        snapshot.table().parallel().forEach(wave, candidates -> {
            int[] indexes = candidates.indexes().toArray();
            Function<FileSlice, Optional<SliceLookup>> lookups = in(candidates.partition(), indexes.length);
            for (int index : indexes) {
                lookups.apply(candidates.slice(index)).ifPresent(lookup -> candidates.confine(index, lookup));
            }
        });
    }

    /** The keys to look up on both sides of a change. The result is empty if the two slices must be compared whole. */
    public Optional<SliceLookup> locate(SliceChange change) {
        List<Optional<SliceLookup>> sides =
                change.slices().map(in(change.anySlice().partition(), 1)).toList();
        return sides.contains(Optional.empty())
                ? Optional.empty()
                : sides.stream().flatMap(Optional::stream).reduce(SliceLookup::or);
    }

    /** Asks the indexes about a partition. The function gives each slice's lookup, or nothing if it must be scanned. */
    private Function<FileSlice, Optional<SliceLookup>> in(String partition, int sliceCount) {
        TrustedPlacement placement = trusted.apply(partition);
        Optional<ListMultimap<RecordIndex.FileGroup, String>> hits = auditedHits.flatMap(found ->
                audit.orElseThrow().ask(snapshot, _ -> found.in(partition).orElse(ImmutableListMultimap.of())));
        long maxTests = MAX_KEY_TESTS / sliceCount;
        return slice -> {
            RecordIndex.FileGroup group = RecordIndex.FileGroup.of(slice);
            Optional<IndexAudit.Verdict> verdict =
                    hits.flatMap(_ -> audit.orElseThrow().verdictOn(slice, snapshot.definition()));
            List<FileSlice> files = slice.singleFiles();
            int audited = verdict.map(IndexAudit.Verdict::fileCount).orElse(0);
            List<FileSlice> unaudited = files.subList(audited, files.size());
            Optional<Boolean> keysWillDo = conditionHolds(verdict, unaudited);
            List<String> doubtful = readsEveryKey ? List.of() : placement.unplaced();
            if (keysWillDo.equals(Optional.of(false))
                    || (!unaudited.isEmpty() && doubtful.size() > SliceLookup.MAX_UNPLACED_KEYS)) {
                return Optional.empty();
            }
            Set<String> wanted = new LinkedHashSet<>(
                    readsEveryKey ? placement.unplaced() : placement.placed().get(group));
            if (verdict.isPresent() && !doubtful.isEmpty()) {
                wanted.addAll(hits.orElseThrow().get(group));
                // Where the index is wrong about some keys of the slice, the audited files' own filters narrow the
                // doubt.
                List<String> suspects = verdict.get().doubtfulAmong(doubtful);
                wanted.addAll(mayBeIn(files.subList(0, audited), suspects, _ -> true, maxTests)
                        .orElse(suspects));
            }
            Optional<List<String>> inNewFiles = mayBeIn(unaudited, doubtful, worthChecking, maxTests);
            inNewFiles.ifPresent(wanted::addAll);
            return Optional.of(new SliceLookup(
                    List.copyOf(wanted), inNewFiles.isPresent() ? List.of() : doubtful, audited, keysWillDo.isEmpty()));
        };
    }

    /** Whether the keys stand for the query's filter in a slice. The result is empty if the worker has to find out. */
    private Optional<Boolean> conditionHolds(Optional<IndexAudit.Verdict> verdict, List<FileSlice> unaudited) {
        return switch (keys.condition()) {
            case NONE -> Optional.of(true);
            case AUDITED -> Optional.of(unaudited.isEmpty());
            case SPELLED ->
                verdict.map(IndexAudit.Verdict::spelled).orElse(true)
                        ? facts.verdict(claim, unaudited, worthChecking)
                        : Optional.of(false);
        };
    }

    /** The candidates that one of the files may hold. The result is empty if that is not known, or too dear to tell. */
    private Optional<List<String>> mayBeIn(
            List<FileSlice> files, List<String> candidates, Predicate<FileSlice> worthReading, long maxTests) {
        if (candidates.isEmpty() || files.isEmpty()) {
            return Optional.of(List.of());
        }
        List<KeyFilter> filters = files.stream()
                .flatMap(file -> facts.keys(file, worthReading.test(file)).stream())
                .toList();
        return filters.size() < files.size() || candidates.size() > maxTests
                ? Optional.empty()
                : Optional.of(candidates.stream()
                        .filter(key -> filters.stream().anyMatch(filter -> filter.mayHold(utf8Slice(key))))
                        .toList());
    }
}
