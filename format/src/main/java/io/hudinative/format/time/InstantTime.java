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
 * A time on a table's timeline, such as {@code 20261225134125035}. Hudi names each action, which it calls an instant,
 * by the time at which it was requested, and records its completion in the same form.
 *
 * <p>The digits are a local time in the writer's zone. They come in several lengths and are not always a valid date, so
 * times are compared as text, as Hudi does.
 */
public record InstantTime(@JsonValue String text) implements Comparable<InstantTime> {
    /** A time that sorts before every instant. */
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
        // A year before 1 would be formatted out of order, so it maps to a time that precedes every date.
        return of(moment.atZone(zone).getYear() < 1 ? ZEROS : FORMAT.format(moment.atZone(zone)));
    }

    /** Returns the moment that this time means in the zone, or empty if its digits are not a valid date. */
    public Optional<Instant> toInstant(ZoneId zone) {
        try {
            return Optional.of(LocalDateTime.parse(Strings.padEnd(withoutSuffix().text, DIGITS, '0'), FORMAT)
                    .atZone(zone)
                    .toInstant());
        } catch (DateTimeException _) {
            return Optional.empty();
        }
    }

    /**
     * Returns whether this is a reserved time such as {@code 00000000000000002}, which Hudi gives to a bootstrap and to
     * the creation of an index.
     */
    public boolean initial() {
        return text.startsWith(ZEROS);
    }

    /**
     * Returns the first 17 digits. In table version 6, the metadata table names its own actions, such as compactions,
     * by appending digits to the time of a commit.
     */
    public InstantTime withoutSuffix() {
        return text.length() > DIGITS ? of(text.substring(0, DIGITS)) : this;
    }

    /**
     * Removes a trailing 999 from a time of 17 digits. Old instants have no milliseconds, and some Hudi releases pad
     * them in that way when they write them again.
     */
    public InstantTime withoutPadding() {
        return text.length() == DIGITS && text.endsWith("999") ? of(text.substring(0, DIGITS_WITHOUT_MILLIS)) : this;
    }

    /** Returns the time of the same length that sorts just before this one. It need not be a valid date. */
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
