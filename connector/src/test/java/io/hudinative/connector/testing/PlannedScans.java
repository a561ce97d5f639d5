/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.testing;

import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;

import com.google.common.collect.Streams;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.DataFiles;
import io.hudinative.metadata.fact.FileFacts;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.partition.SyncedPartitioning;
import io.hudinative.metadata.slice.SlicePart;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.summary.Folder;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.reader.SliceFiles;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.SliceRequest;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.ReadOptions;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.payload.PayloadClasses;
import io.hudinative.split.PlanningTools;
import io.hudinative.split.ScanPlanner;
import io.hudinative.split.fact.BackgroundChecks;
import io.hudinative.split.fact.PlanningFacts;
import io.hudinative.split.prune.PlannedSlice;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.PlanningMemory;
import io.hudinative.split.request.ScanRequest;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Plans and reads scans of one table as a coordinator and a worker do, each with its own cache, but without Trino. The
 * background checks run only when a test says so, which makes every state of the facts repeatable.
 */
public final class PlannedScans {
    private static final ReadOptions OPTIONS =
            new ReadOptions(ParquetReaderOptions.defaultOptions(), 64 << 20, true, Optional.empty());

    private final TableAccess coordinator;
    private final TableAccess worker;
    private final ScanRequest.Settings settings;
    private final Map<Integer, Supplier<List<Runnable>>> requested = new TreeMap<>();
    private int requests;

    /** @param rows those that pass the filter, as sorted text */
    public record Result(List<String> rows, List<PlannedSlice> slices) {}

    public PlannedScans(Path folder, Optional<BucketOptions> buckets, Set<Index> indexes) {
        this.coordinator = TestTables.access(folder);
        this.worker = TestTables.access(folder);
        this.settings = new ScanRequest.Settings(false, indexes, Set.of(), () -> buckets, SyncedPartitioning.NONE);
    }

    public Snapshot latest() {
        return TestTables.latest(coordinator);
    }

    public Result scan(Snapshot snapshot, TupleDomain<ColumnReference> filter) {
        return scan(snapshot, filter, filter);
    }

    /** The rows that {@link #scan} must give: every slice is read whole, and the filter is applied to the rows. */
    public List<String> unpruned(Snapshot snapshot, TupleDomain<ColumnReference> filter) {
        return scan(snapshot, TupleDomain.all(), filter).rows();
    }

    /** Runs the background checks that scans have asked for since the last call. */
    public void runChecks() {
        // As on a server, a step whose file has been rolled back since does not stop the others.
        requested.values().stream()
                .flatMap(steps -> steps.get().stream())
                .forEach(step -> StorageErrors.whenReadable(() -> {
                    step.run();
                    return step;
                }));
        requested.clear();
    }

    private Result scan(Snapshot snapshot, TupleDomain<ColumnReference> pushed, TupleDomain<ColumnReference> filter) {
        FileFacts facts = SliceFiles.facts(context(coordinator, snapshot));
        BackgroundChecks checks = (subject, check) -> {
            // Each audit reads the whole index, so only the last one that was asked for is made.
            int slot = subject.equals("indexes") ? 0 : ++requests;
            requested.put(slot, () -> check.steps(snapshot, facts, Long.MAX_VALUE));
        };
        ScanPlanner planner = ScanPlanner.start(
                snapshot,
                ScanRequest.of(pushed, settings),
                new PlanningTools(new PlanningFacts(facts, checks), new PlanningMemory(Long.MAX_VALUE).lease()));
        List<PlannedSlice> slices =
                Streams.stream(planner).flatMap(List::stream).toList();
        List<String> rows = new ArrayList<>();
        slices.forEach(slice -> read(context(worker, snapshot), slice, pushed, filter, rows));
        return new Result(rows.stream().sorted().toList(), slices);
    }

    private static void read(
            ReadContext context,
            PlannedSlice planned,
            TupleDomain<ColumnReference> pushed,
            TupleDomain<ColumnReference> filter,
            List<String> rows) {
        List<ColumnReference> columns = context.definition().columns();
        Optional<List<String>> keys =
                planned.keys().flatMap(lookup -> lookup.resolve(SliceFiles.facts(context), Stream.of(planned.slice())));
        SliceRequest request = new SliceRequest(
                planned.slice(),
                SlicePart.WHOLE,
                columns,
                Folder.of(planned.constants()).remainderOf(pushed),
                keys,
                planned.search());
        List<Type> types = Blocks.types(columns);
        Page page = SliceReader.open(context, request).collect(types);
        for (int position = 0; position < page.getPositionCount(); position++) {
            StringJoiner row = new StringJoiner("|");
            boolean wanted = true;
            for (int channel = 0; channel < columns.size(); channel++) {
                ColumnReference column = columns.get(channel);
                Type type = types.get(channel);
                Block value = planned.constants().stream()
                        .filter(constant -> constant.column().equals(column))
                        .map(constant -> constant.value().asBlock())
                        .findFirst()
                        .orElse(page.getBlock(channel).getSingleValueBlock(position));
                wanted &=
                        filter.getDomain(column, type).includesNullableValue(TypeUtils.readNativeValue(type, value, 0));
                row.add(String.valueOf(type.getObjectValue(value, 0)));
            }
            if (wanted) {
                rows.add(row.toString());
            }
        }
    }

    /**
     * The distinct values that the slices store in some columns, each as a filter. Values of dead rows are among them.
     */
    public List<TupleDomain<ColumnReference>> storedValues(Snapshot snapshot, List<ColumnReference> columns) {
        Set<TupleDomain<ColumnReference>> filters = new LinkedHashSet<>();
        DataFiles files = new SliceFiles(context(worker.withCaches(new SharedCache(0)), snapshot));
        List<Type> types = Blocks.types(columns);
        snapshot.allSlices(snapshot.partitions())
                .forEach(slice -> files.visitStored(slice, columns, Long.MAX_VALUE, page -> {
                    for (int position = 0; position < page.getPositionCount(); position++) {
                        Map<ColumnReference, NullableValue> values = new LinkedHashMap<>();
                        for (int channel = 0; channel < columns.size(); channel++) {
                            Type type = types.get(channel);
                            values.put(
                                    columns.get(channel),
                                    new NullableValue(
                                            type, TypeUtils.readNativeValue(type, page.getBlock(channel), position)));
                        }
                        filters.add(TupleDomain.fromFixedValues(values));
                    }
                    return true;
                }));
        return List.copyOf(filters);
    }

    private static ReadContext context(TableAccess node, Snapshot snapshot) {
        return new ReadContext(
                node, snapshot.definition(), OPTIONS, newSimpleAggregatedMemoryContext(), PayloadClasses.NONE);
    }
}
