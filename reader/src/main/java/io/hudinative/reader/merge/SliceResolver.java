/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import static io.airlift.slice.SizeOf.sizeOf;
import static java.lang.Math.toIntExact;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.ImmutableList;
import io.hudinative.format.Cancellation;
import io.hudinative.format.Counters;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.Reservation;
import io.hudinative.reader.key.KeyPass;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.log.SliceLogs;
import io.hudinative.reader.page.PageStream;
import io.hudinative.reader.parquet.BaseFileReader;
import io.hudinative.reader.parquet.RowSelection;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.roaringbitmap.RoaringBitmap;

/**
 * Computes a {@link ResolvedSlice}: which base rows are dead, and which log records are live. Versions are matched by
 * position if every log block records its base rows, and otherwise by record key.
 */
public final class SliceResolver {
    public static final String LOG_BYTES_MERGED = "logBytesMerged";
    public static final String MERGED_BY_POSITION = "slicesMergedByPosition";
    public static final String MERGED_BY_KEY = "slicesMergedByKey";
    public static final String EXTENDED = "slicesExtended";
    public static final String MERGE_PASSES = "mergePasses";
    private static final int BYTES_PER_ENTRY = 80;
    private static final int BYTES_PER_KEY = 100;

    private final ReadContext context;
    private final SliceLogs logs;
    private final List<LogSource> blocks;
    private final Optional<BaseFileReader> base;
    private final MergeRules rules;
    private final boolean byPosition;
    private final MergeRules.Fill fill;
    private Optional<PartialMerge> partial = Optional.empty();

    private SliceResolver(ReadContext context, SliceLogs logs, Optional<BaseFileReader> base) {
        this.context = context;
        this.logs = logs;
        this.blocks = logs.blocks();
        this.base = base;
        this.rules = context.definition().merge();
        this.byPosition = base.isPresent() && blocks.stream().allMatch(block -> block.hasPositions(base.get()));
        // Hudi turns the fill rule off for a slice with partial blocks, because in those a null is a real value.
        this.fill = blocks.stream().anyMatch(block -> block.block().partial()) ? MergeRules.Fill.NONE : rules.fill();
    }

    /** @param earlier an older result for the same base file, which is extended if the logs have only grown since */
    public static SliceResolver open(
            ReadContext context, SliceLogs logs, Optional<BaseFileReader> base, Optional<ResolvedSlice> earlier) {
        SliceResolver resolver = new SliceResolver(context, logs, base);
        resolver.partial = earlier.filter(resolver::canExtend).map(resolver::extend);
        resolver.partial.ifPresent(_ -> context.table().counters().add(EXTENDED, 1));
        return resolver;
    }

    /** Resolves only a lookup's keys. The result says nothing about other keys, so it must never be cached. */
    public static ResolvedSlice resolveKeys(
            ReadContext context, SliceLogs logs, Optional<BaseFileReader> base, PartialMerge keys) {
        SliceResolver resolver = new SliceResolver(context, logs, base);
        resolver.partial = Optional.of(keys);
        return resolver.resolve(List.of(), 1);
    }

    private boolean canExtend(ResolvedSlice earlier) {
        return earlier.byPosition() == byPosition
                && earlier.fill() == fill
                && (byPosition || context.definition().keys().stored())
                && PartialMerge.worthExtending(
                        earlier, blocks, context.options().mergeMemoryBytes() / (BYTES_PER_ENTRY + BYTES_PER_KEY));
    }

    private PartialMerge extend(ResolvedSlice earlier) {
        return byPosition
                ? PartialMerge.byPosition(earlier, blocks, base.orElseThrow())
                : PartialMerge.byKey(earlier, blocks, context, base);
    }

