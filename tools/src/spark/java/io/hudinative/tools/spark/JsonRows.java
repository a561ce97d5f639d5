/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Spark's schemas and rows as JSON. */
final class JsonRows {
    static final JsonNodeFactory JSON = JsonNodeFactory.instance;

    private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();
    private static final DateTimeFormatter TIMESTAMP = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS");

    private JsonRows() {}

    static ArrayNode columns(StructType schema) {
        ArrayNode columns = JSON.arrayNode();
        for (StructField field : schema.fields()) {
            columns.addObject()
                    .put("name", field.name())
                    .put("type", field.dataType().catalogString());
        }
        return columns;
    }

    /**
     * Sorted by their text. Works on Spark's internal rows, which keeps java.sql's hybrid calendar out of old dates.
     */
    static ArrayNode rows(Dataset<Row> dataset) {
        StructType schema = dataset.schema();
        List<ArrayNode> rows = new ArrayList<>();
        for (InternalRow row : dataset.queryExecution().executedPlan().executeCollect()) {
            ArrayNode values = JSON.arrayNode();
            struct(row, schema).forEach(values::add);
            rows.add(values);
        }
        rows.sort(Comparator.comparing(JsonNode::toString));
        return JSON.arrayNode().addAll(rows);
    }

    private static JsonNode value(SpecializedGetters values, int index, DataType type) {
        if (values.isNullAt(index)) {
            return JSON.nullNode();
        }
        if (type instanceof StructType struct) {
            return struct(values.getStruct(index, struct.size()), struct);
        }
        if (type instanceof ArrayType array) {
            return elements(values.getArray(index), array.elementType());
        }
        if (type instanceof MapType map) {
            return entries(values.getMap(index), map);
        }
        if (type instanceof DecimalType decimal) {
            return JSON.textNode(values.getDecimal(index, decimal.precision(), decimal.scale())
                    .toJavaBigDecimal()
                    .toPlainString());
        }
        return switch (type.typeName()) {
            case "boolean" -> JSON.booleanNode(values.getBoolean(index));
            case "byte" -> JSON.numberNode(values.getByte(index));
            case "short" -> JSON.numberNode(values.getShort(index));
            case "integer" -> JSON.numberNode(values.getInt(index));
            case "long" -> JSON.numberNode(values.getLong(index));
            case "float" -> textUnlessFinite(JSON.numberNode(values.getFloat(index)));
            case "double" -> textUnlessFinite(JSON.numberNode(values.getDouble(index)));
            case "binary" -> JSON.textNode(Base64.getEncoder().encodeToString(values.getBinary(index)));
            case "date" ->
                JSON.textNode(LocalDate.ofEpochDay(values.getInt(index)).toString());
            case "timestamp", "timestamp_ntz" ->
                JSON.textNode(
                        EPOCH.plus(values.getLong(index), ChronoUnit.MICROS).format(TIMESTAMP));
            default -> JSON.textNode(values.get(index, type).toString());
        };
    }

    /** JSON has no number for NaN or the infinities. */
    private static JsonNode textUnlessFinite(JsonNode number) {
        return Double.isFinite(number.doubleValue()) ? number : JSON.textNode(number.asText());
    }

    private static ObjectNode struct(InternalRow row, StructType type) {
        ObjectNode fields = JSON.objectNode();
        for (int index = 0; index < type.size(); index++) {
            StructField field = type.fields()[index];
            fields.set(field.name(), value(row, index, field.dataType()));
        }
        return fields;
    }

    private static ArrayNode elements(ArrayData array, DataType type) {
        ArrayNode elements = JSON.arrayNode();
        for (int index = 0; index < array.numElements(); index++) {
            elements.add(value(array, index, type));
        }
        return elements;
    }

    private static ObjectNode entries(MapData map, MapType type) {
        Map<String, JsonNode> entries = new TreeMap<>();
        for (int index = 0; index < map.numElements(); index++) {
            entries.put(
                    value(map.keyArray(), index, type.keyType()).asText(),
                    value(map.valueArray(), index, type.valueType()));
        }
        return JSON.objectNode().setAll(entries);
    }
}
