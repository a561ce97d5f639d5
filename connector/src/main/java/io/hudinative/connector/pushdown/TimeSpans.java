/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import static java.lang.Math.ceilDiv;
import static java.lang.Math.floorDiv;

import io.trino.spi.predicate.NullableValue;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.DateType;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.TimeZoneKey;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.stream.Stream;

/** Dates or timestamps as closed ranges of milliseconds since 1970. Each step only widens them. */
record TimeSpans(List<Span> spans) {
    // Far enough for any real time, and near enough for no step to overflow any type.
    private static final long FAR = 100_000_000_000_000L;
    // A cast may round to the second.
    private static final long ROUNDING_MILLIS = 1000;
    // Libraries disagree on zones' offsets before then.
    private static final long FIRST_AGREED_MILLIS = 0;
    private static final long MILLIS_PER_DAY = 86_400_000;

    /** An end at or past {@link #FAR} is open. */
    record Span(long low, long high) {
        Span {
            low = Math.clamp(low, -FAR, FAR - 1);
            high = Math.clamp(high, -FAR + 1, FAR);
        }

        Span plus(long atLow, long atHigh) {
            return new Span(low == -FAR ? low : low + atLow, high == FAR ? high : high + atHigh);
        }
    }

    static boolean supports(Type type) {
        return type.equals(DateType.DATE)
                || (type instanceof TimestampType local && local.isShort())
                || type instanceof TimestampWithTimeZoneType;
    }

    static TimeSpans of(ValueSet values) {
        Type type = values.getType();
        long length = type.equals(DateType.DATE) ? MILLIS_PER_DAY : 0;
        return new TimeSpans(values.getRanges().getOrderedRanges().stream()
                .map(range -> new Span(
                                range.getLowValue()
                                        .map(low -> millis(new NullableValue(type, low))
                                                + (range.isLowInclusive() ? 0 : length))
                                        .orElse(-FAR),
                                range.getHighValue()
                                        .map(high -> millis(new NullableValue(type, high))
                                                + (range.isHighInclusive() ? length : 0))
                                        .orElse(FAR))
                        .plus(-ROUNDING_MILLIS, ROUNDING_MILLIS))
                .toList());
    }

    private static long millis(NullableValue time) {
        if (time.getValue() instanceof LongTimestampWithTimeZone instant) {
            return instant.getEpochMillis();
        }
        long value = (long) time.getValue();
        return switch (time.getType()) {
            case TimestampWithTimeZoneType _ -> DateTimeEncoding.unpackMillisUtc(value);
            case TimestampType _ -> floorDiv(value, 1000);
            default -> value * MILLIS_PER_DAY;
        };
    }

    TimeSpans toLocalTimes(ZoneId zone) {
        return shift(zone, 1);
    }

    TimeSpans toInstants(ZoneId zone) {
        return shift(zone, -1);
    }

    private TimeSpans shift(ZoneId zone, int sign) {
        return new TimeSpans(spans.stream()
                .map(span -> span.plus(
                        offsets(zone, span.low(), sign).getMin(),
                        offsets(zone, span.high(), sign).getMax()))
                .toList());
    }

    /** All that the zone has around that time. */
    private static LongSummaryStatistics offsets(ZoneId zone, long millis, int sign) {
        Stream<ZoneOffset> offsets = millis < FIRST_AGREED_MILLIS
                        && !zone.getRules().isFixedOffset()
                ? Stream.of(ZoneOffset.MIN, ZoneOffset.MAX)
                : Stream.of(-2, 0, 2)
                        .map(days -> zone.getRules().getOffset(Instant.ofEpochMilli(millis + days * MILLIS_PER_DAY)));
        return offsets.mapToLong(offset -> 1000L * sign * offset.getTotalSeconds())
                .summaryStatistics();
    }

    ValueSet as(Type type) {
        List<Range> ranges = spans.stream()
                .map(span -> (span.low() == -FAR
                                ? Range.all(type)
                                : Range.greaterThanOrEqual(
                                        type,
                                        value(type, floorDiv(span.low(), 1000)).getValue()))
                        .intersect(
                                span.high() == FAR
                                        ? Range.all(type)
                                        : Range.lessThanOrEqual(
                                                type,
                                                value(type, ceilDiv(span.high(), 1000))
                                                        .getValue())))
                .flatMap(Optional::stream)
                .toList();
        return ranges.isEmpty() ? ValueSet.none(type) : ValueSet.ofRanges(ranges);
    }

    /** Whole seconds fit every precision. */
    private static NullableValue value(Type type, long seconds) {
        long millis = 1000 * seconds;
        return switch (type) {
            case TimestampWithTimeZoneType zoned
            when zoned.isShort() ->
                NullableValue.of(type, DateTimeEncoding.packDateTimeWithZone(millis, TimeZoneKey.UTC_KEY));
            case TimestampWithTimeZoneType _ ->
                NullableValue.of(
                        type, LongTimestampWithTimeZone.fromEpochMillisAndFraction(millis, 0, TimeZoneKey.UTC_KEY));
            case TimestampType _ -> NullableValue.of(type, 1000 * millis);
            default -> NullableValue.of(type, floorDiv(millis, MILLIS_PER_DAY));
        };
    }
}
