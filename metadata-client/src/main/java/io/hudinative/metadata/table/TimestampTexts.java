/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.table;

import static com.google.common.collect.ImmutableList.toImmutableList;

import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** How Spark's bulk insert, and any writer with consistent logical timestamps, prints an instant in a record key. */
final class TimestampTexts {

    // A timestamp is printed in the zone of the writer's JVM, which no file records, so every zone must be tried.
    static final List<ZoneRules> EVERY_ZONE = ZoneId.getAvailableZoneIds().stream()
            .sorted()
            .map(id -> ZoneId.of(id).getRules())
            .distinct()
            .collect(toImmutableList());

    private static final DateTimeFormatter FORMAT = new DateTimeFormatterBuilder()
            .appendPattern("uuuu-MM-dd HH:mm:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 1, 3, true)
            .toFormatter(Locale.ROOT);

    private TimestampTexts() {}

    static Stream<String> of(long micros, List<ZoneRules> zones) {
        Instant instant = Instant.ofEpochMilli(micros / 1000);
        return zones.stream()
                .map(zone -> zone.getOffset(instant))
                .distinct()
                .map(offset -> FORMAT.format(instant.atOffset(offset)));
    }
}
