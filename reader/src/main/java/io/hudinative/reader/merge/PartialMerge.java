/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import static java.lang.Math.ceilDiv;
import static java.lang.Math.toIntExact;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import io.hudinative.format.Parallel;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.Reservation;
import io.hudinative.reader.key.KeyHits;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.log.SliceLogs;
import io.hudinative.reader.lookup.RowLocator;
import io.hudinative.reader.lookup.WantedValues;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.parquet.BaseFileReader;
import io.hudinative.reader.parquet.RowSelection;
import io.hudinative.reader.parquet.StoredRows;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * Restricts a merge to some of a slice's keys. That is sound because the outcome for a key depends only on that key's
 * own versions.
 *
 * <p>There are two uses. After a commit adds log blocks to a slice whose result is cached, only the keys of the new
 * blocks are resolved again. And a first lookup resolves only the keys that it wants.
 *
 * @param earlier the result that holds for all other keys. For a lookup, it is empty
 * @param records for each earlier block, exactly its entries with the selected keys. All entries of later blocks are
 *     selected
 * @param baseRows at least the base rows with the selected keys
 */
public record PartialMerge(ResolvedSlice earlier, List<RoaringBitmap> records, RowSelection baseRows) {
    // Beyond these ratios, picking out single entries and rows costs as much as reading all of them.
    private static final int EARLIER_ENTRIES_PER_NEW = 2;
    private static final int BASE_ROWS_PER_PICKED = 256;

    /** Returns whether the blocks start with those of the earlier result, and add few enough entries to them. */
    static boolean worthExtending(ResolvedSlice earlier, List<LogSource> blocks, long maxNewEntries) {
        int known = earlier.blocks().size();
        if (known > blocks.size()
                || !earlier.blocks().equals(Lists.transform(blocks.subList(0, known), ResolvedSlice.BlockId::of))) {
            return false;
        }
        long kept = LogSource.count(blocks.subList(0, known));
        return kept > 0
                && LogSource.count(blocks) - kept <= Math.min(maxNewEntries, ceilDiv(kept, EARLIER_ENTRIES_PER_NEW));
    }

    /** Selects a lookup's keys, with no earlier result. The base file and the logs are searched at the same time. */
    public static PartialMerge ofKeys(
            ReadContext context, SliceLogs logs, Optional<BaseFileReader> base, KeyTable keys) {
        Parallel parallel = context.table().parallel();
        Function<StoredRows, RoaringBitmap> find = file -> RowLocator.ofRecordKeys(context, file)
                .find(keys, RowSelection.ALL, parallel)
                .rows();
        Supplier<RoaringBitmap> rows = Suppliers.memoize(() -> base.map(find).orElseGet(RoaringBitmap::new));
        Supplier<List<RoaringBitmap>> searched = Suppliers.memoize(() -> {
            logs.fetch(logs.blocks());
            return logs.blocks().stream().map(find).toList();
        });
        Predicate<BiPredicate<LogSource, StoredRows>> everyBlock =
                test -> base.isPresent() && logs.blocks().stream().allMatch(block -> test.test(block, base.get()));
        // Logs whose headers give each record's base row need no search. Those claims can be validated only once the
        // base file's footer has been read, which the other thread is doing.
        parallel.prefetch(
                List.of(rows, () -> everyBlock.test(LogSource::claimsPositions) ? List.of() : searched.get()));
        List<RoaringBitmap> records;
        if (everyBlock.test(LogSource::hasPositions)) {
            records = recordsAt(logs.blocks(), base.orElseThrow(), rows.get());
            logs.fetch(IntStream.range(0, records.size())
                    .filter(block -> !records.get(block).isEmpty())
                    .mapToObj(logs.blocks()::get)
                    .toList());
        } else {
            records = searched.get();
        }
        ResolvedSlice nothing =
                new ResolvedSlice.Builder(records.size()).build(List.of(), List.of(), false, MergeRules.Fill.NONE);
        return new PartialMerge(nothing, records, RowSelection.of(rows.get()));
    }

    /** Selects the base rows that the new blocks name, and the earlier entries that name the same rows. */
    static PartialMerge byPosition(ResolvedSlice earlier, List<LogSource> blocks, BaseFileReader base) {
        int known = earlier.blocks().size();
        RoaringBitmap rows = new RoaringBitmap();
        blocks.subList(known, blocks.size()).forEach(block -> rows.add(block.positions(base)));
        return new PartialMerge(earlier, recordsAt(blocks.subList(0, known), base, rows), pick(rows, base.rowCount()));
    }

    private static List<RoaringBitmap> recordsAt(List<LogSource> blocks, BaseFileReader base, RoaringBitmap rows) {
        return blocks.stream().map(block -> block.recordsAt(base, rows)).toList();
    }

    /** Selects the base rows and the earlier entries that have one of the new blocks' keys. */
    static PartialMerge byKey(
            ResolvedSlice earlier, List<LogSource> blocks, ReadContext context, Optional<BaseFileReader> base) {
        int known = earlier.blocks().size();
        List<LogSource> added = blocks.subList(known, blocks.size());
        KeyTable keys = new KeyTable(toIntExact(LogSource.count(added)));
        try (Reservation memory = context.reserve(PartialMerge.class)) {
            for (LogSource block : added) {
                block.scan(List.of(RecordKeyColumn.STORED), TupleDomain.all(), RowSelection.ALL)
                        .forEach(page -> keys.addAll(Blocks.flatText(page.getBlock(0))));
                memory.setBytes(keys.retainedBytes());
            }
            WantedValues wanted = WantedValues.of(keys);
            // A key map can name a record of another key, which must not be resolved from only some of its entries. So
            // the candidates in the logs are confirmed.
            List<RoaringBitmap> records = blocks.subList(0, known).stream()
                    .map(block -> RowLocator.ofRecordKeys(context, block))
                    .map(locator -> locator.find(keys, RowSelection.of(locator.candidates(wanted)), Parallel.SERIAL))
                    .map(KeyHits::rows)
                    .toList();
            Optional<RowSelection> baseRows =
                    base.map(file -> pick(RowLocator.ofRecordKeys(context, file).candidates(wanted), file.rowCount()));
            return new PartialMerge(earlier, records, baseRows.orElse(RowSelection.ALL));
        }
    }

    private static RowSelection pick(RoaringBitmap rows, int rowCount) {
        return (rows.getLongCardinality() - 1) * BASE_ROWS_PER_PICKED <= rowCount
                ? RowSelection.of(rows)
                : RowSelection.ALL;
    }

    /** Returns the selected entries of a block, or empty for a new block, all of whose entries are selected. */
    Optional<RoaringBitmap> recordsOf(int block) {
        return block < records.size() ? Optional.of(records.get(block)) : Optional.empty();
    }

    /** Returns a copy of the earlier result, without the log records and patches of the selected keys. */
    ResolvedSlice.Builder unaffected(int blockCount) {
        ResolvedSlice.Builder result = new ResolvedSlice.Builder(blockCount);
        result.dead().or(BitSetUtil.bitsetOf(earlier.dead()));
        for (int block = 0; block < records.size(); block++) {
            result.addLive(block, RoaringBitmap.andNot(earlier.live().get(block), records.get(block)));
        }
        Patches patches = earlier.patches();
        for (int patch = 0; patch < patches.count(); patch++) {
            int source = patches.logSource(patch);
            if (!records.get(patches.block(source)).contains(patches.record(source))) {
                result.patches().addPatch(patches, patch);
            }
        }
        return result;
    }
}
