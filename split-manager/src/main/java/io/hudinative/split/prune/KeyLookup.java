/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import com.google.common.collect.Sets;
import io.hudinative.format.Counters;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.index.SecondaryIndex;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.split.fact.IndexAudit;
import io.hudinative.split.fact.IndexAuditor;
import io.hudinative.split.fact.PlanningFacts;
import io.hudinative.split.request.Assumption;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.PlanningMemory;
import io.hudinative.split.request.ScanRequest;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;

/**
 * Turns a scan's filter into record keys, and chooses the indexes that find them. A filter becomes keys only for the
 * sake of such an index: without one it is a filter like any other.
 */
public final class KeyLookup {
    private static final String RECORD_INDEX = Index.RECORD_INDEX.label();

    private final Snapshot indexed;
    private final Snapshot listed;
    private final ScanRequest request;
    private final PlanningFacts facts;
    private final PlanningMemory.Lease memory;
    private final Counters counters;
    private final Optional<IndexAudit> audit;
    private Optional<FileGroupLocator> locator = Optional.empty();
    private Optional<SlicePruner> buckets = Optional.empty();
    private Optional<SlicePruner> bloomFilters = Optional.empty();

    /** @param listed the snapshot whose slices the scan uses */
    public static KeyLookup start(
            Snapshot indexed, Snapshot listed, ScanRequest request, PlanningFacts facts, PlanningMemory.Lease memory) {
        KeyLookup lookup = new KeyLookup(indexed, listed, request, facts, memory);
        lookup.chooseIndexes();
        return lookup;
    }

    private KeyLookup(
            Snapshot indexed, Snapshot listed, ScanRequest request, PlanningFacts facts, PlanningMemory.Lease memory) {
        this.indexed = indexed;
        this.listed = listed;
        this.request = request;
        this.facts = facts;
        this.memory = memory;
        this.counters = listed.table().counters();
        this.audit = hasRecordIndex(indexed.present(), request) ? IndexAudit.latest(indexed) : Optional.empty();
    }

    static boolean hasRecordIndex(Snapshot snapshot, ScanRequest request) {
        // A read-optimized scan shows base rows that logs have deleted or moved, and that the index has forgotten.
        return request.uses(Index.RECORD_INDEX)
                && snapshot.definition().keys().stored()
                && !(snapshot.properties().mergeOnRead() && request.readOptimized())
                && snapshot.currentIndex(RecordIndex.PARTITION).isPresent();
    }

    /** Whether values of these columns, with those that the request has, would be looked up in the record index. */
    public static boolean couldServe(Snapshot snapshot, ScanRequest request, Set<ColumnReference> columns) {
        if (!hasRecordIndex(snapshot.present(), request)) {
            return false;
        }
        RecordKeys keys = snapshot.definition().keys();
        MetadataTable metadata =
                snapshot.present().currentIndex(RecordIndex.PARTITION).orElseThrow();
        return (keys.derivable()
                        && !Collections.disjoint(columns, keys.fields())
                        && Sets.union(columns, request.domains().keySet()).containsAll(keys.fields()))
                || columns.stream()
                        .anyMatch(column -> column.dottedName().equals(MetaColumns.RECORD_KEY)
                                || SecondaryIndex.on(metadata, column).isPresent());
    }

    private void chooseIndexes() {
        Optional<WantedKeys> wanted = WantedKeys.of(listed.definition().keys(), request)
                .or(this::bySecondaryIndex)
                .filter(this::fitsMemory);
        if (wanted.isPresent() && hasRecordIndex(indexed.present(), request)) {
            locator = Optional.of(counters.timeIndex(
                    RECORD_INDEX,
                    () -> new FileGroupLocator(listed, wanted.get(), facts).withRecordIndex(indexed, request, audit)));
        }
        if (locator.filter(FileGroupLocator::settled).isPresent()) {
            return;
        }
        buckets = BucketPruner.create(listed, request, facts);
        bloomFilters = wanted.flatMap(keys -> BloomFilterPruner.ofRecordKeys(indexed, request, keys));
        if (locator.isEmpty() && (buckets.isPresent() || bloomFilters.isPresent())) {
            locator = wanted.filter(WantedKeys::fitInASplit)
                    .map(keys ->
                            new FileGroupLocator(listed, keys, facts).besideOtherIndexes(bloomFilters.isPresent()));
        }
        if (locator.isEmpty() && bloomFilters.isEmpty()) {
            // No index has a use for the keys, so other scans may have their memory.
            wanted.ifPresent(keys -> memory.tryAdd(-keys.lookupBytes()));
        }
    }

    private boolean fitsMemory(WantedKeys keys) {
        boolean fits = memory.tryAdd(keys.lookupBytes());
        if (!fits) {
            counters.indexSkipped(RECORD_INDEX);
        }
        return fits;
    }

    private Optional<WantedKeys> bySecondaryIndex() {
        String name = Index.SECONDARY_INDEX.label();
        return SecondaryIndexLookup.create(indexed, request)
                .flatMap(lookup -> counters.timeIndex(name, () -> {
                    if (request.settings().trusts(Assumption.UNIQUE_KEYS)) {
                        MetadataTable present =
                                indexed.currentIndex(RecordIndex.PARTITION).orElseThrow();
                        return indexed.tryIndex(name, () -> lookup.keys(present))
                                .flatMap(keys -> keys)
                                .map(keys -> new WantedKeys(keys, WantedKeys.Condition.NONE));
                    }
                    // Only another audit lets the index speak for a newer log, or for a column that was indexed since.
                    if (audit.filter(known ->
                                    known.timeline().equals(indexed.timeline().fingerprint())
                                            && known.doubtfulValues()
                                                    .keySet()
                                                    .containsAll(lookup.values().keySet()))
                            .isEmpty()) {
                        IndexAuditor.request(facts.checks());
                    }
                    return audit.flatMap(known -> known.ask(indexed, lookup.vouchedBy(known)::keys))
                            .flatMap(keys -> keys)
                            .map(keys -> new WantedKeys(keys, WantedKeys.Condition.AUDITED));
                }));
    }

    /** The locator gives each slice the keys to read, so it runs before the other pruners. */
    public Optional<FileGroupLocator> locator() {
        return locator;
    }

    public Optional<SlicePruner> buckets() {
        return buckets;
    }

    public Optional<SlicePruner> bloomFilters() {
        return bloomFilters;
    }
}
