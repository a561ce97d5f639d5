/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.table;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.hudinative.commit.index.NewIndexes;
import io.hudinative.format.type.HudiField;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.index.IndexDefinition;
import io.hudinative.metadata.index.SecondaryIndex;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.SchemaResolver;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.ColumnOrder;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.writer.plan.WriteMode;
import io.hudinative.writer.plan.WriteRules;
import io.hudinative.writer.schema.AvroColumns;
import io.trino.filesystem.Location;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A table that is about to be created, of table version 9.
 *
 * @param stated those of the properties that the statement itself gives
 */
public record NewTable(
        TableProperties properties,
        Map<String, String> stated,
        List<HudiField> columns,
        String avro,
        TableDefinition definition,
        Map<String, IndexDefinition> indexes) {
    /**
     * This fails if Hudi cannot have the table, or if we cannot write it.
     *
     * @param notes Trino's own properties, such as the table's comment
     */
    public static NewTable of(
            String name, TableSpec spec, Map<String, String> notes, Location location, String lockProvider) {
        spec.check();
        TableOptions.checkSettable(spec.options().keySet());
        List<HudiField> stored = spec.columns().stream()
                .sorted(comparingInt(column -> spec.partitionedBy().indexOf(column.name())))
                .toList();
        String avro = AvroColumns.ofNewTable(name, stored);
        Map<String, String> values = TableOptions.usual(spec, lockProvider);
        values.put("hoodie.table.name", name);
        values.put(SchemaResolver.CREATE_SCHEMA, avro);
        values.put(
                ColumnOrder.PROPERTY,
                spec.columns().stream().map(HudiField::name).collect(joining(",")));
        Map<String, String> stated = ImmutableMap.<String, String>builder()
                .putAll(notes)
                .putAll(spec.options())
                .buildOrThrow();
        values.putAll(stated);
        TableProperties properties = new TableProperties(Map.copyOf(values));
        TableOptions.checkValues(properties);
        TableDefinition definition = TableDefinition.of(properties, SchemaResolver.ofAvro(avro));
        NewIndexes indexes = new NewIndexes(properties);
        NewTable table = new NewTable(
                properties,
                stated,
                stored,
                avro,
                definition,
                properties.metadataPartitions().stream()
                        .flatMap(index -> indexes.define(index, definition.schema()).stream())
                        .collect(toImmutableMap(IndexDefinition::indexName, index -> index)));
        WriteRules rules = new WriteRules(location, properties, definition);
        rules.checkFiles();
        rules.checkInserts(WriteMode.STRICT, table.buckets());
        return table;
    }

    public Optional<BucketOptions> buckets() {
        return BucketOptions.of(properties.values());
    }

    /** Whether one commit can turn an existing table into this one, as the two have the same keys, folders and indexes. */
    public boolean hasLayoutOf(Snapshot table, Optional<BucketOptions> tableBuckets) {
        Function<TableDefinition, List<String>> layout = of -> Stream.of(
                        of.keys().fields(),
                        of.merge().orderingFields(),
                        of.partitioning().columns())
                .map(columns -> Lists.transform(columns, column -> column.dottedName() + " " + column.type())
                        .toString())
                .toList();
        Predicate<String> decisive = key -> key.matches(
                "hoodie\\.(table\\.(type|version|keygenerator.*|cdc.*|partial.*)|record\\.merge\\.(mode|property.*)|keygen\\..*|.*payload\\.class|datasource\\.write\\..*)");
        return layout.apply(definition).equals(layout.apply(table.definition()))
                && buckets().equals(tableBuckets)
                && properties.metadataPartitions().equals(table.properties().metadataPartitions())
                // A rollback could not bring another list of columns with statistics back.
                && table.properties()
                        .values()
                        .entrySet()
                        .containsAll(Maps.filterKeys(
                                        properties.values(),
                                        key -> key.matches(".*column\\.stats\\.(column\\.list|max.*)"))
                                .entrySet())
                && indexes.keySet().stream().noneMatch(index -> index.startsWith(SecondaryIndex.PREFIX))
                && Maps.filterKeys(properties.values(), decisive::test)
                        .equals(Maps.filterKeys(table.properties().values(), decisive::test));
    }
}
