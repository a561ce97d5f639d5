/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Domains whose bounds come from a short list of values, so that they often touch what they are tested against. */
final class RandomDomains {
    private RandomDomains() {}

    /** @param values in rising order */
    static <T> Domain of(Random random, Type type, List<T> values) {
        List<Range> ranges = Stream.generate(() -> range(random, type, values))
                .limit(random.nextInt(4))
                .toList();
        return Domain.create(
                ranges.isEmpty() ? ValueSet.none(type) : ValueSet.ofRanges(ranges), random.nextInt(4) == 0);
    }

    private static <T> Range range(Random random, Type type, List<T> values) {
        int low = random.nextInt(values.size() - 1);
        int high = random.nextInt(low + 1, values.size());
        return switch (random.nextInt(10)) {
            case 0 -> Range.lessThan(type, values.get(low));
            case 1 -> Range.lessThanOrEqual(type, values.get(low));
            case 2 -> Range.greaterThan(type, values.get(high));
            case 3 -> Range.greaterThanOrEqual(type, values.get(high));
            case 4, 5 ->
                Range.range(type, values.get(low), random.nextBoolean(), values.get(high), random.nextBoolean());
            default -> Range.equal(type, values.get(random.nextInt(values.size())));
        };
    }
}
