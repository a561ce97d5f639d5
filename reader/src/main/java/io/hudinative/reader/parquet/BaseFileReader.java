/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.lang.Math.toIntExact;

import io.hudinative.format.Parallel;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.parquet.ParquetFooter;
import io.hudinative.format.storage.BaseFile;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.Reservation;
import io.hudinative.reader.evolution.ColumnBinder;
import io.hudinative.reader.evolution.ColumnBinding;
import io.hudinative.reader.evolution.LegacyCalendar;
import io.hudinative.reader.key.KeyHits;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.reader.key.RecordKeyColumn;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.roaringbitmap.RoaringBitmap;

/** A slice's base file, in the table's columns. After a bootstrap that is two files, row for row. */
public final class BaseFileReader implements AutoCloseable {
    private final ReadContext context;
    private final FileSlice slice;
    private final BaseFile base;
    private final ParquetFile file;
    private final Optional<ParquetFile> source;

    /** @param wholeFileBytes a file up to this size is read with one request */
    public BaseFileReader(ReadContext context, FileSlice slice, int wholeFileBytes) {
        this.context = context;
        this.slice = slice;
        this.base = slice.base().orElseThrow();
        TableAccess table = context.table();
        this.file = ParquetFile.open(table, base.stored(slice.partition()), wholeFileBytes);
        this.source = base.bootstrapSource()
                .map(stored -> ParquetFile.open(
                        table.withStorage(table.storage()
                                .bootstrapSource(
                                        context.definition().bootstrapSource().orElseThrow())),
                        stored,
                        wholeFileBytes));
    }

    public InstantTime instant() {
        return base.instant();
    }

    public FileIdentity identity() {
        return file.identity();
    }

    public int rowCount() {
        return file.guard(() -> toIntExact(file.footer().rowCount()));
    }

    /** Whether the file has the very same bytes for two text columns. Nothing is inflated to tell. */
    public boolean storesAlike(ColumnReference one, ColumnReference other) {
        return source.isEmpty()
                && file.guard(() -> {
                    List<String> names = binder(file).bind(List.of(one, other)).stream()
                            .filter(binding -> binding.conversion().isEmpty() && binding.depth() == 0)
                            .flatMap(binding -> binding.stored().stream())
                            .map(HudiField::name)
                            .toList();
                    return names.size() == 2 && ChunkComparison.alike(file, names.getFirst(), names.getLast());
                });
    }

    /**
     * The rows that have one of a lookup's keys.
     *
     * @param memory for what this holds until it is closed
     */
    public RoaringBitmap lookUp(KeyTable keys, Reservation memory) {
        KeyColumnSpan.fetchWithFooter(file, memory);
        Parallel parallel = context.table().parallel();
        UnaryOperator<KeySearch> purpose =
                search -> search.forLookup(context.options().uniqueKeys());
        return search(RecordKeyColumn.STORED, keys, RowSelection.ALL, parallel, purpose)
                .orElseGet(() -> scanFor(keys, RowSelection.ALL))
                .rows();
    }

    /** Those of the candidates that have one of the keys. */
    public KeyHits find(KeyTable keys, RowSelection candidates) {
        // The other splits keep the other cores busy.
        Optional<KeyHits> found = context.definition().keys().stored() && candidates.equals(RowSelection.ALL)
                ? search(RecordKeyColumn.STORED, keys, candidates, Parallel.SERIAL)
                : Optional.empty();
        return found.orElseGet(() -> scanFor(keys, candidates));
    }

    private KeyHits scanFor(KeyTable keys, RowSelection candidates) {
        KeyHits hits = new KeyHits();
        RecordKeyColumn column = new RecordKeyColumn(context.definition().keys());
        TupleDomain<ColumnReference> wanted =
                TupleDomain.withColumnDomains(Map.of(RecordKeyColumn.STORED, keys.domain()));
        try (RowBatch.Stream batches = scan(column.columns(), wanted, candidates)) {
            for (RowBatch batch = batches.nextBatch(); batch != null; batch = batches.nextBatch()) {
                VariableWidthBlock texts = column.keys(batch.page());
                for (int position = 0; position < texts.getPositionCount(); position++) {
                    hits.add(batch.row(position), keys.find(texts, position));
                }
            }
        }
        return hits;
    }

