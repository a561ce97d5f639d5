/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import static java.lang.Math.ceilDiv;
import static java.lang.Math.floorDiv;
import static java.util.Locale.ENGLISH;

import com.google.common.base.Enums;
import com.google.common.math.LongMath;
import io.hudinative.connector.handle.SqlTypes;
import io.trino.spi.predicate.NullableValue;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.DateType;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.TimeZoneKey;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Timestamps;
import io.trino.spi.type.Type;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * A set of dates or timestamps, as ranges of microseconds since 1970. It carries a condition on a function's result
 * back to the function's argument. A step may widen the set, which costs pruning, but never narrows it.
 */
record TimeSpans(List<Span> spans) {
    // This bound, about 3,000 years from 1970, stands for infinity. It is small enough for no step to overflow.
    private static final long FAR = 100_000_000_000_000_000L;
    private static final int FAR_YEAR = 6000;
    private static final long SECOND = 1_000_000;
    private static final long DAY = 86_400 * SECOND;
    // Java and Trino's time library disagree on the offsets of zones before 1970.
    private static final long FIRST_AGREED_TIME = 0;
    private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();

    /** The times from {@code low} up to, but not including, {@code high}. An end at {@link #FAR} is open. */
    record Span(long low, long high) {
        Span {
            low = Math.clamp(low, -FAR, FAR - 1);
            high = Math.clamp(high, -FAR + 1, FAR);
        }

        Span move(LongUnaryOperator newLow, LongUnaryOperator newHigh) {
            return new Span(
                    low == -FAR ? low : newLow.applyAsLong(low), high == FAR ? high : newHigh.applyAsLong(high));
        }
    }

    static boolean supports(Type type) {
        return type.equals(DateType.DATE)
                || (type instanceof TimestampType local && local.isShort())
                || type instanceof TimestampWithTimeZoneType;
    }

    /** Converts dates or timestamps to spans. A date stands for all times of its day. */
    static TimeSpans of(ValueSet values) {
        return of(values, TimeSpans::startOf, values.getType().equals(DateType.DATE) ? DAY : 1);
    }

    /** Returns the times that lie in one of the years. */
    static TimeSpans ofYears(ValueSet years) {
        LongUnaryOperator newYear = year ->
                micros(LocalDate.of(Math.clamp(year, -FAR_YEAR, FAR_YEAR), 1, 1).atStartOfDay());
        return of(years, year -> (long) year.getValue(), 1).move(newYear, newYear);
    }

    private static TimeSpans of(ValueSet values, ToLongFunction<NullableValue> start, long length) {
        List<Span> spans = new ArrayList<>();
        for (Range range : values.getRanges().getOrderedRanges()) {
            long low = -FAR;
            if (!range.isLowUnbounded()) {
                low = start.applyAsLong(new NullableValue(range.getType(), range.getLowBoundedValue()));
                low = LongMath.saturatedAdd(low, range.isLowInclusive() ? 0 : length);
            }
            long high = FAR;
            if (!range.isHighUnbounded()) {
                NullableValue bound = new NullableValue(range.getType(), range.getHighBoundedValue());
                boolean withinAMicrosecond = bound.getValue() instanceof LongTimestampWithTimeZone instant
                        && instant.getPicosOfMilli() % Timestamps.PICOSECONDS_PER_MICROSECOND != 0;
                high = LongMath.saturatedAdd(
                        start.applyAsLong(bound), range.isHighInclusive() || withinAMicrosecond ? length : 0);
            }
            spans.add(new Span(low, high));
        }
        return new TimeSpans(spans);
    }

    private static long startOf(NullableValue time) {
        return switch (time.getType()) {
            case TimestampWithTimeZoneType _ -> SqlTypes.micros(time);
            case TimestampType _ -> (long) time.getValue();
            default -> LongMath.saturatedMultiply((long) time.getValue(), DAY);
        };
    }

    /**
     * Returns the times that a cast turns into one of these. A cast to a lower precision rounds, so the spans grow by a
     * second at each end. A cast to a date truncates, and changes nothing.
     */
    TimeSpans beforeCast(Type from, Type to) {
        boolean rounds = !to.equals(DateType.DATE) && precision(to) < precision(from);
        return rounds ? move(low -> low - SECOND, high -> high + SECOND) : this;
    }

    private static int precision(Type type) {
        return switch (type) {
            case TimestampWithTimeZoneType zoned -> zoned.getPrecision();
            case TimestampType local -> local.getPrecision();
            default -> 0;
        };
    }

