/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.pushdown;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Comparators;
import io.airlift.slice.Slice;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.UuidType;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Works out which texts a cast may read as certain values, so that a filter on the cast can prune by the text. */
final class Spellings {
    private static final int MAX_VALUES = 1000;
    private static final int LETTERS_IN_EITHER_CASE = 4;
    private static final long FIRST_PLAIN_DAY = LocalDate.of(1002, 1, 1).toEpochDay();
    private static final long LAST_PLAIN_DAY = LocalDate.of(8997, 12, 31).toEpochDay();

    private Spellings() {}

    /**
     * Returns ranges that hold the usual text of each UUID, with its letters in either case. Both cases of the first
     * few letters are listed, which keeps the ranges narrow.
     */
    static Optional<ValueSet> ofUuids(ValueSet uuids) {
        if (!uuids.isDiscreteSet() || uuids.getDiscreteSet().size() > MAX_VALUES) {
            return Optional.empty();
        }
        return Optional.of(ValueSet.ofRanges(uuids.getDiscreteSet().stream()
                .flatMap(uuid ->
                        cases("", UuidType.trinoUuidToJavaUuid((Slice) uuid).toString(), LETTERS_IN_EITHER_CASE))
                .toList()));
    }

    private static Stream<Range> cases(String start, String rest, int letters) {
        int end = CharMatcher.inRange('a', 'f').indexIn(rest) + 1;
        if (letters == 0 || end == 0) {
            return Stream.of(Range.range(
                    VARCHAR, utf8Slice(start + rest.toUpperCase(ENGLISH)), true, utf8Slice(start + rest), true));
        }
        return Stream.of(rest.substring(0, end), rest.substring(0, end).toUpperCase(ENGLISH))
                .flatMap(next -> cases(start + next, rest.substring(end), letters - 1));
    }

    /**
     * Returns all texts but those that surely spell a date just outside the range. For {@code CAST(c AS date)}, Trino
     * works out the texts of single dates itself, but it bounds a range only by years, and lets the year before it
     * pass. This narrows the ends of a range to the day and the month. A date's text may have spaces around it, a sign,
     * and a month or day of one digit, so {@code '2026-3-1'} must still pass {@code <= DATE '2026-03-20'}.
     */
    static ValueSet ofDates(Range dates) {
        Optional<LocalDate> first = dates.getLowValue().flatMap(day -> plainDate((long) day));
        Optional<LocalDate> last = dates.getHighValue().flatMap(day -> plainDate((long) day));
        List<Range> others = new ArrayList<>();
        first.ifPresent(day -> {
            // Text of the same year that sorts before the first day's usual text spells an earlier day.
            others.add(between((day.getYear() - 1) + "-", (day.getYear() - 1) + "."));
            others.add(between(day.getYear() + "-", day.toString()));
        });
        last.ifPresent(day -> {
            String nextMonth = String.format(Locale.ROOT, "%d-%02d", day.getYear(), day.getMonthValue() + 1);
            if (day.getMonthValue() < 9) {
                others.add(between(nextMonth, day.getYear() + "-1"));
            }
            others.add(between(Comparators.max(nextMonth, day.getYear() + "-10"), day.getYear() + "-14"));
        });
        return others.isEmpty()
                ? ValueSet.all(VARCHAR)
                : ValueSet.ofRanges(others).complement();
    }

    private static Optional<LocalDate> plainDate(long day) {
        return day >= FIRST_PLAIN_DAY && day <= LAST_PLAIN_DAY
                ? Optional.of(LocalDate.ofEpochDay(day))
                : Optional.empty();
    }

    private static Range between(String first, String end) {
        return Range.range(VARCHAR, utf8Slice(first), true, utf8Slice(end), false);
    }
}
