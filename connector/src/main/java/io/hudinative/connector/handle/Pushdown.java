/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import io.hudinative.split.request.ExpressionCondition;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The filter and the projection that the optimizer has pushed into a scan of any kind.
 *
 * @param predicate prunes the scan. {@link HudiTableHandle#enforces} says on which columns it is also enforced
 * @param expressions are conditions such as {@code lower(city) = 'oslo'}, which only prune, through an expression index
 * @param columns names the columns that the plan uses, once that is known, so that only their statistics are loaded
 * @param testsPartitions whether the engine keeps a condition on partition columns alone, such as
 *     {@code upper(city) = 'OSLO'}, which planning also tests
 */
public record Pushdown(
        TupleDomain<HudiColumnHandle> predicate,
        List<ExpressionCondition> expressions,
        Optional<Set<String>> columns,
        boolean testsPartitions) {
    public static final Pushdown NONE = new Pushdown(TupleDomain.all(), List.of(), Optional.empty(), false);

    public Pushdown withFilter(
            TupleDomain<HudiColumnHandle> domains, List<ExpressionCondition> conditions, boolean onPartitions) {
        return new Pushdown(domains, conditions, columns, testsPartitions || onPartitions);
    }

    public Pushdown withColumns(Set<String> used) {
        return new Pushdown(predicate, expressions, Optional.of(used), testsPartitions);
    }
}
