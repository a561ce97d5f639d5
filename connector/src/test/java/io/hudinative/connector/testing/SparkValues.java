/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.testing;

import static java.time.ZoneOffset.UTC;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Streams;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.MapType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.RowType;
import io.trino.spi.type.TimeType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;
import io.trino.spi.variant.Variant;
import io.trino.testing.MaterializedRow;
import io.trino.util.variant.VariantUtil;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** One comparable form for a type or a value, whether Spark or Trino gave it. */
final class SparkValues {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

    private SparkValues() {}

    static String typeName(String sparkType) {
        return sparkType
                .toLowerCase(ENGLISH)
                .replace("timestamp_ntz", "timestamp")
                .replaceAll("(var)?char\\(\\d+\\)", "string");
    }

    static String typeName(Type type) {
        return switch (type) {
            case ArrayType array -> "array<%s>".formatted(typeName(array.getElementType()));
            case MapType map -> "map<%s,%s>".formatted(typeName(map.getKeyType()), typeName(map.getValueType()));
            case RowType row ->
                row.getFields().stream()
                        .map(field -> field.getName().orElseThrow() + ":" + typeName(field.getType()))
                        .collect(joining(",", "struct<", ">"));
            case DecimalType decimal -> "decimal(%s,%s)".formatted(decimal.getPrecision(), decimal.getScale());
            case TimestampWithTimeZoneType _ -> "timestamp";
            case IntegerType _ -> "int";
            case RealType _ -> "float";
            case VarcharType _ -> "string";
            case VarbinaryType _ -> "binary";
            default -> type.getBaseName();
        };
    }

    /** A value of a query's result in the form of answers.json, but with a row as an array. */
    static JsonNode toJson(Object value) {
        return switch (value) {
            case null -> JSON.nullNode();
            case byte[] bytes -> JSON.textNode(Base64.getEncoder().encodeToString(bytes));
            case Variant variant -> JSON.textNode(VariantUtil.asJson(variant).toStringUtf8());
            case ZonedDateTime instant ->
                JSON.textNode(LocalDateTime.ofInstant(instant.toInstant(), UTC).toString());
            case MaterializedRow row -> toJson(row.getFields());
            case List<?> elements ->
                JSON.arrayNode()
                        .addAll(elements.stream().map(SparkValues::toJson).toList());
            case Map<?, ?> map -> {
                ObjectNode entries = JSON.objectNode();
                map.forEach((key, item) -> entries.set(toJson(key).asText(), toJson(item)));
                yield entries;
            }
            default -> JSON.textNode(value.toString());
        };
    }

    /** Equal for equal values only. */
    static String text(JsonNode value, Type type) {
        if (value.isNull()) {
            return "null";
        }
        return switch (type) {
            case ArrayType array ->
                value.valueStream()
                        .map(element -> text(element, array.getElementType()))
                        .collect(joining(", ", "[", "]"));
            case MapType map ->
                value.propertyStream()
                        .map(entry -> text(JSON.textNode(entry.getKey()), map.getKeyType()) + "="
                                + text(entry.getValue(), map.getValueType()))
                        .sorted()
                        .collect(joining(", ", "{", "}"));
            case RowType row ->
                Streams.zip(value.valueStream(), row.getFields().stream(), (item, field) -> text(item, field.getType()))
                        .collect(joining(", ", "(", ")"));
            case RealType _ -> String.valueOf(Float.parseFloat(value.asText()));
            case DoubleType _ -> String.valueOf(Double.parseDouble(value.asText()));
            case DecimalType _ -> new BigDecimal(value.asText()).toPlainString();
            case TimestampType _, TimestampWithTimeZoneType _ ->
                LocalDateTime.parse(value.asText().replace(' ', 'T')).toString();
            case TimeType _ -> LocalTime.parse(value.asText()).toString();
            case VarcharType _ -> value.toString();
            default -> value.asText();
        };
    }
}
