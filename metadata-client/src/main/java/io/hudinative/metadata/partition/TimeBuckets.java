/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.partition;

import static java.time.ZoneOffset.UTC;
import static java.util.Locale.ENGLISH;

import com.google.common.base.Enums;
import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.properties.TableProperties;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.joda.time.DateTimeZone;
import org.joda.time.format.DateTimeFormat;
import org.joda.time.format.DateTimeFormatter;

/** The settings of the timestamp key generator: which column values fall into which formatted partition. */
public final class TimeBuckets {
    // Where a table records no zone, each writer used its own.
    private static final long ANY_ZONE_MILLIS = Duration.ofHours(18).toMillis();
    private static final Set<HudiType.Kind> NUMBERS = Set.of(HudiType.Kind.INT, HudiType.Kind.LONG, HudiType.Kind.DATE);
    private static final String UNITS = "yMdHms";
    private static final List<ChronoUnit> STEPS = List.of(
            ChronoUnit.YEARS,
            ChronoUnit.MONTHS,
            ChronoUnit.DAYS,
            ChronoUnit.HOURS,
            ChronoUnit.MINUTES,
            ChronoUnit.SECONDS);

    private final TableProperties properties;
    private final DateTimeFormatter output;
    private final DateTimeFormatter zonedOutput;
    private final ChronoUnit step;
    private final Optional<ZoneId> zone;

    /** From {@code startMillis} up to, but not including, {@code endMillis}. */
    public record Span(long startMillis, long endMillis) {
        public boolean overlaps(Span other) {
            return startMillis < other.endMillis && other.startMillis < endMillis;
        }
    }

    private TimeBuckets(TableProperties properties, DateTimeFormatter output, ChronoUnit step) {
        this.properties = properties;
        this.output = output;
        this.step = step;
        this.zone = zone("output.timezone");
        this.zonedOutput = inZone(output, zone);
    }

    /**
     * Returns empty unless each partition is one unbroken stretch of time. Its format must have the year, then the
     * month, and so on, with no gap: {@code yyyy/MM/dd} qualifies, and {@code yyyy-dd} does not.
     */
    public static Optional<TimeBuckets> of(TableProperties properties) {
        String format = setting(properties, "output.dateformat").orElse("");
        String letters = format.replaceAll("'[^']*'", "").replaceAll("[^A-Za-z]", "");
        int finest = letters.chars().map(UNITS::indexOf).max().orElse(-1);
        boolean ownParser = properties
                .get("hoodie.keygen.datetime.parser.class", "hoodie.deltastreamer.keygen.datetime.parser.class")
                .filter(name -> !name.startsWith("org.apache.hudi."))
                .isPresent();
        if (ownParser
                || finest < 0
                || !letters.contains("yyyy")
                || letters.contains("MMM")
                || !letters.chars().allMatch(letter -> UNITS.indexOf(letter) >= 0)
                || !UNITS.substring(0, finest).chars().allMatch(unit -> letters.indexOf(unit) >= 0)) {
            return Optional.empty();
        }
        return pattern(format).map(output -> new TimeBuckets(properties, output, STEPS.get(finest)));
    }

    static Optional<String> setting(TableProperties properties, String name) {
        return properties.get("hoodie.keygen.timebased." + name, "hoodie.deltastreamer.keygen.timebased." + name);
    }

