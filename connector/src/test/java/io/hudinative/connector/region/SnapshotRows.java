/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.region;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;

import io.airlift.units.DataSize;
import io.hudinative.format.Counters;
import io.hudinative.format.Parallel;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.FileFacts;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.reader.SliceFiles;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.SliceRequest;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.ReadOptions;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.page.PageStream;
import io.hudinative.reader.payload.PayloadClasses;
import io.hudinative.split.PlanningTools;
import io.hudinative.split.ScanPlanner;
import io.hudinative.split.fact.BackgroundChecks;
import io.hudinative.split.fact.PlanningFacts;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.PlanningMemory;
import io.hudinative.split.request.ScanRequest;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** A snapshot's merged rows as sorted text, without the meta columns. */
public final class SnapshotRows {
    private static final ReadOptions UNCACHED =
            new ReadOptions(ParquetReaderOptions.defaultOptions(), 64 << 20, false, Optional.empty());
    private static final ReadOptions CACHED =
            new ReadOptions(UNCACHED.parquet(), UNCACHED.mergeMemoryBytes(), true, Optional.empty());

    private SnapshotRows() {}

    /** Read with no regions and no metadata table. */
    static List<String> of(TableFiles table) {
        return of(TestTables.latest(access(table)).listedFromStorage());
    }

    static TableAccess access(TableFiles table) {
        SimulatedRegion only = new SimulatedRegion("only").hold(table);
        return new TableAccess(
                only.storage(only.region().locate(SimulatedRegion.TABLE)),
                new SharedCache(64 << 20),
                Parallel.SERIAL,
                new Counters(),
                DataSize.of(15, DataSize.Unit.MEGABYTE));
    }

    static List<String> keys(TableFiles table) {
        Snapshot snapshot = TestTables.latest(access(table));
        return slices(snapshot)
                .flatMap(slice ->
                        read(context(snapshot, UNCACHED), SliceRequest.whole(slice, List.of(RecordKeyColumn.STORED)))
                                .stream())
                .toList();
    }

    /** Of the slices that planning with every index leaves. */
    public static List<String> planned(Snapshot snapshot, TupleDomain<ColumnReference> predicate) {
        FileFacts facts = SliceFiles.facts(context(snapshot, CACHED));
        ScanPlanner planner = ScanPlanner.start(
                snapshot,
                request(predicate),
                new PlanningTools(
                        new PlanningFacts(facts, BackgroundChecks.NONE), new PlanningMemory(Long.MAX_VALUE).lease()));
        List<String> rows = new ArrayList<>();
        while (planner.hasNext()) {
            planner.next()
                    .forEach(planned -> rows.addAll(read(
                            context(snapshot, CACHED),
                            new SliceRequest(
                                    planned.slice(),
                                    SlicePart.WHOLE,
                                    dataColumns(snapshot),
                                    predicate,
                                    planned.keys().flatMap(lookup -> lookup.resolve(facts, Stream.of(planned.slice()))),
                                    planned.search()))));
        }
        return rows.stream().sorted().toList();
    }

    static List<String> of(Snapshot snapshot) {
        return slices(snapshot)
                .flatMap(slice -> of(snapshot, slice).stream())
                .sorted()
                .toList();
    }

    static Stream<FileSlice> slices(Snapshot snapshot) {
        return snapshot.slices(snapshot.partitions()).stream().flatMap(partition -> partition.slices().stream());
    }

    static List<String> of(Snapshot snapshot, FileSlice slice) {
        return read(context(snapshot, UNCACHED), SliceRequest.whole(slice, dataColumns(snapshot)));
    }

    static ScanRequest request(TupleDomain<ColumnReference> predicate) {
        return ScanRequest.of(predicate, ScanRequest.Settings.of(EnumSet.allOf(Index.class)));
    }

    private static List<ColumnReference> dataColumns(Snapshot snapshot) {
        return snapshot.definition().columns().stream()
                .filter(column -> !column.dottedName().startsWith("_hoodie_"))
                .toList();
    }

    private static ReadContext context(Snapshot snapshot, ReadOptions options) {
        return new ReadContext(
                snapshot.table(),
                snapshot.definition(),
                options,
                newSimpleAggregatedMemoryContext(),
                PayloadClasses.NONE);
    }

    private static List<String> read(ReadContext context, SliceRequest request) {
        List<Type> types = Blocks.types(request.columns());
        List<String> rows = new ArrayList<>();
        try (PageStream pages = SliceReader.open(context, request)) {
            for (SourcePage page = pages.next(); page != null; page = pages.next()) {
                for (int row = 0; row < page.getPositionCount(); row++) {
                    StringJoiner text = new StringJoiner("|");
                    for (int column = 0; column < types.size(); column++) {
                        text.add(String.valueOf(types.get(column).getObjectValue(page.getBlock(column), row)));
                    }
                    rows.add(text.toString());
                }
            }
        }
        return rows;
    }
}
