/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import static java.lang.Math.toIntExact;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.hudinative.connector.catalog.TableColumns;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.handle.Scan;
import io.hudinative.connector.scan.SummaryPlanning;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.summary.Aggregate;
import io.hudinative.metadata.summary.Aggregation;
import io.hudinative.metadata.summary.Ranking;
import io.trino.spi.Page;
import io.trino.spi.connector.AggregateFunction;
import io.trino.spi.connector.AggregationApplicationResult;
import io.trino.spi.connector.Assignment;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.DiscretePredicates;
import io.trino.spi.connector.SortItem;
import io.trino.spi.connector.TopNApplicationResult;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.expression.Variable;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Takes an aggregation, or an {@code ORDER BY} with a {@code LIMIT}, from the engine into one scan. */
public record SummaryPushdown(
        SummaryPlanning planning, ConnectorSession session, PinnedTables.PinnedTable pinned, HudiTableHandle table) {
    private static final int MAX_RANKED_ROWS = 1000;
    private static final Map<String, Aggregate.Kind> FUNCTIONS = Map.of(
            "count",
            Aggregate.Kind.COUNT,
            "min",
            Aggregate.Kind.MIN,
            "max",
            Aggregate.Kind.MAX,
            "sum",
            Aggregate.Kind.SUM,
            "avg",
            Aggregate.Kind.AVG);
    private static final Set<HudiType.Kind> NUMBERS = EnumSet.of(
            HudiType.Kind.INT, HudiType.Kind.LONG, HudiType.Kind.FLOAT, HudiType.Kind.DOUBLE, HudiType.Kind.DECIMAL);

    public Optional<AggregationApplicationResult<ConnectorTableHandle>> aggregate(
            List<AggregateFunction> functions,
            Map<String, ColumnHandle> assignments,
            List<List<ColumnHandle>> groupingSets) {
        if (!HudiSessionProperties.aggregationPushdown(session) || !canSummarize() || groupingSets.size() != 1) {
            return Optional.empty();
        }
        List<HudiColumnHandle> groups = Lists.transform(groupingSets.getFirst(), HudiColumnHandle.class::cast);
        List<Aggregate> aggregates = functions.stream()
                .flatMap(function -> aggregateOf(function, assignments).stream())
                .toList();
        if (aggregates.size() < functions.size() || !groups.stream().allMatch(table::enforces)) {
            return Optional.empty();
        }
        Aggregation aggregation = new Aggregation(
                groups.stream().map(HudiColumnHandle::column).distinct().toList(),
                aggregates.stream().distinct().toList());
        if (!planning.isWorthPushing(session, pinned, table, aggregation)) {
            return Optional.empty();
        }
        Map<Aggregate, Assignment> outputs = Maps.toMap(aggregation.aggregates(), aggregate -> {
            HudiColumnHandle output = HudiColumnHandle.of(aggregate.output());
            return new Assignment(
                    aggregate.kind().name().toLowerCase(ENGLISH) + "_" + aggregates.indexOf(aggregate),
                    output,
                    table.types().of(output));
        });
        List<ConnectorExpression> projections = aggregates.stream()
                .map(outputs::get)
                .<ConnectorExpression>map(output -> new Variable(output.getVariable(), output.getType()))
                .toList();
        return Optional.of(new AggregationApplicationResult<>(
                table.with(new Scan.AggregateScan(table.scan().period(), aggregation)),
                projections,
                List.copyOf(outputs.values()),
                Map.of(),
                false));
    }

    private Optional<Aggregate> aggregateOf(AggregateFunction function, Map<String, ColumnHandle> assignments) {
        Aggregate.Kind kind = FUNCTIONS.get(function.getFunctionName());
        if (kind == null
                || function.isDistinct()
                || function.getFilter().isPresent()
                || !function.getSortItems().isEmpty()) {
            return Optional.empty();
        }
        List<ConnectorExpression> arguments = function.getArguments();
        if (arguments.isEmpty()) {
            return Optional.of(Aggregate.ROWS);
        }
        if (arguments.size() > 1 || !(arguments.getFirst() instanceof Variable variable)) {
            return Optional.empty();
        }
        HudiColumnHandle column = (HudiColumnHandle) assignments.get(variable.getName());
        boolean adds = kind == Aggregate.Kind.SUM || kind == Aggregate.Kind.AVG;
        return Optional.of(new Aggregate(kind, Optional.of(column.column())))
                .filter(_ -> column.prunable() || column.widened())
                .filter(_ -> !adds
                        || (NUMBERS.contains(column.column().type().kind())
                                && !table.isPartitionColumn(column.column())))
                .filter(aggregate -> table.types()
                        .of(HudiColumnHandle.of(aggregate.output()))
                        .equals(function.getOutputType()));
    }

    public Optional<TopNApplicationResult<ConnectorTableHandle>> rank(
            long count, List<SortItem> items, Map<String, ColumnHandle> assignments) {
        List<Ranking.Key> keys = items.stream()
                .flatMap(
                        item -> storedColumn(assignments, item.getName())
                                .map(column -> new Ranking.Key(column, item.getSortOrder()))
                                .stream())
                .toList();
        boolean hidden = assignments.values().stream()
                .anyMatch(column -> ((HudiColumnHandle) column).hidden().isPresent());
        return HudiSessionProperties.topNPushdown(session)
                        && canSummarize()
                        && !hidden
                        && keys.size() == items.size()
                        && count > 0
                        && count <= MAX_RANKED_ROWS
                ? Optional.of(new TopNApplicationResult<>(
                        table.with(new Scan.RankingScan(table.scan().period(), new Ranking(keys, toIntExact(count)))),
                        false,
                        false))
                : Optional.empty();
    }

    /**
     * Lists the values of the partition columns, so that the engine can answer a query on them without a scan. The
     * engine takes each entry for a row that exists, but log files may have deleted all rows of a partition. So unless
     * statistics prove the list, it has a single entry that allows everything. Nothing is planned until the engine
     * iterates over it.
     */
    public Optional<DiscretePredicates> partitions() {
        List<HudiColumnHandle> columns = TableColumns.partitionColumns(pinned.entry(), table.definition()).stream()
                .map(HudiColumnHandle::of)
                .filter(table::enforces)
                .toList();
        if (columns.isEmpty() || !canSummarize() || !HudiSessionProperties.aggregationPushdown(session)) {
            return Optional.empty();
        }
        Iterable<TupleDomain<ColumnHandle>> predicates =
                () -> planning.distinct(session, pinned, table, Lists.transform(columns, HudiColumnHandle::column))
                        .map(values -> IntStream.range(0, values.getPositionCount())
                                .mapToObj(position -> row(columns, values, position)))
                        .orElse(Stream.of(TupleDomain.all()))
                        .iterator();
        return Optional.of(new DiscretePredicates(List.copyOf(columns), predicates));
    }

    private static TupleDomain<ColumnHandle> row(List<HudiColumnHandle> columns, Page values, int position) {
        Map<ColumnHandle, NullableValue> row = new HashMap<>();
        for (int channel = 0; channel < columns.size(); channel++) {
            Type type = columns.get(channel).trinoType();
            row.put(
                    columns.get(channel),
                    new NullableValue(type, TypeUtils.readNativeValue(type, values.getBlock(channel), position)));
        }
        return TupleDomain.fromFixedValues(row);
    }

    /** Whether the scan returns exactly the rows that the operator above it would get, so that it can stand for it. */
    private boolean canSummarize() {
        return table.scan() instanceof Scan.SnapshotScan scan
                && scan.bucketing().isEmpty()
                && scan.limit().isEmpty()
                && table.enforcesWholeFilter();
    }

    private static Optional<ColumnReference> storedColumn(Map<String, ColumnHandle> assignments, String variable) {
        return Optional.of((HudiColumnHandle) assignments.get(variable))
                .filter(HudiColumnHandle::prunable)
                .map(HudiColumnHandle::column);
    }
}
