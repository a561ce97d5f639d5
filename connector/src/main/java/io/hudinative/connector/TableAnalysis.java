/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarbinaryType.VARBINARY;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.hash.HashCode;
import io.hudinative.connector.config.BundledSessionProperties;
import io.hudinative.connector.handle.HiddenColumn;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.handle.Scan;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.fact.FactJson;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.FileFacts;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.fact.IndexAuditor;
import io.hudinative.split.fact.SliceFindings;
import io.hudinative.split.request.Index;
import io.hudinative.split.statistics.AnalyzedColumns;
import io.trino.spi.block.Block;
import io.trino.spi.block.ColumnarMap;
import io.trino.spi.connector.ConnectorAnalyzeMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.expression.FunctionName;
import io.trino.spi.statistics.ColumnStatisticMetadata;
import io.trino.spi.statistics.ComputedStatistics;
import io.trino.spi.statistics.TableStatisticType;
import io.trino.spi.statistics.TableStatisticsMetadata;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The coordinator's part of {@code ANALYZE}: it says what the engine is to collect, and keeps the result as facts. */
record TableAnalysis(ConnectorSession session, PinnedTables.PinnedTable pinned, HudiTableHandle table) {
    // A histogram leaves nulls out, so its keys are just the findings of all slices.
    private static final ColumnStatisticMetadata FINDINGS =
            new ColumnStatisticMetadata(HiddenColumn.FINDINGS.columnName(), "findings", new FunctionName("histogram"));

    ConnectorAnalyzeMetadata begin() {
        Set<ColumnStatisticMetadata> statistics = Sets.newHashSet(FINDINGS);
        columns().forEach(column -> statistics.addAll(List.of(values(column), distinct(column))));
        return new ConnectorAnalyzeMetadata(
                table.with(new Scan.AnalyzeScan(IndexAuditor.indexedColumns(pinned.snapshot()))),
                new TableStatisticsMetadata(statistics, Set.of(TableStatisticType.ROW_COUNT), List.of()));
    }

    private List<String> columns() {
        return table.definition().columns().stream()
                .filter(column -> !column.type().nested()
                        && !MetaColumns.contains(column.root().name()))
                .map(ColumnReference::toString)
                .filter(name -> !BundledSessionProperties.hides(session, name))
                .toList();
    }

    private static ColumnStatisticMetadata values(String column) {
        return new ColumnStatisticMetadata(column, "values", new FunctionName("count"));
    }

    private static ColumnStatisticMetadata distinct(String column) {
        return new ColumnStatisticMetadata(column, "distinct", new FunctionName("approx_distinct"));
    }

    void finish(ComputedStatistics computed, FileFacts facts) {
        Snapshot snapshot = pinned.snapshot();
        Optional<List<ColumnReference>> indexed = ((Scan.AnalyzeScan) table.scan()).indexedColumns();
        Map<HashCode, SliceFindings> findings =
                findings(computed.getColumnStatistics().get(FINDINGS));
        if (findings.values().stream().anyMatch(SliceFindings::encrypted)) {
            snapshot.table().shelf().markEncrypted();
        }
        snapshot.allSlices(snapshot.partitions())
                .forEach(slice -> Optional.ofNullable(findings.get(slice.contentKey()))
                        .ifPresent(found -> found.adopt(facts, slice, indexed)));
        snapshot.table().shelf().awaitWrites();

        Function<ColumnStatisticMetadata, Long> count =
                statistic -> BIGINT.getLong(computed.getColumnStatistics().get(statistic), 0);
        new AnalyzedColumns(
                        BIGINT.getLong(computed.getTableStatistics().get(TableStatisticType.ROW_COUNT), 0),
                        Maps.toMap(
                                columns(),
                                column -> new AnalyzedColumns.Counts(
                                        count.apply(values(column)), count.apply(distinct(column)))))
                .publish(snapshot.table());
        if (indexed.isPresent()) {
            // The workers have read the table's side of the audit, so only the indexes are left to read.
            snapshot.tryIndex(Index.RECORD_INDEX.label(), () -> {
                List<Runnable> steps = IndexAuditor.steps(snapshot, facts, Long.MAX_VALUE);
                steps.forEach(Runnable::run);
                return steps;
            });
        }
        snapshot.table().shelf().awaitWrites();
    }

    private static Map<HashCode, SliceFindings> findings(Block histogram) {
        if (histogram.isNull(0)) {
            return Map.of();
        }
        Block keys = ColumnarMap.toColumnarMap(histogram).getKeysBlock();
        return IntStream.range(0, keys.getPositionCount())
                .mapToObj(position ->
                        FactJson.read(VARBINARY.getSlice(keys, position).getInput(), SliceFindings.class))
                .collect(toImmutableMap(SliceFindings::slice, found -> found, (first, _) -> first));
    }
}
