/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.time;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.base.Strings;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Optional;

/**
 * A time on a table's timeline, which names an action or says when it completed. It is digits in the writer's zone, of
 * several lengths, and not always a date. So times are compared as text.
 */
public record InstantTime(@JsonValue String text) implements Comparable<InstantTime> {
    /** Sorts before every instant. */
    public static final InstantTime BEGINNING = new InstantTime("");

    private static final String ZEROS = "0000000000";
    private static final int DIGITS = 17;
    private static final int DIGITS_WITHOUT_MILLIS = 14;
    private static final DateTimeFormatter FORMAT = DateTimeFormatter.ofPattern("uuuuMMddHHmmssSSS");

    public InstantTime {
        requireNonNull(text, "text is null");
    }

    @JsonCreator
    public static InstantTime of(String text) {
        return new InstantTime(text);
    }

    public static InstantTime of(Instant moment, ZoneId zone) {
        // Four digits of the year keep the text in order.
        return of(moment.atZone(zone).getYear() < 1 ? ZEROS : FORMAT.format(moment.atZone(zone)));
    }

    /** Empty if it is no date. */
    public Optional<Instant> toInstant(ZoneId zone) {
        try {
            return Optional.of(LocalDateTime.parse(Strings.padEnd(withoutSuffix().text, DIGITS, '0'), FORMAT)
                    .atZone(zone)
                    .toInstant());
        } catch (DateTimeException _) {
            return Optional.empty();
        }
    }

    /** Whether it is that of a bootstrap or of an index's creation, which are no dates. */
    public boolean initial() {
        return text.startsWith(ZEROS);
    }

    /** The metadata table of table version 6 names its own actions by adding digits to a commit's time. */
    public InstantTime withoutSuffix() {
        return text.length() > DIGITS ? of(text.substring(0, DIGITS)) : this;
    }

    /** Some releases pad an old time, which has no milliseconds, with 999 when they write it again. */
    public InstantTime withoutPadding() {
        return text.length() == DIGITS && text.endsWith("999") ? of(text.substring(0, DIGITS_WITHOUT_MILLIS)) : this;
    }

    /** The text of the same length that sorts just before it, which need not be a date. */
    public InstantTime previous() {
        BigInteger number = text.isEmpty() ? BigInteger.ZERO : new BigInteger(text);
        return number.signum() == 0
                ? BEGINNING
                : of(Strings.padStart(number.subtract(BigInteger.ONE).toString(), text.length(), '0'));
    }

    public boolean isBefore(InstantTime other) {
        return compareTo(other) < 0;
    }

    public boolean isAfter(InstantTime other) {
        return compareTo(other) > 0;
    }

    @Override
    public int compareTo(InstantTime other) {
        return text.compareTo(other.text);
    }

    @Override
    public String toString() {
        return text;
    }
}
