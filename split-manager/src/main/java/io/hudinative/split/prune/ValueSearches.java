/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static java.util.Comparator.comparingInt;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.ValueSearch;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.split.request.ScanRequest;
import io.trino.spi.predicate.Domain;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Tells workers to search the key column for the values of their own filter. That serves a join to more keys than the
 * record index is worth asking for, or than a split can carry. One instance serves one scan.
 */
public final class ValueSearches {
    // A key map takes six bytes a row, and a stored row seldom takes less than eight times that.
    private static final int FILE_BYTES_PER_MAP_BYTE = 8;

    private final Optional<ColumnReference> column;
    // Once this is used up, further key maps would only push each other out of the cache.
    private long mapBytesLeft;

    public ValueSearches(Snapshot snapshot, ScanRequest request) {
        this.column = keyColumn(snapshot.definition().keys(), request.domains())
                .filter(_ -> KeyLookup.hasRecordIndex(snapshot.present(), request));
        this.mapBytesLeft = snapshot.table().caches().maxBytes() / 2;
    }

    /**
     * Chooses the column to search, which for a key of several columns is the one with the most wanted values. A range
     * will do, as a worker's filter can list more values than Trino tells the coordinator.
     */
    private static Optional<ColumnReference> keyColumn(RecordKeys keys, Map<ColumnReference, Domain> domains) {
        Stream<ColumnReference> stored =
                domains.keySet().stream().filter(column -> column.dottedName().equals(MetaColumns.RECORD_KEY));
        Stream<ColumnReference> parts =
                domains.keySet().containsAll(keys.fields()) ? keys.fields().stream() : Stream.empty();
        return Stream.concat(stored, parts)
                .filter(column -> domains.get(column).getType().isOrderable())
                .max(comparingInt(
                        column -> domains.get(column).getValues().getRanges().getRangeCount()));
    }

    public PlannedSlice apply(PlannedSlice planned) {
        if (column.isEmpty() || planned.keys().isPresent()) {
            return planned;
        }
        mapBytesLeft -= planned.slice().baseBytes() / FILE_BYTES_PER_MAP_BYTE;
        return new PlannedSlice(
                planned.slice(),
                planned.constants(),
                planned.keys(),
                Optional.of(new ValueSearch(column.get(), mapBytesLeft >= 0)));
    }
}
