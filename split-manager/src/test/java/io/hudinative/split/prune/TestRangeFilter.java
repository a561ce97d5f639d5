/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.trino.spi.predicate.Domain;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class TestRangeFilter {
    @Test
    void keepsEveryRangeOfNumbersThatHoldsAMatch() {
        List<Long> values =
                List.of(Long.MIN_VALUE, Long.MIN_VALUE + 1, -1L, 0L, 1L, 2L, 50L, Long.MAX_VALUE - 1, Long.MAX_VALUE);
        assertSound(BIGINT, values, values, RangeFilter::overlaps);
    }

    @Test
    void keepsEveryRangeOfBooleansThatHoldsAMatch() {
        List<Boolean> values = List.of(false, true);
        assertSound(
                BooleanType.BOOLEAN, values, values, (filter, min, max) -> filter.overlaps(min ? 1 : 0, max ? 1 : 0));
    }

    @Test
    void keepsEveryRangeOfLongDecimalsThatHoldsAMatch() {
        List<Int128> stored = LongStream.of(Long.MIN_VALUE + 1, -1, 0, 1, Long.MAX_VALUE - 1)
                .mapToObj(Int128::valueOf)
                .toList();
        List<Int128> bounds = Stream.concat(
                        stored.stream(),
                        Stream.of(
                                Int128.valueOf(-2, 5),
                                Int128.valueOf(-1, 5),
                                Int128.valueOf(0, -5),
                                Int128.valueOf(1, 0)))
                .sorted()
                .toList();
        assertSound(
                DecimalType.createDecimalType(30, 2),
                bounds,
                stored,
                (filter, min, max) -> filter.overlaps(min.getLow(), max.getLow()));
    }

    @Test
    void keepsEveryRangeOfTextThatHoldsAMatch() {
        List<Slice> values = Stream.of("", "a", "a\0", "ab", "b", "\u00e9", "\uff5e", "\ud83d\ude00")
                .map(Slices::utf8Slice)
                .toList();
        assertSound(VARCHAR, values, values, RangeFilter::overlaps);
    }

    @Test
    void dropsExactlyTheRangesOfIntegersWithNoMatch() {
        List<Long> values = LongStream.range(0, 12).boxed().toList();
        // No two are neighbours: the empty range between such bounds may keep a file, at no harm.
        List<Long> bounds = List.of(1L, 3L, 5L, 8L, 10L);
        for (int seed = 0; seed < 300; seed++) {
            Domain domain = RandomDomains.of(new Random(seed), BIGINT, bounds);
            RangeFilter filter = new RangeFilter(domain);
            for (long min : values) {
                for (long max = min; max < values.size(); max++) {
                    assertThat(filter.overlaps(min, max))
                            .as("%s to %s in %s", min, max, domain)
                            .isEqualTo(LongStream.rangeClosed(min, max).anyMatch(domain::includesNullableValue));
                }
            }
        }
    }

    private interface Overlap<T> {
        boolean test(RangeFilter filter, T min, T max);
    }

    private static <T> void assertSound(Type type, List<T> bounds, List<T> stored, Overlap<T> overlap) {
        int dropped = 0;
        for (int seed = 0; seed < 500; seed++) {
            Domain domain = RandomDomains.of(new Random(seed), type, bounds);
            RangeFilter filter = new RangeFilter(domain);
            assertThat(filter.nullAllowed()).isEqualTo(domain.isNullAllowed());
            for (int min = 0; min < stored.size(); min++) {
                for (int max = min; max < stored.size(); max++) {
                    if (!overlap.test(filter, stored.get(min), stored.get(max))) {
                        assertThat(stored.subList(min, max + 1))
                                .as("dropped by %s", domain)
                                .noneMatch(domain::includesNullableValue);
                        dropped++;
                    }
                }
            }
        }
        assertThat(dropped).isGreaterThan(100);
    }
}