    /**
     * The rows that have one of the texts in a column. Empty unless its pages hold the table's values as plain bytes.
     *
     * @param candidates only the pages of these rows are searched
     */
    public Optional<KeyHits> search(
            ColumnReference column, KeyTable texts, RowSelection candidates, Parallel parallel) {
        return search(column, texts, candidates, parallel, UnaryOperator.identity());
    }

    private Optional<KeyHits> search(
            ColumnReference column,
            KeyTable texts,
            RowSelection candidates,
            Parallel parallel,
            UnaryOperator<KeySearch> purpose) {
        try (Reservation memory = context.reserve(KeySearch.class)) {
            return file.guard(() -> {
                ColumnBinding binding = binder(file).bind(List.of(column)).getFirst();
                Optional<KeySearch> search = binding.stored()
                        .filter(_ -> binding.conversion().isEmpty() && (source.isEmpty() || inSkeleton(column)))
                        .flatMap(stored -> KeySearch.create(
                                file, stored.name(), texts, context.options().parquet()))
                        .map(purpose);
                return search.isEmpty() ? Optional.empty() : search.get().run(candidates, parallel, memory);
            });
        }
    }

    /** Rows that fail the predicate may be left out. */
    public RowBatch.Stream scan(
            List<ColumnReference> columns, TupleDomain<ColumnReference> predicate, RowSelection rows) {
        if (source.isEmpty() || columns.stream().allMatch(BaseFileReader::inSkeleton)) {
            return scan(file, columns, predicate, rows);
        }
        source.get().guard(() -> {
            checkFormat(
                    source.get().footer().rowCount() == rowCount(), "it no longer has the rows that were bootstrapped");
            return rowCount();
        });
        List<ColumnReference> meta =
                columns.stream().filter(BaseFileReader::inSkeleton).toList();
        // The source lacks the meta columns, so it fills them with nulls, which the skeleton's values replace.
        RowBatch.Stream data = scan(source.get(), columns, predicate.filter((column, _) -> !inSkeleton(column)), rows);
        return meta.isEmpty()
                ? data
                : new BootstrapScan(
                        data,
                        scan(file, meta, TupleDomain.all(), rows),
                        columns.stream().mapToInt(meta::indexOf).toArray());
    }

    private static boolean inSkeleton(ColumnReference column) {
        return MetaColumns.contains(column.root().name());
    }

    private RowBatch.Stream scan(
            ParquetFile parquet,
            List<ColumnReference> columns,
            TupleDomain<ColumnReference> predicate,
            RowSelection rows) {
        return parquet.guard(() -> {
            Map<Integer, Domain> domains = predicate
                    .filter((column, _) -> columns.contains(column))
                    .transformKeys(columns::indexOf)
                    .getDomains()
                    .orElse(Map.of());
            List<ColumnBinding> bindings = binder(parquet).bind(columns);
            ParquetReaderOptions options = context.options().parquet();
            return PointScan.create(parquet, bindings, rows, options)
                    .orElseGet(() -> new ParquetScan(parquet, bindings, domains, rows, options, context.memory()));
        });
    }

    private ColumnBinder binder(ParquetFile parquet) {
        ParquetFooter footer = parquet.footer();
        return new ColumnBinder(
                context.definition(),
                slice.partition(),
                instant(),
                footer.type(),
                LegacyCalendar.of(footer.properties()));
    }

    @Override
    public void close() {
        try (ParquetFile _ = file) {
            source.ifPresent(ParquetFile::close);
        }
    }
}
