/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static java.util.stream.Collectors.joining;

import io.hudinative.metadata.region.Route;
import io.hudinative.metadata.schema.ColumnReference;
import io.hudinative.metadata.table.TableDefinition;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;
import java.util.Objects;
import java.util.Optional;

/**
 * @param route if the table is replicated
 * @param predicate prunes, but is not enforced
 * @param cachesFlushedAt tells workers of the last flush
 */
public record HudiTableHandle(
        SchemaTableName name,
        String location,
        Optional<Route> route,
        TableDefinition definition,
        boolean readOptimized,
        TupleDomain<HudiColumnHandle> predicate,
        long cachesFlushedAt)
        implements ConnectorTableHandle {
    HudiTableHandle withPredicate(TupleDomain<HudiColumnHandle> other) {
        return new HudiTableHandle(name, location, route, definition, readOptimized, other, cachesFlushedAt);
    }

    /** The predicate and a dynamic filter together, on the table's own columns. */
    public TupleDomain<ColumnReference> predicateWith(TupleDomain<ColumnHandle> dynamicFilter) {
        return predicate
                .intersect(dynamicFilter.transformKeys(HudiColumnHandle.class::cast))
                .filter((column, _) -> column.prunable())
                .transformKeys(HudiColumnHandle::column);
    }

    // The planner hashes handles all the time, and the name settles the definition.
    @Override
    public int hashCode() {
        return Objects.hash(name, predicate);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof HudiTableHandle that
                && name.equals(that.name)
                && readOptimized == that.readOptimized
                && predicate.equals(that.predicate)
                && definition.equals(that.definition);
    }

    @Override
    public String toString() {
        String pruning = predicate
                .getDomains()
                .filter(domains -> !domains.isEmpty())
                .map(domains -> domains.keySet().stream()
                        .map(HudiColumnHandle::toString)
                        .sorted()
                        .collect(joining(", ", " pruned on [", "]")))
                .orElse("");
        return name
                + route.map(known -> " as of region " + known.origin().name()).orElse("")
                + (readOptimized ? " read-optimized" : "")
                + pruning;
    }
}
