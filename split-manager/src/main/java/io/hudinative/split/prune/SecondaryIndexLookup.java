/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.index.SecondaryIndex;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.fact.IndexAudit;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.ScanRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Turns wanted values of indexed columns into wanted record keys, which the record index then places. */
record SecondaryIndexLookup(Map<ColumnReference, List<String>> values) {
    static Optional<SecondaryIndexLookup> create(Snapshot snapshot, ScanRequest request) {
        if (!request.uses(Index.SECONDARY_INDEX) || snapshot.past() || !KeyLookup.hasRecordIndex(snapshot, request)) {
            return Optional.empty();
        }
        MetadataTable metadata = snapshot.currentIndex(RecordIndex.PARTITION).orElseThrow();
        Map<ColumnReference, List<String>> values = new LinkedHashMap<>();
        for (ColumnReference column : SecondaryIndex.usableColumns(metadata, snapshot.definition())) {
            // Releases of Hudi disagree on how to escape the character NUL in an entry.
            Optional.ofNullable(request.domains().get(column))
                    .flatMap(WantedKeys::texts)
                    .filter(texts -> texts.stream().noneMatch(text -> text.contains("\0")))
                    .ifPresent(texts -> values.put(column, texts));
        }
        return values.isEmpty() ? Optional.empty() : Optional.of(new SecondaryIndexLookup(values));
    }

    /** Returns the lookup without the columns whose index the audit found wrong about a wanted value. */
    SecondaryIndexLookup vouchedBy(IndexAudit audit) {
        return new SecondaryIndexLookup(
                Maps.filterEntries(values, entry -> audit.vouchesFor(entry.getKey(), entry.getValue())));
    }

    /**
     * Returns the keys that all the indexes agree on, each as its one spelling. An index that lists too many is left
     * out.
     */
    Optional<List<List<String>>> keys(MetadataTable metadata) {
        return values.entrySet().stream()
                .flatMap(entry -> {
                    Optional<Set<String>> keys = SecondaryIndex.on(metadata, entry.getKey())
                            .orElseThrow()
                            .recordKeys(entry.getValue(), WantedKeys.MAX_KEYS);
                    if (keys.isEmpty()) {
                        metadata.table().counters().indexSkipped(Index.SECONDARY_INDEX.label());
                    }
                    return keys.stream();
                })
                .reduce(Sets::intersection)
                .map(keys -> keys.stream().map(List::of).toList());
    }
}
