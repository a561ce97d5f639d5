/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.internals;

import io.trino.parquet.predicate.TupleDomainParquetPredicate;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.internal.filter2.columnindex.ColumnIndexFilter;
import org.apache.parquet.internal.filter2.columnindex.RowRanges;
import org.joda.time.DateTimeZone;

/**
 * Makes Trino's Parquet reader return exactly these rows of a row group. It takes row ranges only as the result of
 * a filter over the page indexes, so this is a filter whose result is known.
 */
public final class ChosenRows extends TupleDomainParquetPredicate implements FilterPredicate {
    private final RowRanges ranges;
    private boolean taken;

    public ChosenRows(RowRanges ranges) {
        super(TupleDomain.all(), List.of(), DateTimeZone.UTC);
        this.ranges = ranges;
    }

    @Override
    public Optional<FilterPredicate> toParquetFilter(DateTimeZone zone) {
        return Optional.of(this);
    }

    // The other visitors rewrite filters, and have nothing to change in this one.
    @SuppressWarnings("unchecked")
    @Override
    public <R> R accept(Visitor<R> visitor) {
        taken |= visitor instanceof ColumnIndexFilter;
        return (R) (visitor instanceof ColumnIndexFilter ? ranges : this);
    }

    /** Whether a reader has asked for the ranges. One that has not would return other rows than the chosen ones. */
    public boolean taken() {
        return taken;
    }

    /** Builds row ranges. Parquet makes them only from a page index, so each run of rows poses as a page. */
    public static RowRanges ranges(long rowCount, int[] firstRows, int[] lastRows) {
        return RowRanges.create(rowCount, IntStream.range(0, firstRows.length).iterator(), new OffsetIndex() {
            @Override
            public int getPageCount() {
                return firstRows.length;
            }

            @Override
            public long getFirstRowIndex(int run) {
                return firstRows[run];
            }

            @Override
            public long getLastRowIndex(int run, long total) {
                return lastRows[run];
            }

            @Override
            public long getOffset(int run) {
                throw new UnsupportedOperationException();
            }

            @Override
            public int getCompressedPageSize(int run) {
                throw new UnsupportedOperationException();
            }
        });
    }
}
