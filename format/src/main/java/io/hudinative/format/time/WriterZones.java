/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.time;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The time zones that a table's writer may have been in. Java starts a properties file with the writer's local time,
 * and Hudi adds the same moment in UTC. Unlike a file's modification time, these comments survive a copy:
 *
 * <pre>
 * #Updated at 2026-12-30T05:25:37.859Z
 * #Tue Dec 29 21:25:37 PST 2026
 * </pre>
 *
 * @param zones empty if the file has no such comment, and several where an abbreviation such as CST is ambiguous
 */
public record WriterZones(Set<ZoneId> zones) {
    private static final Pattern LOCAL_TIME =
            Pattern.compile("^#\\w{3} (\\w{3} \\d\\d \\d\\d:\\d\\d:\\d\\d) (\\S+) (\\d{4})$", Pattern.MULTILINE);
    private static final Pattern UTC_TIME = Pattern.compile("^#.* (\\d{4}-\\S+Z)$", Pattern.MULTILINE);
    private static final DateTimeFormatter FORMAT = DateTimeFormatter.ofPattern("MMM dd HH:mm:ss uuuu", Locale.US);
    // The writer reads its clock once for each of the two comments, so they may differ slightly.
    private static final Duration SAME_MOMENT = Duration.ofMinutes(5);

    public static WriterZones ofProperties(String content) {
        Matcher local = LOCAL_TIME.matcher(content);
        Matcher utc = UTC_TIME.matcher(content);
        try {
            return new WriterZones(
                    local.find()
                            ? matchingZones(
                                    local.group(2),
                                    LocalDateTime.parse(local.group(1) + " " + local.group(3), FORMAT),
                                    utc.find() ? Optional.of(Instant.parse(utc.group(1))) : Optional.empty())
                            : Set.of());
        } catch (DateTimeException _) {
            // A comment that someone has edited must not make the table unreadable.
            return new WriterZones(Set.of());
        }
    }

    private static Set<ZoneId> matchingZones(String abbreviation, LocalDateTime local, Optional<Instant> utc) {
        if (abbreviation.matches("UTC|GMT[+-].*")) {
            return Set.of(ZoneId.of(abbreviation));
        }
        List<ZoneId> possible = ZoneId.getAvailableZoneIds().stream()
                .filter(id -> !id.startsWith("SystemV/"))
                .map(ZoneId::of)
                .filter(zone -> utc.isEmpty() || isSameMoment(local, LocalDateTime.ofInstant(utc.get(), zone)))
                .toList();
        Set<ZoneId> named = possible.stream()
                .filter(zone -> abbreviation(zone, local).equals(abbreviation))
                .collect(toImmutableSet());
        // Another release of Java may abbreviate a zone differently. The offset then still narrows it down.
        return named.isEmpty() && utc.isPresent() ? Set.copyOf(possible) : named;
    }

    private static boolean isSameMoment(LocalDateTime first, LocalDateTime second) {
        return Duration.between(first, second).abs().compareTo(SAME_MOMENT) < 0;
    }

    private static String abbreviation(ZoneId zone, LocalDateTime local) {
        boolean summer = zone.getRules().isDaylightSavings(local.atZone(zone).toInstant());
        return TimeZone.getTimeZone(zone).getDisplayName(summer, TimeZone.SHORT, Locale.US);
    }

    /** Returns the offsets from UTC that a clock in one of the zones can have had when it showed this time. */
    public Set<ZoneOffset> offsetsAt(LocalDateTime time) {
        return zones.stream()
                .flatMap(zone -> zone.getRules().getValidOffsets(time).stream())
                .collect(toImmutableSet());
    }
}
