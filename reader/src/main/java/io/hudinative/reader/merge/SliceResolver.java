/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import static java.lang.Math.ceilDiv;
import static java.lang.Math.toIntExact;

import com.google.common.collect.ImmutableList;
import io.hudinative.metadata.Counters;
import io.hudinative.metadata.schema.ColumnReference;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.reader.ReadContext;
import io.hudinative.reader.Reservation;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.reader.key.Share;
import io.hudinative.reader.log.LogSource;
import io.hudinative.reader.log.SliceLogs;
import io.hudinative.reader.page.PageStream;
import io.hudinative.reader.parquet.BaseFileReader;
import io.hudinative.reader.parquet.DeadRows;
import io.hudinative.reader.parquet.RowBatch;
import io.hudinative.reader.parquet.RowSelection;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Works out which base rows are dead and which log records live, by position where it can and otherwise by key. */
public final class SliceResolver {
    public static final String LOG_BYTES_MERGED = "logBytesMerged";
    public static final String MERGED_BY_POSITION = "slicesMergedByPosition";
    public static final String MERGED_BY_KEY = "slicesMergedByKey";
    public static final String MERGE_PASSES = "mergePasses";

    private static final int BYTES_PER_ENTRY = 80;
    private static final int BYTES_PER_KEY = 100;

    private final ReadContext context;
    private final SliceLogs logs;
    private final Optional<BaseFileReader> base;
    private final List<ColumnReference> alsoNeeded;
    private final MergeRules rules;

    /** @param alsoNeeded columns to decode while the log records are read anyway */
    public SliceResolver(
            ReadContext context, SliceLogs logs, Optional<BaseFileReader> base, List<ColumnReference> alsoNeeded) {
        this.context = context;
        this.logs = logs;
        this.base = base;
        this.alsoNeeded = alsoNeeded;
        this.rules = context.definition().merge();
    }

    public ResolvedSlice resolve() {
        List<LogSource> blocks = logs.blocks();
        long entries = blocks.stream().mapToLong(LogSource::count).sum();
        boolean byPosition = base.isPresent()
                && blocks.stream()
                        .allMatch(
                                block -> block.count() == 0 || positions(block).isPresent());
        // Hudi stops filling once a slice has partial blocks: in those, a null is a value.
        MergeRules.Fill fill =
                blocks.stream().anyMatch(block -> block.block().partial()) ? MergeRules.Fill.NONE : rules.fill();
        int passes = toIntExact(ceilDiv(
                entries * (BYTES_PER_ENTRY + (byPosition ? 0 : BYTES_PER_KEY)),
                context.options().mergeMemoryBytes()));

        ResolvedSlice.Builder result = new ResolvedSlice.Builder(
                entries == 0 ? 0 : base.map(BaseFileReader::rowCount).orElse(0), blocks.size());
        Reservation memory = context.reserve(SliceResolver.class);
        try {
            for (int pass = 0; pass < passes; pass++) {
                int expected = toIntExact(entries / passes);
                RowMatcher matcher = byPosition
                        ? new PositionMatcher(expected)
                        : new KeyMatcher(
                                new RecordKeyColumn(context.definition().keys()), expected);
                Fold fold = new Fold(rules, fill);
                Runnable account =
                        () -> memory.setBytes(fold.retainedBytes() + matcher.retainedBytes() + result.retainedBytes());
                for (int block = 0; block < blocks.size(); block++) {
                    foldBlock(block, matcher, new Share(pass, passes), fold, account);
                }
                if (base.isPresent() && fold.keyCount() > 0) {
                    settle(fold, matcher.baseRows(base.get(), fold.keyCount()), result.dead());
                }
                fold.finish(result);
            }
        } finally {
            memory.close();
        }
        Counters counters = context.table().counters();
        counters.add(
                LOG_BYTES_MERGED,
                blocks.stream()
                        .mapToLong(block -> block.block().contentLength())
                        .sum());
        counters.add(byPosition ? MERGED_BY_POSITION : MERGED_BY_KEY, 1);
        counters.add(MERGE_PASSES, passes);
        return result.build(logs.logs(), fill);
    }

