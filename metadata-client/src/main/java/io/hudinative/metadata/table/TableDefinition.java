/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.table;

import static com.google.common.collect.ImmutableList.toImmutableList;

import io.hudinative.format.fact.FactShelf;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.partition.PartitionLayout;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.schema.SchemaHistory;
import io.hudinative.metadata.schema.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All that a worker needs to know about a table to read one of its slices.
 *
 * @param schema the columns, with the meta columns first and, unless Trino created the table, the partition columns last
 * @param payloadInput present only if the table has a payload class of the user's
 * @param appendableLogs whether commits can append to an existing log, so that it can be longer than its recorded size
 */
public record TableDefinition(
        HudiType schema,
        SchemaHistory history,
        RecordKeys keys,
        MergeRules merge,
        PartitionLayout partitioning,
        Optional<PayloadInput> payloadInput,
        Optional<String> bootstrapSource,
        boolean appendableLogs) {

    /** The table's Avro schema and its settings, as a payload class receives them. */
    public record PayloadInput(String avroSchema, Map<String, String> properties) {}

    public static TableDefinition of(TableProperties properties, TableSchema tableSchema) {
        HudiType stored = tableSchema.type();
        List<String> partitionNames = PartitionLayout.fieldNames(properties);
        List<HudiField> columns = new ArrayList<>(stored.fields());
        for (String name : partitionNames) {
            Optional<HudiField> column = stored.field(name);
            if (column.isPresent()) {
                columns.remove(column.get());
                columns.add(column.get());
            } else if (ColumnReference.find(stored, name).isEmpty()) {
                columns.add(HudiField.of(name, HudiType.STRING));
            }
        }
        ColumnOrder.sort(columns, properties);
        HudiType schema = HudiType.struct(columns);
        MergeRules merge = MergeRulesParser.parse(properties, schema);
        return new TableDefinition(
                schema,
                tableSchema.history(),
                RecordKeys.of(properties, schema),
                merge,
                PartitionLayout.of(properties, schema),
                merge.payloadClass()
                        .flatMap(_ -> tableSchema.avro())
                        .map(avro -> new PayloadInput(avro, properties.values())),
                properties.bootstrapSource(),
                !properties.hasCompletionTimes());
    }

    /** Returns the definition for reading records that already have the present schema. */
    public TableDefinition withoutHistory() {
        return new TableDefinition(
                schema, SchemaHistory.NONE, keys, merge, partitioning, payloadInput, bootstrapSource, appendableLogs);
    }

    /**
     * Returns the definition under which a slice merges as it does in Hudi 0.x. It is empty if Hudi 0.x cannot read the
     * table, or merges it as we do.
     */
    public Optional<TableDefinition> inOldReaders(TableProperties properties) {
        return MergeRulesParser.ofOldReaders(properties, schema, merge)
                .map(rules -> new TableDefinition(
                        schema, history, keys, rules, partitioning, payloadInput, bootstrapSource, appendableLogs));
    }

    /**
     * Returns the access for facts about merged rows. Those that a payload class has computed stay in memory, because
     * the class may be another after a restart.
     */
    public TableAccess forMergedFacts(TableAccess table) {
        return merge.computesValues() ? table.withShelf(FactShelf.NONE) : table;
    }

    public ColumnReference column(String name) {
        return ColumnReference.find(schema, name)
                .orElseThrow(() -> new IllegalArgumentException("No such column: " + name));
    }

    public List<ColumnReference> columns() {
        return schema.fields().stream().map(ColumnReference::of).collect(toImmutableList());
    }
}
