/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.region;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;

import io.hudinative.metadata.Counters;
import io.hudinative.metadata.Parallel;
import io.hudinative.metadata.TableAccess;
import io.hudinative.metadata.cache.SharedCache;
import io.hudinative.metadata.schema.ColumnReference;
import io.hudinative.metadata.schema.TrinoTypes;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.reader.ReadContext;
import io.hudinative.reader.ReadOptions;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.SliceRequest;
import io.hudinative.reader.page.PageStream;
import io.hudinative.reader.payload.PayloadClasses;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** A snapshot's merged rows as sorted text, without the meta columns. */
final class SnapshotRows {
    private static final ReadOptions UNCACHED = new ReadOptions(ParquetReaderOptions.defaultOptions(), 64 << 20, false);

    private SnapshotRows() {}

    /** Read with no regions and no metadata table. */
    static List<String> of(TableFiles table) {
        SimulatedRegion only = new SimulatedRegion("only").hold(table);
        TableAccess access = new TableAccess(
                only.storage(only.region().locate(SimulatedRegion.TABLE)),
                new SharedCache(64 << 20),
                Parallel.SERIAL,
                new Counters());
        return of(TestTables.latest(access).listedFromStorage());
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
        List<ColumnReference> columns = snapshot.definition().columns().stream()
                .filter(column -> !column.dottedName().startsWith("_hoodie_"))
                .toList();
        List<Type> types =
                columns.stream().map(column -> TrinoTypes.of(column.type())).toList();
        ReadContext context = new ReadContext(
                snapshot.table(),
                snapshot.definition(),
                UNCACHED,
                newSimpleAggregatedMemoryContext(),
                PayloadClasses.NONE);
        List<String> rows = new ArrayList<>();
        try (PageStream pages = SliceReader.open(context, SliceRequest.whole(slice, columns))) {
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
