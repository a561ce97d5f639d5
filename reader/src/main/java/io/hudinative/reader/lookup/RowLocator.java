/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.lookup;

import static com.google.common.base.Preconditions.checkState;
import static java.util.function.Predicate.not;

import io.hudinative.format.Parallel;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.fact.FactCodec;
import io.hudinative.format.fact.FactType;
import io.hudinative.format.fact.Facts;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.internals.Release;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.Reservation;
import io.hudinative.reader.key.KeyHits;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.page.RowPlace;
import io.hudinative.reader.parquet.PageSearch;
import io.hudinative.reader.parquet.RowSelection;
import io.hudinative.reader.parquet.StoredRows;
import io.trino.spi.block.Block;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows of a base file or a log block in which a column has one of some wanted values.
 *
 * <p>Hudi's record index names the file group of a key, but not its row. Lookups, joins, and merges of logs without row
 * positions therefore all have to find keys within a file. They have two strategies to choose from:
 *
 * <ul>
 *   <li>{@link #find} reads the column and keeps nothing. It is exact, and is the cheaper choice for a single question.
 *   <li>{@link #candidates} builds a {@link KeyRowMap} of the column and keeps it, in memory and on disk, so later
 *       questions read nothing of the file.
 * </ul>
 *
 * <p>Most files of a large table are asked only once, so queries use the map only if {@link #askedBefore} says so.
 */
public final class RowLocator {
    private static final FactType<MapKey, KeyRowMap> MAPS = new FactType<>(
            new CacheType<>("keyMaps", (key, map) -> 500 + key.part().retainedBytes() + map.retainedBytes()),
            1,
            new KeyRowMap.Codec<>());
    private static final FactType<FileIdentity.Part, Boolean> ASKED = new FactType<>(
            new CacheType<>("searchedFiles", (file, _) -> file.retainedBytes()), 1, FactCodec.json(Boolean.class));
    // For more values than this, loading a stored map takes fewer requests than probing it where it lies.
    private static final int MAX_PROBES_ON_DISK = 4;
    // A map holds Trino's hashes of its values, which another release may compute differently.
    private static final String TRINO_RELEASE = Release.current().server();

    private final ReadContext context;
    private final StoredRows file;
    private final ColumnReference column;
    // Present for the record keys of a table without meta columns, which have to be computed from its key fields.
    private final Optional<RecordKeyColumn> computedKeys;

    /**
     * @param written the column as it was named when the file was written, which tells it from a dropped column of the
     * same name
     */
    private record MapKey(FileIdentity.Part part, ColumnReference column, HudiField written, String trinoRelease) {}

    private RowLocator(
            ReadContext context, StoredRows file, ColumnReference column, Optional<RecordKeyColumn> computedKeys) {
        this.context = context;
        this.file = file;
        this.column = column;
        this.computedKeys = computedKeys;
    }

    public static RowLocator ofColumn(ReadContext context, StoredRows file, ColumnReference column) {
        return new RowLocator(context, file, column, Optional.empty());
    }

    public static RowLocator ofRecordKeys(ReadContext context, StoredRows file) {
        Optional<RecordKeys> computed = Optional.of(context.definition().keys()).filter(not(RecordKeys::stored));
        return new RowLocator(context, file, RecordKeyColumn.STORED, computed.map(RecordKeyColumn::new));
    }

    /** Notes that a query looks for values in this part of a slice, and returns whether one has done so before. */
    public static boolean askedBefore(ReadContext context, FileSlice slice, SlicePart part) {
        Facts<FileIdentity.Part, Boolean> asked = context.mergeFacts(ASKED);
        FileIdentity.Part file = context.table().identify(slice.firstFile()).at(part.index());
        boolean before = asked.getIfPresent(file).isPresent();
        if (!before) {
            asked.put(file, true);
        }
        return before;
    }

    /**
     * Returns every selected row of a text column that has one of the values. Rows outside the selection that have one
     * may be returned too.
     *
     * @param parallel the threads on which to search the file's pages
     */
    public KeyHits find(KeyTable values, RowSelection rows, Parallel parallel) {
        Optional<PageSearch> search =
                computedKeys.isEmpty() && rows.only().isEmpty() ? file.pageSearch(column) : Optional.empty();
        return search.flatMap(pages -> pages.find(values, rows, parallel)).orElseGet(() -> decodeAndFind(values, rows));
    }

    private KeyHits decodeAndFind(KeyTable values, RowSelection rows) {
        List<ColumnReference> columns =
                computedKeys.map(RecordKeyColumn::columns).orElse(List.of(column));
        TupleDomain<ColumnReference> predicate = TupleDomain.withColumnDomains(Map.of(column, values.domain()));
        KeyHits hits = new KeyHits();
        file.scan(RowPlace.withNumber(columns), predicate, rows).forEach(page -> {
            VariableWidthBlock texts =
                    computedKeys.map(keys -> keys.keys(page)).orElseGet(() -> Blocks.flatText(page.getBlock(0)));
            for (int position = 0; position < texts.getPositionCount(); position++) {
                int value = values.find(texts, position);
                if (value != KeyTable.ABSENT) {
                    hits.add(RowPlace.number(page, position), value);
                }
            }
        });
        return hits;
    }

    /** Returns every row that has one of the values, and now and then a row that does not. */
    public RoaringBitmap candidates(WantedValues values) {
        checkState(computedKeys.isEmpty(), "only a stored column can be mapped");
        HudiField written = context.definition().history().asWritten(column.root(), file.instant());
        MapKey key = new MapKey(file.part(), column, written, TRINO_RELEASE);
        Facts<MapKey, KeyRowMap> maps = context.mergeFacts(MAPS);
        Optional<KeyRowMap> inMemory = maps.memory().getIfPresent(key);
        if (inMemory.isPresent()) {
            return inMemory.get().candidates(values.hashes());
        }
        int rowCount = file.rowCount();
        if (values.hashes().length() <= MAX_PROBES_ON_DISK) {
            Optional<RoaringBitmap> rows = maps.readStored(
                            key, stored -> KeyRowMap.candidates(stored, rowCount, values.hashes()))
                    .flatMap(found -> found);
            if (rows.isPresent()) {
                return rows.get();
            }
        }
        try (Reservation memory = context.reserve(KeyRowMap.class)) {
            // The map's bytes are copied on their way to or from the disk.
            memory.setBytes(3 * KeyRowMap.bytesFor(rowCount));
            return maps.get(key, this::buildMap).candidates(values.hashes());
        }
    }

    private KeyRowMap buildMap() {
        KeyRowMap map = new KeyRowMap(file.rowCount());
        file.scan(RowPlace.withNumber(List.of(column)), TupleDomain.all(), RowSelection.ALL)
                .forEach(page -> {
                    Block values = page.getBlock(0);
                    long[] hashes = Blocks.hashes(TrinoTypes.of(column.type()), values);
                    for (int position = 0; position < hashes.length; position++) {
                        if (!values.isNull(position)) {
                            map.add(hashes[position], RowPlace.number(page, position));
                        }
                    }
                });
        return map;
    }
}
