/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split;

import io.hudinative.metadata.schema.ColumnReference;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.predicate.TupleDomain;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What a query asks of a table. Pruning by it only saves work: the engine still filters the rows.
 *
 * @param partitionFilter the conditions that the predicate cannot express, on a partition's known values
 * @param trustIndexMisses whether a key that the record index lacks is taken to be absent from a merge-on-read table
 */
public record ScanRequest(
        TupleDomain<ColumnReference> predicate,
        Optional<Predicate<Map<ColumnReference, NullableValue>>> partitionFilter,
        boolean readOptimized,
        Set<Index> indexes,
        boolean trustIndexMisses) {
    public Map<ColumnReference, Domain> domains() {
        return predicate.getDomains().orElse(Map.of());
    }
}
