/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.evolution;

import static java.lang.Math.floorDiv;
import static java.lang.Math.floorMod;
import static java.time.ZoneOffset.UTC;

import io.hudinative.format.parquet.ParquetColumn;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.trino.spi.block.Block;
import io.trino.spi.type.Type;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;

/**
 * Converts old dates and timestamps to the proleptic Gregorian calendar that Trino uses. Spark 2, and Spark 3 in its
 * legacy mode, wrote them in the hybrid calendar, which is Julian before October 1582.
 *
 * @param datesAndTimes whether the file's dates and 64-bit timestamps are in the hybrid calendar
 * @param int96 whether its INT96 timestamps are
 * @param zone the writer's time zone
 */
public record LegacyCalendar(boolean datesAndTimes, boolean int96, String zone) {
    public static final LegacyCalendar NONE = new LegacyCalendar(false, false, "UTC");

    private static final long GREGORIAN_START_DAY = LocalDate.of(1582, 10, 15).toEpochDay();
    private static final long LAST_DIFFERENCE_MICROS =
            Instant.parse("1900-01-01T00:00:00Z").toEpochMilli() * 1000;
    private static final long MILLIS_PER_DAY = 86_400_000;

    public static LegacyCalendar of(Map<String, String> footer) {
        String version = footer.get("org.apache.spark.version");
        if (version == null) {
            return NONE;
        }
        return new LegacyCalendar(
                version.compareTo("3.0.0") < 0 || footer.containsKey("org.apache.spark.legacyDateTime"),
                version.compareTo("3.1.0") < 0 || footer.containsKey("org.apache.spark.legacyINT96"),
                footer.getOrDefault("org.apache.spark.timeZone", "UTC"));
    }

    /** Returns the conversion for values of the stored type, or empty if they need none. */
    Optional<UnaryOperator<Block>> rebase(HudiType stored) {
        Type type = TrinoTypes.of(stored);
        LongUnaryOperator rebase = switch (stored.kind()) {
            case DATE -> datesAndTimes ? LegacyCalendar::rebaseDay : null;
            case TIMESTAMP_MILLIS, TIMESTAMP_MICROS ->
                (stored.precision() == ParquetColumn.NANOSECONDS ? int96 : datesAndTimes) ? this::rebaseMicros : null;
            default -> null;
        };
        return Optional.ofNullable(rebase)
                .map(function -> ScalarConversions.perValue(
                        type,
                        (block, position, out) ->
                                type.writeLong(out, function.applyAsLong(type.getLong(block, position)))));
    }

    private static long rebaseDay(long day) {
        return day >= GREGORIAN_START_DAY
                ? day
                : date(hybrid(day * MILLIS_PER_DAY, TimeZone.getTimeZone(UTC))).toEpochDay();
    }

    private long rebaseMicros(long micros) {
        if (micros >= LAST_DIFFERENCE_MICROS) {
            return micros;
        }
        TimeZone timeZone = TimeZone.getTimeZone(zone);
        Calendar calendar = hybrid(floorDiv(micros, 1000), timeZone);
        int hour = calendar.get(Calendar.HOUR_OF_DAY);
        LocalDateTime time = date(calendar).atTime(hour, calendar.get(Calendar.MINUTE), calendar.get(Calendar.SECOND));
        return time.atZone(timeZone.toZoneId()).toEpochSecond() * 1_000_000 + floorMod(micros, 1_000_000);
    }

    private static Calendar hybrid(long millis, TimeZone timeZone) {
        Calendar calendar = new GregorianCalendar(timeZone);
        calendar.setTimeInMillis(millis);
        return calendar;
    }

    /**
     * Returns the date with the same year, month and day. A Julian 29 February that the Gregorian calendar lacks
     * becomes 1 March.
     */
    private static LocalDate date(Calendar calendar) {
        int year = calendar.get(Calendar.ERA) == GregorianCalendar.BC
                ? 1 - calendar.get(Calendar.YEAR)
                : calendar.get(Calendar.YEAR);
        return LocalDate.of(year, calendar.get(Calendar.MONTH) + 1, 1)
                .plusDays(calendar.get(Calendar.DAY_OF_MONTH) - 1L);
    }
}
