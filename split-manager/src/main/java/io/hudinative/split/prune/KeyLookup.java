/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import io.hudinative.format.Counters;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.FilesIndex;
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
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Turns a scan's filter into record keys, and chooses the indexes that find them. A filter becomes keys only for the sake
 * of such an index: without one it is a filter like any other.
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
    private Optional<SlicePruner> keyPruner = Optional.empty();
    private Optional<SlicePruner> buckets = Optional.empty();
    private Optional<SlicePruner> bloomFilters = Optional.empty();
    private Optional<Set<String>> partitions = Optional.empty();
    private boolean settled;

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
        // Base files keep rows that the index knows to be deleted or moved.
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
            counters.timeIndex(RECORD_INDEX, () -> keyPruner = Optional.of(byRecordIndex(wanted.get())));
        }
        if (settled) {
            return;
        }
        buckets = BucketPruner.create(listed, request, facts);
        bloomFilters = wanted.flatMap(keys -> BloomFilterPruner.ofRecordKeys(indexed, request, keys));
        if (keyPruner.isEmpty() && (buckets.isPresent() || bloomFilters.isPresent())) {
            // The bloom filters of the metadata table are of record keys, so they need each file's keys to be spelled.
            keyPruner = wanted.filter(WantedKeys::few)
                    .map(keys -> new KeyPruner(
                            "key_check",
                            listed,
                            facts,
                            keys.condition(),
                            KeyPlacement.everywhere(new KeyPlacement.Keys(keys.all(), List.of())),
                            Optional.empty(),
                            _ -> bloomFilters.isPresent()));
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

    private KeyPruner byRecordIndex(WantedKeys keys) {
        KeyPlacement placement = placeOnTrust(keys)
                .orElseGet(() -> KeyPlacement.everywhere(new KeyPlacement.Keys(List.of(), keys.all())));
        Optional<KeyPruner.AuditedHits> audited = Optional.empty();
        if (keys.condition() == WantedKeys.Condition.NONE
                && placement.partitions().isPresent()) {
            partitions = placement.partitions();
            settled = !indexed.past();
        } else {
            audited = audit.flatMap(known -> known.ask(indexed, metadata -> IndexHits.lookUp(metadata, keys.all()))
                    .flatMap(hits -> hits)
                    .map(hits -> new KeyPruner.AuditedHits(known, hits)));
            Optional<IndexAudit.Coverage> coverage = audit.map(known -> known.coverage(listed));
            if (!indexed.past() && coverage.map(IndexAudit.Coverage::outdated).orElse(true)) {
                IndexAuditor.request(facts.checks());
            }
            audited.flatMap(KeyPruner.AuditedHits::global).ifPresent(hits -> {
                Set<String> holders = new HashSet<>(coverage.orElseThrow().openPartitions());
                settled = holders.isEmpty();
                hits.keySet().forEach(group -> holders.add(group.partition()));
                // The audited index may name a partition that the snapshot lacks, which then lists as empty.
                partitions = Optional.of(holders);
            });
        }
        // An audit settles base files at less cost than facts about each, but it is too dear to follow every commit.
        boolean checksLogs = audited.isPresent() && !indexed.past();
        return new KeyPruner(
                RECORD_INDEX,
                listed,
                facts,
                keys.condition(),
                placement,
                audited,
                file -> checksLogs && file.base().isEmpty());
    }

    private Optional<KeyPlacement> placeOnTrust(WantedKeys keys) {
        if (!TrustedPlacement.applies(request)) {
            return Optional.empty();
        }
        if (indexed.past()) {
            return KeyHistory.since(indexed, request, keys)
                    .map(history -> KeyPlacement.byHistory(history, indexed, keys.all()));
        }
        MetadataTable present = indexed.currentIndex(RecordIndex.PARTITION).orElseThrow();
        return indexed.tryIndex(RECORD_INDEX, () -> {
                    Supplier<Optional<IndexHits>> hits = Suppliers.memoize(() -> IndexHits.lookUp(present, keys.all()));
                    // The file groups that the index names will have to be listed, so that listing is opened meanwhile.
                    Supplier<?> listing = () -> listed.index(FilesIndex.PARTITION)
                            .flatMap(files -> StorageErrors.whenReadable(() -> files.open(FilesIndex.PARTITION)));
                    boolean opened = present.listed(FilesIndex.PARTITION);
                    listed.table().parallel().prefetch(opened ? List.of(hits) : List.of(hits, listing));
                    return hits.get().<KeyPlacement>map(found -> new TrustedPlacement(listed, request, keys, found));
                })
                .flatMap(placement -> placement);
    }

    /** It gives each slice the keys to read, so it runs before the other pruners. */
    public Optional<SlicePruner> keyPruner() {
        return keyPruner;
    }

    /** The only partitions that can hold wanted rows, in order, if the record index tells. */
    public Optional<List<String>> partitions() {
        return partitions.map(ImmutableList::sortedCopyOf);
    }

    /** Whether the record index has said all that there is to know about the key columns. */
    public boolean settled() {
        return settled;
    }

    public Optional<SlicePruner> buckets() {
        return buckets;
    }

    public Optional<SlicePruner> bloomFilters() {
        return bloomFilters;
    }
}
