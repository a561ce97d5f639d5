/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.lookup;

import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.function.Predicate.not;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.index.ValueSearch;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.Reservation;
import io.hudinative.reader.key.KeyHits;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.reader.page.LazyPage;
import io.hudinative.reader.parquet.BaseFileReader;
import io.hudinative.reader.parquet.RowBatch;
import io.hudinative.reader.parquet.RowSelection;
import io.trino.spi.block.Block;
import io.trino.spi.block.VariableWidthBlockBuilder;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;

/** Reads the rows of a base file that may have one of a filter's listed values, and of the other rows no more than that column. */
public record ValueScan(ReadContext context, FileSlice slice, BaseFileReader base, ValueSearch search) {
    public static final String FILES_SEARCHED = "filesSearchedForValues";

    private static final int MAX_VALUES = 1_000_000;
    // Other splits run beside this one, so more would only mean more requests.
    private static final int THREADS = 2;

    /** Empty where an ordinary scan is as good. A join's filter may not have reached this worker yet. */
    public Optional<RowBatch.Stream> open(
            List<ColumnReference> columns, TupleDomain<ColumnReference> predicate, RowSelection rows) {
        Domain domain = predicate.getDomains().orElseThrow().get(search.column());
        if (domain == null || !columns.contains(search.column()) || !listsValues(domain)) {
            return Optional.empty();
        }
        TupleDomain<ColumnReference> rest = predicate.filter((column, _) -> !column.equals(search.column()));
        ListedValues values = ListedValues.of(domain.getValues());
        try (Reservation memory = context.reserve(ListedValues.class)) {
            memory.setBytes(values.retainedBytes());
            RowSelection candidates = search.mapped() && KeyRowMaps.askedAgain(context, slice, rows.part())
                    ? rows.among(
                            KeyRowMaps.ofBase(context, base, search.column()).candidates(values.hashes()))
                    : rows;
            Optional<RowBatch.Stream> scan = values.texts()
                    .flatMap(texts -> base.search(
                                    search.column(),
                                    texts,
                                    candidates,
                                    context.table().parallel().atMost(THREADS))
                            .map(hits -> scanHits(columns, rest, rows, hits, texts)))
                    .or(() -> candidates.only().map(_ -> base.scan(columns, rest, candidates)));
            scan.ifPresent(_ -> context.table().counters().add(FILES_SEARCHED, 1));
            return scan;
        }
    }

    private boolean listsValues(Domain domain) {
        return !domain.isNullAllowed()
                && domain.getType().equals(TrinoTypes.of(search.column().type()))
                && domain.getValues().getRanges().getRangeCount() <= MAX_VALUES
                && domain.getValues().isDiscreteSet();
    }

    /** The search has seen the column's values, so it is not read again. */
    private RowBatch.Stream scanHits(
            List<ColumnReference> columns,
            TupleDomain<ColumnReference> predicate,
            RowSelection rows,
            KeyHits hits,
            KeyTable texts) {
        List<ColumnReference> others =
                columns.stream().filter(not(search.column()::equals)).toList();
        int[] channels = columns.stream().mapToInt(others::indexOf).toArray();
        return base.scan(others, predicate, rows.among(hits.rows()))
                .map(batch -> new LazyPage(
                        batch.page().getPositionCount(),
                        channels.length,
                        channel -> channels[channel] < 0
                                ? textsOf(batch, hits, texts)
                                : batch.page().getBlock(channels[channel])));
    }

    private static Block textsOf(RowBatch batch, KeyHits hits, KeyTable texts) {
        VariableWidthBlockBuilder builder =
                VARCHAR.createBlockBuilder(null, batch.page().getPositionCount());
        for (int position = 0; position < batch.page().getPositionCount(); position++) {
            builder.writeEntry(texts.key(hits.keyOf(batch.row(position))));
        }
        return builder.build();
    }
}
