/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import static java.util.stream.Collectors.joining;

import io.hudinative.connector.access.ErrorRedaction;
import io.hudinative.format.type.ColumnReference;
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
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * One scan of a table. It travels to the workers as JSON, and tells them all that they need to know of the table.
 *
 * @param route says which region gave the snapshot, if the table is replicated
 * @param readOptimized whether the scan reads only base files, and ignores the updates in log files
 * @param redactsErrors tells workers, which have no rules of their own, that the server has access control
 *
 */
public record HudiTableHandle(
        SchemaTableName name,
        String location,
        Optional<Route> route,
        TableDefinition definition,
        SqlTypes types,
        boolean readOptimized,
        Scan scan,
        Pushdown pushdown,
        boolean redactsErrors,
        Flushes flushes)
        implements ConnectorTableHandle {
    public HudiTableHandle with(Scan other) {
        return new HudiTableHandle(
                name, location, route, definition, types, readOptimized, other, pushdown, redactsErrors, flushes);
    }

    public HudiTableHandle with(Pushdown other) {
        return new HudiTableHandle(
                name, location, route, definition, types, readOptimized, scan, other, redactsErrors, flushes);
    }

    public ErrorRedaction errors(ConnectorSession session) {
        return new ErrorRedaction(redactsErrors, session.getQueryId(), name);
    }

    /**
     * Whether the scan itself applies a filter on the column, so that the engine can drop it. That holds for partition
     * columns whose values the folder's path spells. Where a path fails to give the value, the scan tests each row.
     */
    public boolean enforces(HudiColumnHandle column) {
        return !(scan instanceof Scan.HistoryScan)
                && column.prunable()
                && !types.addsZone(column)
                && (definition.partitioning().spells(column.column())
                        || definition
                                .schema()
                                .field(column.column().root().name())
                                .isEmpty());
    }

    /** A column that the table's schema lacks is a partition column that only the metastore has. */
    public boolean isPartitionColumn(ColumnReference column) {
        return definition.partitioning().columns().contains(column)
                || definition.schema().field(column.root().name()).isEmpty();
    }

    public TupleDomain<HudiColumnHandle> enforced() {
        return pushdown.predicate().filter((column, _) -> enforces(column));
    }

    /** Whether the scan enforces all of its filter. If not, the engine still drops some of the scan's rows. */
    public boolean enforcesWholeFilter() {
        return pushdown.expressions().isEmpty() && pushdown.predicate().equals(enforced());
    }

    /** Returns the predicate and a dynamic filter together, in the columns and types that pruners and readers use. */
    public TupleDomain<ColumnReference> predicateWith(TupleDomain<ColumnHandle> dynamicFilter) {
        TupleDomain<HudiColumnHandle> all =
                pushdown.predicate().intersect(dynamicFilter.transformKeys(HudiColumnHandle.class::cast));
        Function<Predicate<HudiColumnHandle>, TupleDomain<ColumnReference>> domainsOf =
                columns -> all.filter((column, _) -> columns.test(column))
                        .transformDomains(SqlTypes::forReader)
                        .transformKeys(HudiColumnHandle::column);
        // A column can have one domain as itself, and another as a bigint.
        return domainsOf.apply(HudiColumnHandle::prunable).intersect(domainsOf.apply(HudiColumnHandle::widened));
    }

    // The optimizer hashes handles all the time, so the hash leaves out the large definition.
    @Override
    public int hashCode() {
        return Objects.hash(name, pushdown);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof HudiTableHandle that
                && name.equals(that.name)
                && readOptimized == that.readOptimized
                && scan.equals(that.scan)
                && pushdown.equals(that.pushdown)
                && definition.equals(that.definition);
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(" ").add(name.toString());
        route.ifPresent(known -> text.add("as of region " + known.origin().name()));
        scan.period().ifPresent(part -> text.add(part.toString()));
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
        switch (scan) {
            case Scan.SnapshotScan rows -> {
                rows.limit().ifPresent(limit -> text.add("limit " + limit));
                rows.bucketing()
                        .ifPresent(buckets ->
                                text.add("in %s buckets on %s".formatted(buckets.count(), buckets.columns())));
            }
            case Scan.AggregateScan aggregate -> text.add("aggregated to " + aggregate.aggregation());
            case Scan.RankingScan ranked -> text.add(ranked.ranking().toString());
            case Scan.HistoryScan _, Scan.AnalyzeScan _, Scan.ServiceScan _ -> {}
        }
        return text.toString();
    }
}
