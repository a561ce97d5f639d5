/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import com.google.common.base.Suppliers;
import io.hudinative.metadata.Counters;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.split.proof.KeyClaim;
import io.hudinative.split.proof.Prover;
import io.hudinative.split.request.Assumption;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.PlanningMemory;
import io.hudinative.split.request.ScanRequest;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The record keys that a scan is confined to, and the indexes that find them. A filter becomes keys only for the sake of
 * such an index: without one it is a filter like any other.
 */
public final class KeyLookup {

    private final Snapshot indexed;
    private final Snapshot listed;
    private final ScanRequest request;
    private final Prover prover;
    private final PlanningMemory.Lease memory;
    private final Supplier<Optional<SlicePruner>> buckets;
    private final Optional<SlicePruner> bloomFilters;
    private final Supplier<Optional<Found>> found = Suppliers.memoize(this::search);

    /** @param partitions the only ones that can hold the keys, if the record index accounts for all of them */
    private record Found(
            WantedKeys keys,
            Optional<SlicePruner> recordIndex,
            Optional<List<String>> partitions,
            List<FileSlice> holders) {
        static Found unplaced(WantedKeys keys) {
            return new Found(keys, Optional.empty(), Optional.empty(), List.of());
        }
    }

    /** @param listed the snapshot whose slices the scan uses */
    public KeyLookup(
            Snapshot indexed, Snapshot listed, ScanRequest request, Prover prover, PlanningMemory.Lease memory) {
        this.indexed = indexed;
        this.listed = listed;
        this.request = request;
        this.prover = prover;
        this.memory = memory;
        this.buckets = Suppliers.memoize(() -> BucketPruner.create(listed, request, prover));
        this.bloomFilters = BloomFilterPruner.ofRecordKeys(indexed, request);
    }

    private Optional<Found> search() {
        return byKeys(this::find).or(this::bySecondaryIndex);
    }

    private Optional<Found> byKeys(Function<WantedKeys, Optional<Found>> finder) {
        RecordKeys keys = listed.definition().keys();
        Optional<Found> stated = WantedKeys.stated(keys, request.domains()).flatMap(finder);
        if (stated.isPresent() || !request.settings().trusts(Assumption.KEY_COLUMNS)) {
            return stated;
        }
        return WantedKeys.derived(keys, request.domains())
                .flatMap(finder)
                .filter(derived -> KeyClaim.of(listed.definition()).holds(listed, prover, derived.holders()));
    }

    /** For a comparison of slices, which gains from few keys even where no index knows them. */
    public Optional<WantedKeys> fewKeys() {
        return byKeys(keys -> Optional.of(Found.unplaced(keys)).filter(_ -> keys.few()))
                .map(Found::keys);
    }

    private Optional<Found> bySecondaryIndex() {
        return SecondaryIndexLookup.create(indexed, request)
                .flatMap(lookup -> listed.table().counters().timeIndex(Index.SECONDARY_INDEX.label(), lookup::keys))
                .flatMap(this::find);
    }

    private Optional<Found> find(WantedKeys keys) {
        Counters counters = listed.table().counters();
        if (!memory.tryAdd(keys.lookupBytes())) {
            counters.indexSkipped(Index.RECORD_INDEX.label());
            return Optional.empty();
        }
        Optional<Found> placed = RecordIndexPruner.usable(indexed.present(), request)
                ? counters.timeIndex(
                        Index.RECORD_INDEX.label(), () -> indexed.past() ? placeInThePast(keys) : place(keys))
                : Optional.empty();
        return placed.isPresent() || (bloomFilters.isEmpty() && buckets.get().isEmpty())
                ? placed
                : Optional.of(Found.unplaced(keys));
    }

    private Optional<Found> place(WantedKeys keys) {
        String name = Index.RECORD_INDEX.label();
        RecordIndex index =
                new RecordIndex(indexed.currentIndex(RecordIndex.PARTITION).orElseThrow());
        Optional<Boolean> dear = indexed.tryIndex(name, () -> index.dearerThanScan(keys.all()));
        if (dear.isEmpty()) {
            return Optional.empty();
        }
        if (dear.get()) {
            listed.table().counters().indexSkipped(name);
            return Optional.empty();
        }
        return RecordIndexPruner.create(indexed, listed, request, keys)
                .map(pruner -> new Found(keys, Optional.of(pruner), pruner.partitions(), pruner.holders()));
    }

    private Optional<Found> placeInThePast(WantedKeys keys) {
        if (!keys.few()) {
            return Optional.empty();
        }
        PastKeyPruner pruner = PastKeyPruner.create(indexed, request, keys);
        return Optional.of(new Found(keys, Optional.of(pruner), pruner.partitions(), List.of()));
    }

    public Optional<List<String>> keys() {
        return found.get().map(known -> known.keys().all());
    }

    /** Slices that are known to be read. */
    public List<FileSlice> holders() {
        return found.get().map(Found::holders).orElse(List.of());
    }

    public Optional<SlicePruner> recordIndex() {
        return found.get().flatMap(Found::recordIndex);
    }

    /** The only partitions that can hold the keys, if the record index accounts for all of them. */
    public Optional<List<String>> partitions() {
        return found.get().flatMap(Found::partitions);
    }

    public Optional<SlicePruner> buckets() {
        return partitions().isPresent() ? Optional.empty() : buckets.get();
    }

    public Optional<SlicePruner> bloomFilters() {
        return found.get().isPresent() ? bloomFilters : Optional.empty();
    }
}
