/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.lang.Math.toIntExact;

import io.hudinative.adapter.ParquetCalls;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.internals.ChosenRows;
import io.trino.parquet.ParquetDataSource;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.parquet.PrimitiveField;
import io.trino.parquet.metadata.BlockMetadata;
import io.trino.parquet.metadata.PrunedBlockMetadata;
import io.trino.parquet.predicate.TupleDomainParquetPredicate;
import io.trino.parquet.reader.RowGroupInfo;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.internal.filter2.columnindex.ColumnIndexFilter;
import org.apache.parquet.internal.filter2.columnindex.ColumnIndexStore;
import org.apache.parquet.internal.filter2.columnindex.RowRanges;
import org.joda.time.DateTimeZone;
import org.roaringbitmap.RoaringBitmap;

/** Decides which rows of a row group to decode, from statistics, page indexes and the rows that are asked for. */
final class RowGroupPruner {
    private static final int MAX_DOMAIN_RANGES = 1000;
    // Rows are picked out singly only if at most one in this many is selected. A denser selection touches every page
    // anyway, and is faster to decode whole.
    private static final int SPARSE_ROWS_PER_SELECTED = 256;

    private final ParquetFile file;
    private final ParquetDataSource source;
    private final ParquetReaderOptions options;
    private final Map<List<String>, ColumnDescriptor> descriptors;
    private final TupleDomain<ColumnDescriptor> domain;
    private final TupleDomainParquetPredicate predicate;
    private final Set<ColumnPath> filtered;

    /** @param ranges the rows to decode, numbered within the row group, or empty to decode all of them */
    record Plan(RowGroupInfo group, ParquetDataSource source, Optional<RowRanges> ranges) {}

    RowGroupPruner(
            ParquetFile file,
            ParquetDataSource source,
            ParquetReaderOptions options,
            List<PrimitiveField> leaves,
            Map<ColumnDescriptor, Domain> domains) {
        this.file = file;
        this.source = source;
        this.options = options;
        this.descriptors = leaves.stream()
                .map(PrimitiveField::getDescriptor)
                .collect(toImmutableMap(leaf -> List.of(leaf.getPath()), leaf -> leaf, (first, _) -> first));
        this.domain = options.isIgnoreStatistics()
                ? TupleDomain.all()
                : TupleDomain.withColumnDomains(domains).simplify(MAX_DOMAIN_RANGES);
        this.predicate = new TupleDomainParquetPredicate(domain, List.copyOf(domains.keySet()), DateTimeZone.UTC);
        this.filtered = domains.keySet().stream()
                .map(leaf -> ColumnPath.get(leaf.getPath()))
                .collect(toImmutableSet());
    }

    /**
     * Plans the read of a row group, or returns empty if it has no wanted row. Only the file's rows from {@code start}
     * up to but excluding {@code end} are considered.
     */
    Optional<Plan> plan(BlockMetadata group, int start, int end, Optional<RoaringBitmap> only) throws IOException {
        int first = toIntExact(group.fileRowCountOffset());
        int from = Math.max(start, first);
        int to = toIntExact(Math.min(end, first + group.rowCount()));
        Optional<RoaringBitmap> rows = only.map(all -> from < to ? all.selectRange(from, to) : new RoaringBitmap());
        if (from >= to || rows.filter(RoaringBitmap::isEmpty).isPresent()) {
            return Optional.empty();
        }
        PrunedBlockMetadata chunks =
                PrunedBlockMetadata.createPrunedColumnsMetadata(group, source.getId(), descriptors);
        Optional<ColumnIndexStore> indexes = options.isUseColumnIndex() && !descriptors.isEmpty()
                ? PageIndexes.of(file, source, group, filtered)
                : Optional.empty();

        if (!domain.isAll()
                && !ParquetCalls.mayMatch(
                        predicate,
                        chunks,
                        source,
                        descriptors,
                        domain,
                        indexes,
                        file.footer().encrypted()
                                ? Optional.empty()
                                : ParquetCalls.bloomFilters(source, group, domain, options),
                        MAX_DOMAIN_RANGES,
                        file.ciphers())) {
            return Optional.empty();
        }
        if (file.footer().encrypted()) {
            // CheckedChunks cannot parse encrypted page headers, and the cipher verifies the pages anyway.
            return Optional.of(new Plan(new RowGroupInfo(chunks, first, indexes), source, Optional.empty()));
        }
        // Under a predicate, only the predicate's own columns are certain to be read in full.
        CheckedChunks inflated = new CheckedChunks(
                group,
                path -> (only.isEmpty() || indexes.isPresent()) && (domain.isAll() || filtered.contains(path)),
                options);
        RowGroupInfo info = new RowGroupInfo(
                PrunedBlockMetadata.createPrunedColumnsMetadata(inflated.group(), source.getId(), descriptors),
                first,
                indexes);
        if (indexes.isEmpty()) {
            return Optional.of(new Plan(info, inflated.source(source), Optional.empty()));
        }
        RowRanges ranges = requested(group, from, to, rows);
        Optional<FilterPredicate> filter =
                domain.isAll() ? Optional.empty() : predicate.toParquetFilter(DateTimeZone.UTC);
        if (filter.isPresent()) {
            ranges = RowRanges.intersection(
                    ranges,
                    ColumnIndexFilter.calculateRowRanges(
                            FilterCompat.get(filter.get()), indexes.get(), filtered, group.rowCount()));
        }
        if (ranges.rowCount() == 0) {
            return Optional.empty();
        }
        Optional<RowRanges> some = ranges.rowCount() < group.rowCount() ? Optional.of(ranges) : Optional.empty();
        return Optional.of(new Plan(info, inflated.source(source), some));
    }

    private static RowRanges requested(BlockMetadata group, int from, int to, Optional<RoaringBitmap> rows) {
        int first = toIntExact(group.fileRowCountOffset());
        if (rows.isPresent() && (rows.get().getLongCardinality() - 1) * SPARSE_ROWS_PER_SELECTED <= to - from) {
            int[] offsets = rows.get().stream().map(row -> row - first).toArray();
            return ChosenRows.ranges(group.rowCount(), offsets, offsets);
        }
        int low = rows.map(RoaringBitmap::first).orElse(from);
        int high = rows.map(RoaringBitmap::last).orElse(to - 1);
        return ChosenRows.ranges(group.rowCount(), new int[] {low - first}, new int[] {high - first});
    }
}