    private Optional<int[]> positions(LogSource block) {
        return base.flatMap(file -> block.block()
                .positions()
                .flatMap(positions -> positions.decode(file.instant(), block.count(), file.rowCount())));
    }

    private void foldBlock(int index, RowMatcher matcher, Share share, Fold fold, Runnable account) {
        LogSource block = logs.blocks().get(index);
        MergeColumns columns = new MergeColumns(rules, block, matcher.columns());
        if (!block.deletes()) {
            block.load(ImmutableList.<ColumnReference>builder()
                    .addAll(columns.columns())
                    .addAll(alsoNeeded)
                    .build());
        }
        int[] positions = matcher instanceof PositionMatcher ? positions(block).orElse(new int[0]) : new int[0];
        try (PageStream pages = block.readAll(columns.columns())) {
            int record = 0;
            for (SourcePage page = pages.next(); page != null; page = pages.next()) {
                int[] keys = matcher.number(block, page, positions, record, share);
                byte[] kinds = columns.kinds(page);
                Block[] ordering = columns.ordering(page);
                for (int position = 0; position < keys.length; position++, record++) {
                    if (keys[position] != RowMatcher.NONE) {
                        fold.add(keys[position], index, record, EntryKind.of(kinds[position]), ordering, position);
                    }
                }
                account.run();
            }
        }
    }

    /** @param rows the base row of each key */
    private void settle(Fold fold, int[] rows, DeadRows dead) {
        BitSet baseWins = contest(fold, rows);
        for (int key = 0; key < rows.length; key++) {
            if (rows[key] != RowMatcher.NONE && fold.settle(key, rows[key], baseWins.get(key))) {
                dead.add(rows[key]);
            }
        }
    }

    /** The keys whose base row has a greater ordering value than their log entry. */
    private BitSet contest(Fold fold, int[] rows) {
        BitSet baseWins = new BitSet();
        OrderingValues logValues = fold.ordering();
        int least = RowMatcher.NONE;
        for (int key = 0; key < rows.length; key++) {
            if (rows[key] != RowMatcher.NONE
                    && fold.canLose(key)
                    && (least == RowMatcher.NONE || logValues.compare(fold.winner(key), logValues, least) < 0)) {
                least = fold.winner(key);
            }
        }
        if (least == RowMatcher.NONE) {
            return baseWins;
        }
        // Updates are mostly newer than all of the base file, which its statistics show without a read.
        try (RowBatch.Stream scan =
                base.orElseThrow().scan(rules.orderingFields(), logValues.greaterThan(least), RowSelection.ALL)) {
            RowBatch batch = scan.nextBatch();
            if (batch == null) {
                return baseWins;
            }
            long[] contested = IntStream.range(0, rows.length)
                    .filter(key -> rows[key] != RowMatcher.NONE && fold.canLose(key))
                    .mapToLong(key -> (long) rows[key] << 32 | key)
                    .sorted()
                    .toArray();
            OrderingValues baseValue = new OrderingValues(rules);
            for (int next = 0; batch != null && next < contested.length; batch = scan.nextBatch()) {
                Block[] columns = null;
                for (int position = 0;
                        position < batch.page().getPositionCount() && next < contested.length;
                        position++) {
                    int row = batch.row(position);
                    while (next < contested.length && contested[next] >>> 32 < row) {
                        next++;
                    }
                    if (next < contested.length && contested[next] >>> 32 == row) {
                        columns = columns != null
                                ? columns
                                : IntStream.range(0, rules.orderingFields().size())
                                        .mapToObj(batch.page()::getBlock)
                                        .toArray(Block[]::new);
                        baseValue.clear();
                        baseValue.add(columns, position);
                        int key = (int) contested[next];
                        baseWins.set(key, baseValue.compare(0, logValues, fold.winner(key)) > 0);
                    }
                }
            }
        }
        return baseWins;
    }
}
