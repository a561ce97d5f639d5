/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static java.util.Comparator.comparingInt;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.table.TableDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Spark takes a metastore table's columns from JSON in the entry's parameters, and not from the entry's own columns. */
final class SparkSchema {
    static final String PARAMETER = "spark.sql.sources.schema";

    // A Hive metastore limits the length of a parameter.
    private static final int PART_LENGTH = 4000;

    private SparkSchema() {}

    static Map<String, String> parameters(TableDefinition table) {
        List<HudiField> inPath = table.partitioning().columns().stream()
                .filter(column -> column.depth() == 0)
                .map(ColumnReference::root)
                .toList();
        HudiType ordered = HudiType.struct(table.schema().fields().stream()
                .sorted(comparingInt(inPath::indexOf))
                .toList());
        Map<String, String> parameters = new HashMap<>();
        putAll(
                parameters,
                "numParts",
                "part",
                Splitter.fixedLength(PART_LENGTH).splitToList(json(ordered).toString()));
        if (!inPath.isEmpty()) {
            putAll(parameters, "numPartCols", "partCol", Lists.transform(inPath, HudiField::name));
        }
        return parameters;
    }

    private static void putAll(Map<String, String> parameters, String count, String item, List<String> values) {
        parameters.put(PARAMETER + "." + count, Integer.toString(values.size()));
        IntStream.range(0, values.size())
                .forEach(index -> parameters.put("%s.%s.%s".formatted(PARAMETER, item, index), values.get(index)));
    }

    private static JsonNode json(HudiType type) {
        ObjectNode node = JsonNodeFactory.instance.objectNode();
        return switch (type.kind()) {
            case STRUCT, VARIANT -> {
                ArrayNode fields = node.put("type", "struct").putArray("fields");
                type.fields().forEach(field -> {
                    ObjectNode entry = fields.addObject()
                            .put("name", field.name())
                            .put("nullable", field.nullable())
                            .set("type", json(field.type()));
                    ObjectNode metadata = entry.putObject("metadata");
                    field.comment().ifPresent(comment -> metadata.put("comment", comment));
                });
                yield node;
            }
            case LIST, VECTOR ->
                node.put("type", "array")
                        .put("containsNull", type.fields().getFirst().nullable())
                        .set("elementType", json(type.child(0)));
            case MAP ->
                node.put("type", "map")
                        .put("keyType", "string")
                        .put("valueContainsNull", type.fields().getLast().nullable())
                        .set("valueType", json(type.child(1)));
            case INT, TIME_MILLIS -> node.textNode("integer");
            case LONG, TIME_MICROS -> node.textNode("long");
            case LOCAL_TIMESTAMP_MILLIS, LOCAL_TIMESTAMP_MICROS -> node.textNode("timestamp_ntz");
            default -> node.textNode(MetastoreEntries.inHiveTerms(type).getTypeName());
        };
    }
}
