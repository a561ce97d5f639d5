/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.index.SecondaryIndex;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.storage.StorageErrors;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.metadata.type.ColumnReference;
import io.hudinative.split.request.Assumption;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.ScanRequest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Places the wanted keys in the file groups that the record index names. */
public final class RecordIndexPruner implements SlicePruner {
    private final Snapshot snapshot;
    private final RecordIndex index;
    private final WantedKeys keys;
    private final boolean missesAreAbsent;
    private final boolean uniqueKeys;
    private Optional<Placement> global = Optional.empty();

    /**
     * @param unplaced keys that may be in the table all the same
     * @param bases present if the index has no trace of any of those
     */
    private record Placement(
            Map<String, Map<Integer, List<String>>> keysByPartitionAndSlice,
            List<String> unplaced,
            List<FileSlice> holders,
            Optional<IndexedBases> bases) {}

    private RecordIndexPruner(Snapshot snapshot, RecordIndex index, WantedKeys keys, ScanRequest request) {
        this.snapshot = snapshot;
        this.index = index;
        this.keys = keys;
        this.missesAreAbsent = missesAreAbsent(snapshot, request);
        this.uniqueKeys = request.settings().trusts(Assumption.UNIQUE_KEYS);
    }

    public static boolean usable(Snapshot snapshot, ScanRequest request) {
        // Base files keep rows that the index knows to be deleted or moved.
        return request.uses(Index.RECORD_INDEX)
                && !(snapshot.properties().mergeOnRead() && request.readOptimized())
                && snapshot.currentIndex(RecordIndex.PARTITION).isPresent();
    }

    static boolean missesAreAbsent(Snapshot snapshot, ScanRequest request) {
        return !snapshot.properties().mergeOnRead() || request.settings().trusts(Assumption.RECORD_INDEX_MISSES);
    }

    /** Whether values of these columns, with those that the request has, would be looked up in it. */
    public static boolean couldServe(Snapshot snapshot, ScanRequest request, Set<ColumnReference> columns) {
        if (!usable(snapshot.present(), request)) {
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

    /** @param listed the snapshot whose slices the scan uses */
    public static Optional<RecordIndexPruner> create(
            Snapshot indexed, Snapshot listed, ScanRequest request, WantedKeys keys) {

        return indexed.currentIndex(RecordIndex.PARTITION)
                .flatMap(metadata -> indexed.tryIndex(
                        Index.RECORD_INDEX.label(),
                        () -> new RecordIndexPruner(listed, new RecordIndex(metadata), keys, request)
                                .lookUpGlobally()));
    }

    private RecordIndexPruner lookUpGlobally() {
        if (!index.partitioned()) {
            Supplier<Map<String, RecordIndex.Entry>> entries = Suppliers.memoize(() -> index.entries(keys.all()));
            // The groups that it names will have to be listed.
            Optional<MetadataTable> files =
                    snapshot.index(FilesIndex.PARTITION).filter(metadata -> !metadata.listed(FilesIndex.PARTITION));
            Supplier<?> listing =
                    () -> StorageErrors.whenReadable(() -> files.orElseThrow().open(FilesIndex.PARTITION));
            snapshot.table().parallel().prefetch(files.isPresent() ? List.of(entries, listing) : List.of(entries));
            global = Optional.of(place(entries.get()));
        }
        return this;
    }

    @Override
    public String name() {
        return Index.RECORD_INDEX.label();
    }

    /** The slices that a global index names. */
    public List<FileSlice> holders() {
        return global.map(Placement::holders).orElse(List.of());
    }

    /** The only partitions that can hold the keys, if the index accounts for all of them. */
    public Optional<List<String>> partitions() {
        return global.filter(placement -> placement.unplaced().isEmpty())
                .map(placement ->
                        List.copyOf(placement.keysByPartitionAndSlice().keySet()));
    }

    @Override
    public void prune(List<CandidateSlices> partitions) {
        if (global.isPresent()) {
            partitions.forEach(candidates -> apply(global.get(), candidates));
            return;
        }
        snapshot.table().parallel().forEach(partitions, candidates -> {
            index.entries(candidates.partition(), keys.all()).ifPresent(hits -> apply(place(hits), candidates));
        });
    }

    private static void apply(Placement placement, CandidateSlices candidates) {
        candidates.place(
                placement.keysByPartitionAndSlice().getOrDefault(candidates.partition(), Map.of()),
                placement.unplaced());
        placement
                .bases()
                .ifPresent(bases -> bases.of(candidates.slices()).stream().forEach(candidates::ruleOutBase));
    }

    private Placement place(Map<String, RecordIndex.Entry> entries) {
        Map<String, RecordIndex.FileGroup> hits = Map.copyOf(RecordIndex.groups(entries));
        Map<String, PartitionSlices> partitions = Maps.uniqueIndex(
                snapshot.slices(hits.values().stream()
                        .map(RecordIndex.FileGroup::partition)
                        .distinct()
                        .toList()),
                PartitionSlices::partition);
        Map<RecordIndex.FileGroup, Integer> slices = Maps.toMap(
                hits.values(), group -> partitions.get(group.partition()).indexOf(group.fileId()));
        Map<String, Map<Integer, List<String>>> placed = new TreeMap<>();
        List<String> unplaced = new ArrayList<>();
        for (List<String> spellings : keys.spellings()) {
            List<RecordIndex.FileGroup> groups =
                    spellings.stream().map(hits::get).filter(Objects::nonNull).toList();
            // Some releases leave entries behind for replaced file groups. Those say nothing of where the key is now.
            if (groups.isEmpty() ? !missesAreAbsent : groups.stream().anyMatch(group -> slices.get(group) < 0)) {
                unplaced.addAll(spellings);
                continue;
            }
            // A search ends early only if it can find all that it looks for.
            List<String> sought =
                    uniqueKeys ? spellings.stream().filter(hits::containsKey).toList() : spellings;
            groups.forEach(group -> placed.computeIfAbsent(group.partition(), _ -> new HashMap<>())
                    .computeIfAbsent(slices.get(group), _ -> new ArrayList<>())
                    .addAll(sought));
        }
        List<FileSlice> holders = slices.keySet().stream()
                .flatMap(group -> partitions.get(group.partition()).find(group.fileId()).stream())
                .toList();
        boolean untraced =
                !unplaced.isEmpty() && !index.partitioned() && unplaced.stream().noneMatch(entries::containsKey);
        Optional<IndexedBases> bases =
                untraced ? index.unmergedSince().map(since -> new IndexedBases(snapshot, since)) : Optional.empty();
        return new Placement(placed, unplaced, holders, bases);
    }
}
