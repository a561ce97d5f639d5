/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Enums;
import com.google.common.collect.Lists;
import io.airlift.slice.Slices;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.ValueSearch;
import io.hudinative.metadata.schema.ChangeColumns;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.SliceChange;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.reader.changes.ChangeReader;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.ReadOptions;
import io.hudinative.reader.log.SliceLogs;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.page.PageStream;
import io.hudinative.reader.page.RowPlace;
import io.hudinative.reader.payload.PayloadClasses;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads a snapshot's slices into rows of text, and checks that each read gives its memory back. */
record TableReader(Snapshot snapshot, List<String> columnNames, long mergeBytes, boolean mergeCache) {
    private static final long AMPLE_BYTES = 64 << 20;

    /** Creates a reader with an empty cache, for the columns that Spark's answer has. */
    static TableReader of(String table) {
        return new TableReader(
                UnpackedTables.latest(table), SparkAnswer.of(table).columns(), AMPLE_BYTES, false);
    }

    TableReader at(Snapshot other) {
        return new TableReader(other, columnNames, mergeBytes, mergeCache);
    }

    TableReader select(List<String> names) {
        return new TableReader(snapshot, names, mergeBytes, mergeCache);
    }

    TableReader withMergeBytes(long bytes) {
        return new TableReader(snapshot, columnNames, bytes, mergeCache);
    }

    TableReader withMergeCache() {
        return new TableReader(snapshot, columnNames, mergeBytes, true);
    }

    /** Returns one of the counters that queries show as metrics. */
    long count(String counter) {
        return snapshot.table().counters().get(counter);
    }

    List<List<String>> rows() {
        return rows(SlicePart.WHOLE, TupleDomain.all(), Optional.empty());
    }

    List<List<String>> rowsOf(FileSlice slice) {
        return read(columns(), context -> SliceReader.open(context, SliceRequest.whole(slice, columns())));
    }

    /** Returns the records of each of a slice's log blocks as they are stored, without a merge. */
    List<List<List<String>>> logRecordsOf(FileSlice slice) {
        ReadContext context = context(newSimpleAggregatedMemoryContext());
        try (SliceLogs logs = SliceLogs.open(context, slice, SliceLogs.Access.ALL_RECORDS)) {
            return logs.blocks().stream()
                    .map(block -> read(columns(), _ -> block.readAll(columns())))
                    .toList();
        }
    }

    List<List<String>> part(int index, int count) {
        return rows(new SlicePart(index, count), TupleDomain.all(), Optional.empty());
    }

    List<List<String>> where(TupleDomain<String> predicate) {
        return rows(SlicePart.WHOLE, predicate.transformKeys(snapshot.definition()::column), Optional.empty());
    }

    /** Reads each slice in the given number of parts, each of which searches the column for the texts, as in a join. */
    List<List<String>> search(String name, List<String> texts, int parts) {
        return search(name, texts, parts, SliceReader::open);
    }

    List<List<String>> search(
            String name, List<String> texts, int parts, BiFunction<ReadContext, SliceRequest, PageStream> reader) {
        ColumnReference column = snapshot.definition().column(name);
        Domain domain = Domain.multipleValues(VARCHAR, Lists.transform(texts, Slices::utf8Slice));
        List<ColumnReference> columns = columns();
        return UnpackedTables.slices(snapshot).stream()
                .flatMap(slice -> IntStream.range(0, parts)
                        .mapToObj(part -> new SliceRequest(
                                slice,
                                new SlicePart(part, parts),
                                columns,
                                TupleDomain.withColumnDomains(Map.of(column, domain)),
                                Optional.empty(),
                                Optional.of(new ValueSearch(column, true)))))
                .flatMap(request -> read(columns, context -> reader.apply(context, request)).stream())
                .toList();
    }

    List<List<String>> lookUp(List<String> keys) {
        return rows(SlicePart.WHOLE, TupleDomain.all(), Optional.of(keys));
    }

    /**
     * Returns what the newest commit changed, with the change type first in each row. The commit must not have replaced
     * a file group.
     */
    List<List<String>> changesSince(Snapshot before) {
        List<ColumnReference> columns =
                Stream.concat(Stream.of(ChangeColumns.TYPE), columns().stream()).toList();
        List<FileSlice> earlier = UnpackedTables.slices(before);
        return UnpackedTables.slices(snapshot).stream()
                .map(slice -> new SliceChange(
                        snapshot.timeline().writes().getLast().cursor(),
                        earlier.stream()
                                .filter(old -> old.partition().equals(slice.partition())
                                        && old.fileId().equals(slice.fileId()))
                                .findFirst(),
                        Optional.of(slice),
                        List.of()))
                .flatMap(change -> read(
                        columns,
                        context -> ChangeReader.open(context, change, columns, TupleDomain.all(), Optional.empty()))
                        .stream())
                .toList();
    }

    private List<List<String>> rows(
            SlicePart part, TupleDomain<ColumnReference> predicate, Optional<List<String>> keys) {
        List<ColumnReference> columns = columns();
        return UnpackedTables.slices(snapshot).stream()
                .map(slice -> new SliceRequest(slice, part, columns, predicate, keys, Optional.empty()))
                .flatMap(request -> read(columns, context -> SliceReader.open(context, request)).stream())
                .toList();
    }

    private List<ColumnReference> columns() {
        return columnNames.stream()
                .map(name -> Enums.getIfPresent(RowPlace.class, name)
                        .toJavaUtil()
                        .map(RowPlace::column)
                        .orElseGet(() -> snapshot.definition().column(name)))
                .toList();
    }

    private ReadContext context(AggregatedMemoryContext memory) {
        ReadOptions options =
                new ReadOptions(ParquetReaderOptions.defaultOptions(), mergeBytes, mergeCache, Optional.empty());
        return new ReadContext(snapshot.table(), snapshot.definition(), options, memory, PayloadClasses.NONE);
    }

    private List<List<String>> read(List<ColumnReference> columns, Function<ReadContext, PageStream> open) {
        AggregatedMemoryContext memory = newSimpleAggregatedMemoryContext();
        ReadContext context = context(memory);
        List<Type> types = Blocks.types(columns);
        List<List<String>> rows = new ArrayList<>();
        try (PageStream pages = open.apply(context)) {
            for (SourcePage page = pages.next(); page != null; page = pages.next()) {
                for (int position = 0; position < page.getPositionCount(); position++) {
                    List<String> row = new ArrayList<>();
                    for (int channel = 0; channel < types.size(); channel++) {
                        row.add(String.valueOf(types.get(channel).getObjectValue(page.getBlock(channel), position)));
                    }
                    rows.add(row);
                }
            }
        }
        assertThat(memory.getBytes()).as("bytes still reserved").isZero();
        return rows;
    }
}