    /**
     * Merges the logs, in several passes over shares of the keys if one pass would exceed the merge budget.
     *
     * @param alsoNeeded columns of the query, which are cheapest to decode while the records are being read anyway
     * @param threads how many log files to decode at once
     */
    public ResolvedSlice resolve(List<ColumnReference> alsoNeeded, int threads) {
        List<LogSource> newBlocks =
                blocks.subList(partial.map(known -> known.records().size()).orElse(0), blocks.size());
        long entries = LogSource.count(newBlocks)
                + partial.stream()
                        .flatMap(known -> known.records().stream())
                        .mapToLong(RoaringBitmap::getLongCardinality)
                        .sum();
        List<KeyPass> passes = KeyPass.split(
                entries * (BYTES_PER_ENTRY + (byPosition ? 0 : BYTES_PER_KEY)),
                context.options().mergeMemoryBytes());

        ResolvedSlice.Builder result = partial.map(known -> known.unaffected(blocks.size()))
                .orElseGet(() -> new ResolvedSlice.Builder(blocks.size()));
        if (entries > 0) {
            load(newBlocks, alsoNeeded, threads);
        }
        try (Reservation memory = context.reserve(SliceResolver.class)) {
            for (KeyPass pass : passes) {
                // Hashing gives the passes only roughly equal shares, so each allows for 5% more.
                int expected = toIntExact(Math.min(entries, entries / passes.size() * 21 / 20));
                RowMatcher matcher = byPosition
                        ? new PositionMatcher(expected, base.orElseThrow().rowCount())
                        : new KeyMatcher(context, keyColumn(), expected);
                LogEntryMerger merger = new LogEntryMerger(rules, fill, expected);
                LongConsumer account = temporaryBytes -> memory.setBytes(
                        temporaryBytes + merger.retainedBytes() + matcher.retainedBytes() + result.retainedBytes());
                for (int block = 0; block < blocks.size(); block++) {
                    foldBlock(block, matcher, pass, merger, account);
                }
                if (base.isPresent() && merger.keyCount() > 0) {
                    // Settling allocates an int for each key's base row, and a long to sort the keys by that row.
                    account.accept((long) merger.keyCount() * (Integer.BYTES + Long.BYTES));
                    settle(merger, matcher, result.dead());
                }
                merger.finish(result);
            }
        }
        Counters counters = context.table().counters();
        counters.add(
                LOG_BYTES_MERGED,
                newBlocks.stream()
                        .mapToLong(block -> block.block().contentLength())
                        .sum());
        counters.add(byPosition ? MERGED_BY_POSITION : MERGED_BY_KEY, 1);
        counters.add(MERGE_PASSES, passes.size());
        return result.build(
                logs.logs(), blocks.stream().map(ResolvedSlice.BlockId::of).toList(), byPosition, fill);
    }

    private RecordKeyColumn keyColumn() {
        return new RecordKeyColumn(context.definition().keys());
    }

    private void load(List<LogSource> newBlocks, List<ColumnReference> alsoNeeded, int threads) {
        List<ColumnReference> keyColumns = byPosition ? List.of() : keyColumn().columns();
        // An open log file is not thread-safe, so all blocks of one file are decoded by the same thread.
        Collection<List<LogSource>> byFile = newBlocks.stream()
                .filter(block -> !block.deletes())
                .collect(groupingBy(LogSource::identity))
                .values();
        context.table()
                .parallel()
                .atMost(threads)
                .forEach(
                        List.copyOf(byFile),
                        file -> file.forEach(block -> block.load(ImmutableList.<ColumnReference>builder()
                                .addAll(new MergeColumns(rules, block, keyColumns).columns())
                                .addAll(alsoNeeded)
                                .build())));
    }

    private void foldBlock(int index, RowMatcher matcher, KeyPass pass, LogEntryMerger merger, LongConsumer account) {
        LogSource block = blocks.get(index);
        Optional<RoaringBitmap> only = partial.flatMap(known -> known.recordsOf(index));
        if (only.filter(RoaringBitmap::isEmpty).isPresent()) {
            return;
        }
        MergeColumns columns = new MergeColumns(rules, block, matcher.columns());
        int[] records = only.map(RoaringBitmap::toArray).orElse(null);
        int[] all = byPosition ? block.positions(base.orElseThrow()) : new int[0];
        int[] positions = byPosition && records != null
                ? Arrays.stream(records).map(record -> all[record]).toArray()
                : all;
        try (PageStream pages =
                only.isPresent() ? block.read(columns.columns(), only.get()) : block.readAll(columns.columns())) {
            int entry = 0;
            for (SourcePage page = pages.next(); page != null; page = pages.next()) {
                Cancellation.check();
                int[] keys = matcher.number(block, page, positions, entry, pass);
                EntryKind[] kinds = columns.kinds(page);
                Block[] ordering = columns.ordering(page);
                for (int position = 0; position < keys.length; position++, entry++) {
                    if (keys[position] != RowMatcher.NONE) {
                        int record = records == null ? entry : records[entry];
                        merger.add(keys[position], index, record, kinds[position], ordering, position);
                    }
                }
                account.accept(sizeOf(all) + sizeOf(keys));
            }
        }
    }

    private void settle(LogEntryMerger merger, RowMatcher matcher, BitSet dead) {
        RowSelection candidates = partial.map(PartialMerge::baseRows).orElse(RowSelection.ALL);
        int[] rows = matcher.baseRows(base.orElseThrow(), candidates, merger.keyCount());
        BitSet baseWins = new NewerBaseRows(rules, base.orElseThrow(), candidates).baseWins(merger, rows);
        for (int key = 0; key < rows.length; key++) {
            if (rows[key] != RowMatcher.NONE) {
                dead.set(rows[key], merger.settle(key, rows[key], baseWins.get(key)));
            }
        }
    }
}
