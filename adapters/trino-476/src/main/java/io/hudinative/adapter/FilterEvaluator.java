/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.Constraint;
import io.trino.spi.predicate.NullableValue;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Tells whether a row with some known values may pass a scan's filter. */
public final class FilterEvaluator {
    /** Returns a test of the known values, or empty if the filter names none of the known columns. */
    public Optional<Predicate<Map<ColumnHandle, NullableValue>>> prepare(
            ConnectorSession session, Constraint constraint, Predicate<ColumnHandle> known) {
        return constraint.getPredicateColumns().orElse(Set.of()).stream().anyMatch(known)
                ? constraint.predicate()
                : Optional.empty();
    }
}
