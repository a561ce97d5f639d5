/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static io.airlift.slice.Slices.utf8Slice;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.hudinative.metadata.fact.KeyClaim;
import io.hudinative.metadata.fact.KeyFilter;
import io.hudinative.metadata.fact.SliceLookup;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.fact.IndexAudit;
import io.hudinative.split.fact.PlanningFacts;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Works out which of the wanted keys each slice has to be read for, and drops the slices that can hold none. The record
 * index's audit speaks for the files that it covers. Each other file speaks for itself, here if its facts are known, and
 * otherwise on the worker that gets the slice.
 */
final class KeyPruner implements SlicePruner {
    // With more tests than this in one partition, the workers make them.
    private static final long MAX_KEY_TESTS = 2_000_000;

    private final String name;
    private final Snapshot snapshot;
    private final PlanningFacts facts;
    private final WantedKeys.Condition condition;
    private final KeyPlacement placement;
    private final Optional<AuditedHits> audited;
    private final Predicate<FileSlice> worthChecking;
    private final KeyClaim claim;

    /** An audit, with what the audited index says of the wanted keys. */
    record AuditedHits(IndexAudit audit, IndexHits hits, Optional<ListMultimap<RecordIndex.FileGroup, String>> global) {
        AuditedHits(IndexAudit audit, IndexHits hits) {
            this(audit, hits, hits.global().map(AuditedHits::byGroup));
        }

        private static ListMultimap<RecordIndex.FileGroup, String> byGroup(Map<String, RecordIndex.FileGroup> groups) {
            return Multimaps.index(groups.keySet(), groups::get);
        }

        /** Empty if the audited index can no longer be read. */
        Optional<ListMultimap<RecordIndex.FileGroup, String>> in(Snapshot snapshot, String partition) {
            return global.or(() ->
                    audit.ask(snapshot, _ -> byGroup(hits.ofPartition(partition).orElse(Map.of()))));
        }
    }

    /** @param worthChecking picks the files whose missing facts are to be worked out in the background */
    KeyPruner(
            String name,
            Snapshot snapshot,
            PlanningFacts facts,
            WantedKeys.Condition condition,
            KeyPlacement placement,
            Optional<AuditedHits> audited,
            Predicate<FileSlice> worthChecking) {
        this.name = name;
        this.snapshot = snapshot;
        this.facts = facts;
        this.condition = condition;
        this.placement = placement;
        this.audited = audited;
        this.worthChecking = worthChecking;
        this.claim = new KeyClaim(snapshot.definition());
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public void prune(List<CandidateSlices> partitions) {
        snapshot.table().parallel().forEach(partitions, this::prune);
    }

    private void prune(CandidateSlices candidates) {
        Function<FileSlice, KeyPlacement.Keys> placed = placement.in(candidates.partition());
        Optional<ListMultimap<RecordIndex.FileGroup, String>> indexed =
                audited.flatMap(known -> known.in(snapshot, candidates.partition()));
        int[] indexes = candidates.indexes().toArray();
        for (int index : indexes) {
            FileSlice slice = candidates.slice(index);
            Optional<IndexAudit.Verdict> verdict =
                    indexed.flatMap(_ -> audited.orElseThrow().audit().verdictOn(slice, snapshot.definition()));
            List<String> hits = indexed.map(keys -> keys.get(RecordIndex.FileGroup.of(slice)))
                    .orElse(List.of());
            lookUp(slice, placed.apply(slice), verdict, hits, MAX_KEY_TESTS / indexes.length)
                    .ifPresent(lookup -> candidates.confine(index, lookup));
        }
    }

    /** Empty if the slice must be scanned. */
    private Optional<SliceLookup> lookUp(
            FileSlice slice,
            KeyPlacement.Keys placed,
            Optional<IndexAudit.Verdict> verdict,
            List<String> auditedHits,
            long maxTests) {
        List<FileSlice> files = slice.singleFiles();
        int checked = verdict.map(IndexAudit.Verdict::fileCount).orElse(0);
        List<FileSlice> unaudited = files.subList(checked, files.size());
        Optional<Boolean> conditionHolds = switch (condition) {
            case NONE -> Optional.of(true);
            case AUDITED -> Optional.of(unaudited.isEmpty());
            case SPELLED ->
                verdict.map(IndexAudit.Verdict::spelled).orElse(true)
                        ? facts.verdict(claim, unaudited, worthChecking)
                        : Optional.of(false);
        };
        if (conditionHolds.equals(Optional.of(false))) {
            return Optional.empty();
        }
        Set<String> keys = new LinkedHashSet<>(placed.placed());
        List<String> doubtful = placed.doubtful();
        if (verdict.isPresent() && !doubtful.isEmpty()) {
            keys.addAll(auditedHits);
            // Where the index is wrong about some keys of the slice, the audited files' own filters narrow the doubt.
            List<String> suspects = verdict.get().doubtfulAmong(doubtful);
            keys.addAll(notRuledOut(suspects, files.subList(0, checked), _ -> true, maxTests)
                    .orElse(suspects));
        }
        if (!doubtful.isEmpty() && !unaudited.isEmpty()) {
            if (doubtful.size() > SliceLookup.MAX_UNPLACED_KEYS) {
                return Optional.empty();
            }
            Optional<List<String>> possible = notRuledOut(doubtful, unaudited, worthChecking, maxTests);
            if (possible.isEmpty()) {
                return Optional.of(new SliceLookup(List.copyOf(keys), doubtful, checked, conditionHolds.isEmpty()));
            }
            keys.addAll(possible.get());
        }
        return Optional.of(new SliceLookup(List.copyOf(keys), List.of(), checked, conditionHolds.isEmpty()));
    }

    /** Those of the keys that one of the files may hold. It is empty if that is not known, or too dear to tell. */
    private Optional<List<String>> notRuledOut(
            List<String> keys, List<FileSlice> files, Predicate<FileSlice> worthReading, long maxTests) {
        if (keys.isEmpty()) {
            return Optional.of(keys);
        }
        List<KeyFilter> filters = files.stream()
                .flatMap(file -> facts.keys(file, worthReading.test(file)).stream())
                .toList();
        return filters.size() < files.size() || keys.size() > maxTests
                ? Optional.empty()
                : Optional.of(keys.stream()
                        .filter(key -> filters.stream().anyMatch(filter -> filter.mayHold(utf8Slice(key))))
                        .toList());
    }
}
