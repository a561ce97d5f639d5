/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static io.trino.spi.type.BigintType.BIGINT;
import static java.lang.Math.toIntExact;

import io.hudinative.writer.Column;
import io.hudinative.writer.Columns;
import io.hudinative.writer.Row;
import io.hudinative.writer.ValueType;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.Type;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A predicate on the ranks of values, which the model can test whatever the columns' types. */
record Condition(TupleDomain<Column> ranks) {
    static final Condition TRUE = new Condition(TupleDomain.all());

    static Condition of(Column column, Domain ranks) {
        return new Condition(TupleDomain.withColumnDomains(Map.of(column, ranks)));
    }

    Condition and(Condition other) {
        return new Condition(ranks.intersect(other.ranks));
    }

    Set<Column> columns() {
        return ranks.getDomains().orElse(Map.of()).keySet();
    }

    boolean test(Row row) {
        return !ranks.isNone()
                && columns().stream()
                        .allMatch(column -> ranks.getDomain(column, BIGINT)
                                .includesNullableValue(
                                        row.get(column).map(Integer::longValue).orElse(null)));
    }

    /** Returns this condition as a predicate on the columns' values. */
    TupleDomain<Column> onValues(Columns columns) {
        return ranks.transformDomains((column, domain) -> {
            ValueType type = columns.type(column);
            ValueSet values = domain.getValues().getRanges().getOrderedRanges().stream()
                    .map(range -> onValues(type, range))
                    .reduce(ValueSet.none(type.trinoType()), ValueSet::union);
            return Domain.create(values, domain.isNullAllowed());
        });
    }

    private static ValueSet onValues(ValueType valueType, Range ranks) {
        Type type = valueType.trinoType();
        Optional<Range> above = ranks.getLowValue()
                .map(rank -> valueType.trinoValue(toIntExact((long) rank)))
                .map(low ->
                        ranks.isLowInclusive() ? Range.greaterThanOrEqual(type, low) : Range.greaterThan(type, low));
        Optional<Range> below = ranks.getHighValue()
                .map(rank -> valueType.trinoValue(toIntExact((long) rank)))
                .map(high -> ranks.isHighInclusive() ? Range.lessThanOrEqual(type, high) : Range.lessThan(type, high));
        return Stream.concat(above.stream(), below.stream())
                .map(range -> ValueSet.ofRanges(range))
                .reduce(ValueSet.all(type), ValueSet::intersect);
    }
}
