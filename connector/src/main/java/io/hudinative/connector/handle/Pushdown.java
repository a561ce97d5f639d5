/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import io.hudinative.metadata.summary.Aggregation;
import io.hudinative.metadata.summary.Ranking;
import io.hudinative.split.bucket.Bucketing;
import io.hudinative.split.request.ExpressionCondition;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * What the planner has told a scan.
 *
 * @param predicate prunes, and is enforced where {@link HudiTableHandle#enforces} says so. The expressions only prune
 * @param limit not enforced, and neither is the ranking
 * @param aggregation if present, the scan's rows are its result
 * @param bucketing present if the plan relies on it
 * @param columns the names of those that the plan uses, once that is known
 */
public record Pushdown(
        TupleDomain<HudiColumnHandle> predicate,
        List<ExpressionCondition> expressions,
        OptionalLong limit,
        Optional<Aggregation> aggregation,
        Optional<Ranking> ranking,
        Optional<Bucketing> bucketing,
        Optional<Set<String>> columns) {
    public static final Pushdown NONE = new Pushdown(
            TupleDomain.all(),
            List.of(),
            OptionalLong.empty(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            Optional.empty());

    public Pushdown withFilter(TupleDomain<HudiColumnHandle> domains, List<ExpressionCondition> conditions) {
        return new Pushdown(domains, conditions, limit, aggregation, ranking, bucketing, columns);
    }

    public Pushdown withLimit(long rows) {
        return new Pushdown(predicate, expressions, OptionalLong.of(rows), aggregation, ranking, bucketing, columns);
    }

    public Pushdown withAggregation(Aggregation pushed) {
        return new Pushdown(predicate, expressions, limit, Optional.of(pushed), ranking, bucketing, columns);
    }

    public Pushdown withRanking(Ranking pushed) {
        return new Pushdown(predicate, expressions, limit, aggregation, Optional.of(pushed), bucketing, columns);
    }

    public Pushdown withBucketing(Bucketing buckets) {
        return new Pushdown(predicate, expressions, limit, aggregation, ranking, Optional.of(buckets), columns);
    }

    public Pushdown withColumns(Set<String> used) {
        return new Pushdown(predicate, expressions, limit, aggregation, ranking, bucketing, Optional.of(used));
    }

    /** Whether the scan leaves out rows for the sake of an operator above it, so that nothing more may go below that. */
    public boolean summarized() {
        return aggregation.isPresent() || ranking.isPresent();
    }
}
