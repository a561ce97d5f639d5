/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.schema.ChangeColumns;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.summary.Folder;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.page.LazyPage;
import io.hudinative.reader.page.PageStream;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeUtils;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Puts a split's pages together. Most columns come from the slice's files, but a partition column may come from the
 * folder's path, and a hidden column describes the files themselves.
 */
record ColumnSources(
        ReadContext context, FileSlice slice, List<PartitionValue> constants, List<HudiColumnHandle> columns) {
    /**
     * Reads the rows that pass a filter on partition columns. Where the path gives a column's value, one test settles
     * all rows. Any other column of the filter is read and tested row by row.
     */
    PageStream read(TupleDomain<ColumnReference> filter, Function<List<ColumnReference>, PageStream> reader) {
        TupleDomain<ColumnReference> remainder =
                filter.isAll() ? filter : Folder.of(constants).remainderOf(filter);
        if (remainder.isNone() || remainder.isAll()) {
            return remainder.isNone() ? PageStream.EMPTY : read(reader);
        }
        Map<HudiColumnHandle, Domain> domains =
                remainder.transformKeys(HudiColumnHandle::of).getDomains().orElseThrow();
        List<HudiColumnHandle> all =
                ImmutableList.copyOf(Iterables.concat(columns, Sets.difference(domains.keySet(), Set.copyOf(columns))));
        return new ColumnSources(context, slice, constants, all)
                .read(reader)
                .map(page -> {
                    domains.forEach((column, domain) -> retain(page, all.indexOf(column), domain));
                    return new LazyPage(page.getPositionCount(), columns.size(), page::getBlock);
                })
                .nonEmpty();
    }

    private static void retain(SourcePage page, int channel, Domain domain) {
        Block values = page.getBlock(channel);
        int[] kept = IntStream.range(0, page.getPositionCount())
                .filter(position ->
                        domain.includesNullableValue(TypeUtils.readNativeValue(domain.getType(), values, position)))
                .toArray();
        page.selectPositions(kept, 0, kept.length);
    }

    /** @param reader opens the slice for the columns that its files must give */
    PageStream read(Function<List<ColumnReference>, PageStream> reader) {
        List<Optional<Block>> values = columns.stream().map(this::constant).toList();
        List<ColumnReference> stored = IntStream.range(0, columns.size())
                .filter(channel -> values.get(channel).isEmpty())
                .mapToObj(channel -> columns.get(channel).column())
                .toList();
        PageStream pages = reader.apply(stored);
        int[] channels = columns.stream()
                .mapToInt(column -> stored.indexOf(column.column()))
                .toArray();
        return stored.size() == columns.size() ? pages : pages.withConstants(channels, values);
    }

    private Optional<Block> constant(HudiColumnHandle column) {
        if (column.hidden().isPresent()) {
            return Optional.of(column.hidden().get().value(context.table().storage(), context.definition(), slice));
        }
        Optional<Block> value = constants.stream()
                .filter(known -> known.column().equals(column.column()))
                .findFirst()
                .map(known -> known.value().asBlock());
        HudiType schema = context.definition().schema();
        if (value.isEmpty()
                && schema.field(column.column().root().name()).isEmpty()
                && !ChangeColumns.ALL.contains(column.column())) {
            throw context.unsupported(
                    "the metastore's partition column %s, but the path %s does not have one folder for each such column"
                            .formatted(column, slice.firstFile().path()));
        }
        return value;
    }
}