    /** Returns the local times that {@code date_trunc} turns into one of these, or empty for an unknown unit. */
    Optional<TimeSpans> beforeTruncation(String unit) {
        return Enums.getIfPresent(Unit.class, unit.toUpperCase(ENGLISH))
                .toJavaUtil()
                .map(known -> move(known::roundUp, known::roundUp));
    }

    private enum Unit {
        MILLISECOND,
        SECOND,
        MINUTE,
        HOUR,
        DAY,
        WEEK,
        MONTH,
        QUARTER,
        YEAR;

        /** Returns the first start of a unit that is not before the time. */
        long roundUp(long micros) {
            LocalDateTime before = EPOCH.plus(micros - 1, ChronoUnit.MICROS);
            LocalDateTime day = before.truncatedTo(ChronoUnit.DAYS);
            return micros(
                    switch (this) {
                        case MILLISECOND ->
                            before.truncatedTo(ChronoUnit.MILLIS).plus(1, ChronoUnit.MILLIS);
                        case SECOND -> before.truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
                        case MINUTE -> before.truncatedTo(ChronoUnit.MINUTES).plusMinutes(1);
                        case HOUR -> before.truncatedTo(ChronoUnit.HOURS).plusHours(1);
                        case DAY -> day.plusDays(1);
                        case WEEK -> day.with(DayOfWeek.MONDAY).plusWeeks(1);
                        case MONTH -> day.withDayOfMonth(1).plusMonths(1);
                        case QUARTER ->
                            day.withDayOfMonth(1)
                                    .with(day.getMonth().firstMonthOfQuarter())
                                    .plusMonths(3);
                        case YEAR -> day.withDayOfYear(1).plusYears(1);
                    });
        }
    }

    private static long micros(LocalDateTime time) {
        return ChronoUnit.MICROS.between(EPOCH, time);
    }

    TimeSpans toLocalTimes(ZoneId zone) {
        return shift(zone, 1);
    }

    TimeSpans toInstants(ZoneId zone) {
        return shift(zone, -1);
    }

    private TimeSpans shift(ZoneId zone, int sign) {
        return move(
                low -> low + offsets(zone, low, sign).getMin(),
                high -> high + offsets(zone, high, sign).getMax());
    }

    private TimeSpans move(LongUnaryOperator newLow, LongUnaryOperator newHigh) {
        return new TimeSpans(
                spans.stream().map(span -> span.move(newLow, newHigh)).toList());
    }

    /** Returns the zone's offsets around a time, so that a change to or from summer time widens a span. */
    private static LongSummaryStatistics offsets(ZoneId zone, long micros, int sign) {
        Stream<ZoneOffset> offsets =
                micros < FIRST_AGREED_TIME && !zone.getRules().isFixedOffset()
                        ? Stream.of(ZoneOffset.MIN, ZoneOffset.MAX)
                        : Stream.of(-2, 0, 2)
                                .map(days -> zone.getRules()
                                        .getOffset(Instant.EPOCH.plus(micros + days * DAY, ChronoUnit.MICROS)));
        return offsets.mapToLong(offset -> SECOND * sign * offset.getTotalSeconds())
                .summaryStatistics();
    }

    /**
     * Converts the spans to values of a type. Their ends are widened to whole seconds, which fit every precision, or
     * for dates to whole days.
     */
    ValueSet as(Type type) {
        long step = type.equals(DateType.DATE) ? DAY : SECOND;
        List<Range> ranges = new ArrayList<>();
        for (Span span : spans) {
            Range from = span.low() == -FAR
                    ? Range.all(type)
                    : Range.greaterThanOrEqual(
                            type, value(type, floorDiv(span.low(), step) * step).getValue());
            Range to = span.high() == FAR
                    ? Range.all(type)
                    : Range.lessThan(
                            type, value(type, ceilDiv(span.high(), step) * step).getValue());
            from.intersect(to).ifPresent(ranges::add);
        }
        return ranges.isEmpty() ? ValueSet.none(type) : ValueSet.ofRanges(ranges);
    }

    private static NullableValue value(Type type, long micros) {
        long millis = micros / 1000;
        return switch (type) {
            case TimestampWithTimeZoneType zoned
            when zoned.isShort() ->
                NullableValue.of(type, DateTimeEncoding.packDateTimeWithZone(millis, TimeZoneKey.UTC_KEY));
            case TimestampWithTimeZoneType _ ->
                NullableValue.of(
                        type, LongTimestampWithTimeZone.fromEpochMillisAndFraction(millis, 0, TimeZoneKey.UTC_KEY));
            case TimestampType _ -> NullableValue.of(type, micros);
            default -> NullableValue.of(type, micros / DAY);
        };
    }
}
