/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.page;

import static io.trino.spi.type.BigintType.BIGINT;
import static java.util.Locale.ENGLISH;
import static java.util.function.Predicate.not;

import com.google.common.collect.Maps;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.trino.spi.connector.SourcePage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToIntBiFunction;
import java.util.stream.Stream;

/**
 * Columns that say where a row is stored. No file holds them, but a caller can request their {@link #column} like any
 * other. All are of type bigint and count from zero.
 *
 * <p>{@link #LOG_BLOCK} and {@link #NUMBER} together identify a row within its slice. For example, if the fourth record
 * of the first log block updates row 70 of the base file, the merged row has the log block 0, the number 3 and the base
 * row 70. A row that is combined from several versions has the place of one of its log records.
 */
public enum RowPlace {
    /** The index of the row's log block among the slice's committed blocks, or null for a row of the base file. */
    LOG_BLOCK,
    /** The row's number within its base file or log block. */
    NUMBER,
    /**
     * The position that a log must record to update or delete the row: the row's own number if it is in the base file,
     * and otherwise the number of the base row that it replaces. For a row from a log, it is null unless every log
     * block of the slice records positions, because only then is the slice merged by position.
     */
    BASE_ROW;

    private static final Map<ColumnReference, RowPlace> BY_COLUMN =
            Maps.uniqueIndex(List.of(values()), RowPlace::column);

    public ColumnReference column() {
        return ColumnReference.of(
                HudiField.of("$place_" + name().toLowerCase(ENGLISH), HudiType.of(HudiType.Kind.LONG)));
    }

    public static Optional<RowPlace> of(ColumnReference column) {
        return Optional.ofNullable(BY_COLUMN.get(column));
    }

    /** Returns the columns that are not places, and so have to be read. */
    public static List<ColumnReference> dataColumns(List<ColumnReference> columns) {
        return columns.stream().filter(not(BY_COLUMN::containsKey)).toList();
    }

    /** Returns the columns followed by {@link #NUMBER}, for pages that {@link #number} is applied to. */
    public static List<ColumnReference> withNumber(List<ColumnReference> columns) {
        return Stream.concat(columns.stream(), Stream.of(NUMBER.column())).toList();
    }

    /** Returns the number of a row, from a page whose last column is {@link #NUMBER}. */
    public static int number(SourcePage page, int position) {
        return (int) BIGINT.getLong(page.getBlock(page.getChannelCount() - 1), position);
    }

    /**
     * Turns pages of the {@link #dataColumns} into pages of all the columns.
     *
     * @param places gives a place of the stream's n-th row, or a negative number for null
     */
    public static PageStream addTo(
            PageStream pages, List<ColumnReference> columns, ToIntBiFunction<RowPlace, Integer> places) {
        List<ColumnReference> data = dataColumns(columns);
        if (data.size() == columns.size()) {
            return pages;
        }
        AtomicInteger rowsSeen = new AtomicInteger();
        return pages.map(page -> {
            int count = page.getPositionCount();
            int first = rowsSeen.getAndAdd(count);
            return new LazyPage(
                    count,
                    columns.size(),
                    channel -> of(columns.get(channel))
                            .map(place -> Blocks.numbers(count, position -> places.applyAsInt(place, first + position)))
                            .orElseGet(() -> page.getBlock(data.indexOf(columns.get(channel)))));
        });
    }
}
