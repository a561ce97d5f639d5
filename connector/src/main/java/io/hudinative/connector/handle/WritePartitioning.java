/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import static io.trino.spi.type.BigintType.BIGINT;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.airlift.slice.Slice;
import io.airlift.slice.XxHash64;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.BucketLayout;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.table.TableDefinition;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.SqlRow;
import io.trino.spi.connector.BucketFunction;
import io.trino.spi.connector.ConnectorPartitioningHandle;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Sends the rows of one partition, or of one bucket, to one sink, so that each file group is written once. A sink that
 * gets another's rows all the same leaves them to the coordinator, which is slower and just as right.
 *
 * @param routingColumns how many of the first channels are partition columns. The others are the hash fields of the buckets
 * @param buckets the table's bucket count, or zero
 * @param byRowId whether the only channel is the {@link RowIds row id}
 */
public record WritePartitioning(int routingColumns, int buckets, boolean byRowId)
        implements ConnectorPartitioningHandle {
    public static List<ColumnReference> routingColumns(TableDefinition table) {
        return table.partitioning().columns().stream()
                .filter(column -> column.depth() == 0 && table.partitioning().spells(column))
                .toList();
    }

    public static WritePartitioning ofUpdates(TableDefinition table, Optional<BucketOptions> options) {
        return new WritePartitioning(
                0,
                hashFields(table, options).isEmpty()
                        ? 0
                        : options.orElseThrow().count().orElseThrow(),
                true);
    }

    public static ConnectorTableLayout ofInserts(TableDefinition table, Optional<BucketOptions> options) {
        List<ColumnReference> routing = routingColumns(table);
        List<ColumnReference> columns = ImmutableList.copyOf(Iterables.concat(routing, hashFields(table, options)));
        // Trino wants a column even where all rows go to one sink.
        List<ColumnReference> named =
                columns.isEmpty() ? List.of(table.columns().getLast()) : columns;
        return new ConnectorTableLayout(
                new WritePartitioning(routing.size(), ofUpdates(table, options).buckets(), false),
                Lists.transform(named, ColumnReference::toString),
                false);
    }

    private static List<ColumnReference> hashFields(TableDefinition table, Optional<BucketOptions> options) {
        return options.filter(index -> index.count().isPresent())
                .flatMap(index -> index.fields(table.keys()))
                .filter(fields -> fields.stream()
                        .allMatch(field -> field.depth() == 0
                                && !table.partitioning().columns().contains(field)))
                .orElse(List.of());
    }

    public BucketFunction function(List<Type> types, int sinks) {
        return (page, position) -> {
            long route;
            long bucket;
            if (byRowId) {
                SqlRow id = RowIds.TYPE.getObject(page.getBlock(0), position);
                route = BIGINT.getLong(id.getRawFieldBlock(0), id.getRawIndex());
                bucket = buckets == 0 ? 0 : BIGINT.getLong(id.getRawFieldBlock(1), id.getRawIndex());
            } else {
                route = route(types.subList(0, routingColumns), page, position);
                bucket = buckets == 0 ? 0 : bucket(types, page, position);
            }
            return Math.floorMod(XxHash64.hash(route) + bucket, sinks);
        };
    }

    static long route(List<Type> types, Page values, int position) {
        long hash = 0;
        for (int channel = 0; channel < types.size(); channel++) {
            Type type = types.get(channel);
            Block block = values.getBlock(channel);
            hash *= 31;
            if (!block.isNull(position) && type.getJavaType() == Slice.class) {
                hash += XxHash64.hash(type.getSlice(block, position));
            } else if (!block.isNull(position) && type.getJavaType() == long.class) {
                hash += type.getLong(block, position);
            }
        }
        return hash;
    }

    private int bucket(List<Type> types, Page page, int position) {
        List<String> texts = IntStream.range(routingColumns, types.size())
                .mapToObj(channel -> TypeUtils.readNativeValue(types.get(channel), page.getBlock(channel), position))
                .map(value -> value instanceof Slice text ? text.toStringUtf8() : String.valueOf(value))
                .toList();
        return BucketLayout.bucket(texts.hashCode(), buckets);
    }
}
