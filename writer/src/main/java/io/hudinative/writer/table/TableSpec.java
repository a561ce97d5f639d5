/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.table;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static java.util.Locale.ENGLISH;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import io.hudinative.commit.index.FileIndexes;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.index.SecondaryIndex;
import io.hudinative.metadata.partition.PartitionLayout;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.TableDefinition;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * A table as {@code CREATE TABLE} describes it.
 *
 * @param indexes is empty for the usual ones
 * @param options Hudi's own options, which go into hoodie.properties
 */
public record TableSpec(
        List<HudiField> columns,
        boolean mergeOnRead,
        List<String> primaryKey,
        List<String> orderingFields,
        List<String> partitionedBy,
        Optional<List<String>> indexes,
        Optional<Integer> bucketCount,
        Map<String, String> options) {
    private static final int MAX_BUCKETS = 100_000;

    /** Describes an existing table, so that {@link NewTable} makes an empty one that behaves alike. */
    public static TableSpec of(Snapshot table, Optional<BucketOptions> buckets) {
        TableDefinition definition = table.definition();
        Function<List<ColumnReference>, List<String>> names =
                columns -> columns.stream().map(ColumnReference::toString).toList();
        TableSpec plain = new TableSpec(
                definition.schema().fields().stream()
                        .filter(field -> !MetaColumns.contains(field.name()))
                        .toList(),
                table.properties().mergeOnRead(),
                names.apply(definition.keys().fields()),
                names.apply(definition.merge().orderingFields()),
                names.apply(definition.partitioning().columns()),
                Optional.empty(),
                buckets.flatMap(options -> options.count().stream().boxed().findFirst()),
                Map.of());
        List<String> indexes = table.properties().metadataPartitions().stream()
                .flatMap(index -> shownName(table, index).stream())
                .sorted()
                .toList();
        TableSpec indexed = plain.with(Optional.of(indexes).filter(not(plain.wantedIndexes()::equals)), Map.of());
        return indexed.with(indexed.indexes(), TableOptions.unusual(table, buckets, indexed));
    }

    private static Optional<String> shownName(Snapshot table, String index) {
        if (index.startsWith(SecondaryIndex.PREFIX)) {
            return table.index(index)
                    .flatMap(metadata -> metadata.definition(index))
                    .map(definition -> SecondaryIndex.PREFIX
                            + definition.sourceFields().getFirst().toLowerCase(ENGLISH));
        }
        return Optional.of(index)
                .filter(Set.of(ColumnStatsIndex.PARTITION, RecordIndex.PARTITION, FileIndexes.BLOOM_FILTERS)::contains);
    }

    private TableSpec with(Optional<List<String>> otherIndexes, Map<String, String> otherOptions) {
        return new TableSpec(
                columns,
                mergeOnRead,
                primaryKey,
                orderingFields,
                partitionedBy,
                otherIndexes,
                bucketCount,
                otherOptions);
    }

    /** Returns columns' names in the letter case of the schema. SQL ignores that, but Hudi does not. */
    String exactNames(List<String> names) {
        return names.stream()
                .map(name -> ColumnReference.find(HudiType.struct(columns), name)
                        .map(ColumnReference::dottedName)
                        .orElse(name))
                .collect(joining(","));
    }

    List<String> wantedIndexes() {
        return indexes.orElse(
                primaryKey.isEmpty() || bucketCount.isPresent()
                        ? List.of(ColumnStatsIndex.PARTITION)
                        : List.of(ColumnStatsIndex.PARTITION, RecordIndex.PARTITION));
    }

    /** Fails unless Hudi can have such a table. */
    void check() {
        Set<HudiType.Kind> spelled = PartitionLayout.PLAINLY_SPELLED;
        checkColumns(
                "primary_key",
                primaryKey,
                type -> spelled.contains(type.kind()),
                "varchar, an integer, a decimal, a date or a boolean");
        checkColumns(
                "partitioned_by",
                partitionedBy,
                type -> spelled.contains(type.kind()),
                "varchar, an integer, a decimal, a date or a boolean");
        checkColumns(
                "ordering_fields",
                orderingFields,
                type -> !type.nested() && type.kind() != HudiType.Kind.BYTES,
                "a number, a text, a date or a timestamp");
        require(columns.size() > partitionedBy.size(), "The table needs a column that is not in partitioned_by");
        bucketCount.ifPresent(count -> {
            require(count > 0 && count <= MAX_BUCKETS, "bucket_count must be between 1 and " + MAX_BUCKETS);
            require(!primaryKey.isEmpty(), "bucket_count needs a primary_key, whose hash picks a row's bucket");
        });
        require(
                wantedIndexes().contains(RecordIndex.PARTITION)
                        || wantedIndexes().stream().noneMatch(index -> index.startsWith(SecondaryIndex.PREFIX)),
                "A secondary index needs record_index among the indexes");
    }

    private void checkColumns(String property, List<String> names, Predicate<HudiType> allowed, String types) {
        require(Set.copyOf(names).size() == names.size(), property + " names a column twice");
        for (String name : names) {
            Optional<ColumnReference> column = ColumnReference.find(HudiType.struct(columns), name);
            require(column.isPresent(), "%s names '%s', which is not a column of the table".formatted(property, name));
            require(
                    allowed.test(column.orElseThrow().type()),
                    "The column %s in %s must be %s".formatted(name, property, types));
        }
    }

    static void require(boolean condition, String message) {
        if (!condition) {
            throw new TrinoException(INVALID_TABLE_PROPERTY, message);
        }
    }
}
