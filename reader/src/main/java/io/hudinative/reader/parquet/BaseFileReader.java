/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.lang.Math.toIntExact;
import static java.util.function.Predicate.not;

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
import io.hudinative.reader.evolution.ColumnBinder;
import io.hudinative.reader.evolution.ColumnBinding;
import io.hudinative.reader.evolution.LegacyCalendar;
import io.hudinative.reader.page.PageStream;
import io.hudinative.reader.page.RowPlace;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Reads a slice's Parquet base file as rows of the table's columns.
 *
 * <p>A table that was bootstrapped from existing Parquet files has two files in its place, with the same rows in the
 * same order. The original file, the source, has the data columns, and Hudi's skeleton file has the meta columns.
 */
public final class BaseFileReader implements StoredRows, AutoCloseable {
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

    @Override
    public InstantTime instant() {
        return base.instant();
    }

    @Override
    public FileIdentity.Part part() {
        return file.identity().at(0);
    }

    @Override
    public int rowCount() {
        return file.guard(() -> toIntExact(file.footer().rowCount()));
    }

    /**
     * Returns whether the file stores identical bytes for two columns, which proves them equal without decompressing
     * them.
     */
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

    @Override
    public Optional<PageSearch> pageSearch(ColumnReference column) {
        return file.guard(() -> {
            ColumnBinding binding = binder(file).bind(List.of(column)).getFirst();
            return binding.stored()
                    .filter(_ -> binding.conversion().isEmpty() && !inSource(column))
                    .flatMap(stored -> PageSearch.create(context, file, stored.name()));
        });
    }

    @Override
    public PageStream scan(List<ColumnReference> columns, TupleDomain<ColumnReference> predicate, RowSelection rows) {
        if (columns.stream().noneMatch(this::inSource)) {
            return scan(file, columns, predicate, rows);
        }
        source.get().guard(() -> {
            checkFormat(
                    source.get().footer().rowCount() == rowCount(), "it no longer has the rows that were bootstrapped");
            return rowCount();
        });
        List<ColumnReference> meta = RowPlace.dataColumns(columns).stream()
                .filter(not(this::inSource))
                .toList();
        if (meta.isEmpty()) {
            return scan(source.get(), columns, predicate, rows);
        }
        // The source lacks the meta columns, so it fills them with nulls, which the skeleton's values replace.
        return new BootstrapScan(
                scan(
                        source.get(),
                        RowPlace.withNumber(columns),
                        predicate.filter((column, _) -> inSource(column)),
                        rows),
                scan(file, RowPlace.withNumber(meta), TupleDomain.all(), rows),
                columns.stream().mapToInt(meta::indexOf).toArray());
    }

    private boolean inSource(ColumnReference column) {
        return source.isPresent()
                && !MetaColumns.contains(column.root().name())
                && RowPlace.of(column).isEmpty();
    }

    private PageStream scan(
            ParquetFile parquet,
            List<ColumnReference> columns,
            TupleDomain<ColumnReference> predicate,
            RowSelection rows) {
        return parquet.guard(() -> {
            Map<Integer, Domain> domains = predicate
                    .filter((column, _) ->
                            columns.contains(column) && RowPlace.of(column).isEmpty())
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