    /** The times that land in the partition with this text. */
    public Optional<Span> span(String text) {
        return parse(output, text)
                .filter(millis -> output.print(millis).equals(text))
                .map(millis -> {
                    LocalDateTime start = LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), UTC);
                    return inZone(start, start.plus(1, step), zone);
                });
    }

    /** The unit in which the generator reads a number. */
    public Optional<TimeUnit> numberUnit() {
        return switch (setting(properties, "timestamp.type").orElse("").toUpperCase(ENGLISH)) {
            case "UNIX_TIMESTAMP", "MIXED" -> Optional.of(TimeUnit.SECONDS);
            case "EPOCHMILLISECONDS" -> Optional.of(TimeUnit.MILLISECONDS);
            case "EPOCHMICROSECONDS" -> Optional.of(TimeUnit.MICROSECONDS);
            case "SCALAR" ->
                setting(properties, "timestamp.scalar.time.unit")
                        .flatMap(unit -> Enums.getIfPresent(TimeUnit.class, unit.toUpperCase(ENGLISH))
                                .toJavaUtil());
            default -> Optional.empty();
        };
    }

    /**
     * Whether the generator reads a date column as dates. With any other unit than days, it misreads their day numbers.
     */
    public boolean readsDates() {
        return numberUnit()
                .map(TimeUnit.DAYS::equals)
                .orElseGet(() -> setting(properties, "timestamp.type")
                        .map("DATE_STRING"::equalsIgnoreCase)
                        // Hudi 0.x does not record the type, and only text needs an input format.
                        .orElse(setting(properties, "input.dateformat").isPresent()));
    }

    /** The times that the generator may have read this column text as. */
    public Optional<Span> read(String text) {
        String type =
                setting(properties, "timestamp.type").orElse("DATE_STRING").toUpperCase(ENGLISH);
        if (!type.equals("DATE_STRING") && !type.equals("MIXED")) {
            return numberUnit()
                    .flatMap(unit -> Optional.ofNullable(Longs.tryParse(text)).map(unit::toMillis))
                    .map(millis -> new Span(millis, LongMath.saturatedAdd(millis, 1)));
        }
        Optional<String> format = inputFormat();
        return format.flatMap(TimeBuckets::pattern)
                .flatMap(input -> parse(input, text))
                .map(millis -> {
                    if (hasOffset(format.get())) {
                        return new Span(millis, millis + 1);
                    }
                    LocalDateTime time = LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), UTC);
                    return inZone(time, time.plus(1, ChronoUnit.MILLIS), zone("input.timezone"));
                });
    }

    /**
     * The function from a column's value, as text or null, to the text of its partition. It is empty unless the table
     * records every setting that the result depends on, and all of Hudi's writers agree on that result.
     */
    public Optional<UnaryOperator<String>> formatter(HudiType.Kind kind) {
        if (kind == HudiType.Kind.STRING) {
            return textFormatter();
        }
        ToLongFunction<String> number =
                kind == HudiType.Kind.DATE ? date -> LocalDate.parse(date).toEpochDay() : Long::parseLong;
        return numberUnit()
                .filter(unit -> zone.isPresent()
                        && (NUMBERS.contains(kind)
                                || (kind == HudiType.Kind.TIMESTAMP_MICROS && unit == TimeUnit.MICROSECONDS)))
                // Hudi takes a null for the number 1.
                .map(unit -> text -> zonedOutput.print(unit.toMillis(text == null ? 1 : number.applyAsLong(text))));
    }

    private Optional<UnaryOperator<String>> textFormatter() {
        Optional<ZoneId> inputZone = zone("input.timezone");
        // Without any zone, each writer parses and prints in its own, which cancels out unless the text has an offset.
        return inputFormat()
                .filter(format -> zone.isPresent() ? inputZone.isPresent() : inputZone.isEmpty() && !hasOffset(format))
                .flatMap(TimeBuckets::pattern)
                .map(format -> inZone(format, inputZone))
                .map(input -> text -> zonedOutput.print(input.parseMillis(text == null ? input.print(1) : text)));
    }

    private static DateTimeFormatter inZone(DateTimeFormatter format, Optional<ZoneId> zone) {
        return format.withZone(DateTimeZone.forTimeZone(TimeZone.getTimeZone(zone.orElse(UTC))));
    }

    /** A table with several input formats gives none, as it may not record the pattern that separates them. */
    private Optional<String> inputFormat() {
        return setting(properties, "input.dateformat").filter(pattern -> !pattern.contains(","));
    }

    private static boolean hasOffset(String format) {
        return format.replaceAll("'[^']*'", "").matches(".*[Zz].*");
    }

    private static Span inZone(LocalDateTime start, LocalDateTime end, Optional<ZoneId> zone) {
        return zone.map(known -> new Span(
                        start.atZone(known)
                                .withEarlierOffsetAtOverlap()
                                .toInstant()
                                .toEpochMilli(),
                        end.atZone(known).withLaterOffsetAtOverlap().toInstant().toEpochMilli()))
                .orElseGet(() -> new Span(
                        start.toInstant(UTC).toEpochMilli() - ANY_ZONE_MILLIS,
                        end.toInstant(UTC).toEpochMilli() + ANY_ZONE_MILLIS));
    }

    private Optional<ZoneId> zone(String specific) {
        return setting(properties, "timezone")
                .or(() -> setting(properties, specific))
                .map(id -> TimeZone.getTimeZone(id).toZoneId());
    }

    private static Optional<DateTimeFormatter> pattern(String format) {
        try {
            return Optional.of(DateTimeFormat.forPattern(format).withZoneUTC());
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }

    private static Optional<Long> parse(DateTimeFormatter format, String text) {
        try {
            return Optional.of(format.parseMillis(text));
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }
}
