/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import static java.util.stream.Collectors.joining;

import io.hudinative.connector.access.ErrorRedaction;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.history.HistoryRange;
import io.hudinative.metadata.history.IncrementalCommits;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.region.Route;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * @param route if the table is replicated
 * @param period unless the scan is of the latest snapshot
 * @param writers of an incremental read
 * @param redactsErrors tells workers, which have no rules of their own, that the server has access control
 * @param cachesFlushedAt tells workers of the last flush
 */
public record HudiTableHandle(
        SchemaTableName name,
        String location,
        Optional<Route> route,
        TableDefinition definition,
        SqlTypes types,
        boolean readOptimized,
        Optional<HistoryRange> period,
        Optional<IncrementalCommits> writers,
        Pushdown pushdown,
        boolean redactsErrors,
        long cachesFlushedAt)
        implements ConnectorTableHandle {
    public HudiTableHandle with(Pushdown other) {
        return new HudiTableHandle(
                name,
                location,
                route,
                definition,
                types,
                readOptimized,
                period,
                writers,
                other,
                redactsErrors,
                cachesFlushedAt);
    }

    public ErrorRedaction errors(ConnectorSession session) {
        return new ErrorRedaction(redactsErrors, session.getQueryId(), name);
    }

    public Optional<HistoryRange> range(HistoryRange.Kind kind) {
        return period.filter(range -> range.kind() == kind);
    }

    /** Whether the scan's rows are all those of one snapshot. */
    public boolean wholeSnapshot() {
        return period.stream().allMatch(range -> range.kind().snapshot());
    }

    /** Whether the scan itself filters on the column: by the path, and row by row where a path does not give the value. */
    public boolean enforces(HudiColumnHandle column) {
        return wholeSnapshot()
                && column.prunable()
                && !types.changes(column)
                && (definition.partitioning().spells(column.column())
                        || definition
                                .schema()
                                .field(column.column().root().name())
                                .isEmpty());
    }

    public TupleDomain<HudiColumnHandle> enforced() {
        return pushdown.predicate().filter((column, _) -> enforces(column));
    }

    /** Whether the scan's rows are exactly those of a snapshot that pass its predicate. */
    public boolean exact() {
        return wholeSnapshot()
                && !pushdown.summarized()
                && pushdown.expressions().isEmpty()
                && pushdown.predicate().equals(enforced());
    }

    /** The predicate and a dynamic filter together, on the table's own columns. */
    public TupleDomain<ColumnReference> predicateWith(TupleDomain<ColumnHandle> dynamicFilter) {
        return pushdown.predicate()
                .intersect(dynamicFilter.transformKeys(HudiColumnHandle.class::cast))
                .filter((column, _) -> column.prunable())
                .transformDomains(SqlTypes::stored)
                .transformKeys(HudiColumnHandle::column);
    }

    // The planner hashes handles all the time, and the name settles the definition.
    @Override
    public int hashCode() {
        return Objects.hash(name, pushdown);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof HudiTableHandle that
                && name.equals(that.name)
                && readOptimized == that.readOptimized
                && period.equals(that.period)
                && pushdown.equals(that.pushdown)
                && definition.equals(that.definition);
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(" ").add(name.toString());
        route.ifPresent(known -> text.add("as of region " + known.origin().name()));
        period.ifPresent(part -> text.add(part.toString()));
        if (readOptimized) {
            text.add("read-optimized");
        }
        pushdown.predicate()
                .getDomains()
                .filter(domains -> !domains.isEmpty())
                .ifPresent(domains -> text.add(domains.keySet().stream()
                        .map(HudiColumnHandle::toString)
                        .sorted()
                        .collect(joining(", ", "pruned on [", "]"))));
        pushdown.aggregation().ifPresent(aggregation -> text.add("aggregated to " + aggregation));
        pushdown.ranking().ifPresent(ranking -> text.add(ranking.toString()));
        pushdown.limit().ifPresent(limit -> text.add("limit " + limit));
        pushdown.bucketing()
                .ifPresent(
                        bucketing -> text.add("in %s buckets on %s".formatted(bucketing.count(), bucketing.columns())));
        return text.toString();
    }
}
