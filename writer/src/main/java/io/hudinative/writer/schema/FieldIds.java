/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.schema;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.TimestampType.TIMESTAMP_MICROS;
import static java.util.Locale.ENGLISH;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Numbers a schema's fields, and writes the JSON of Hudi's schema-on-read, which tells a renamed column from a new one. */
final class FieldIds {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private int next;

    /** @param history the table's stored versions, whose ids are never used again */
    FieldIds(Optional<String> history) {
        this.next = versions(history)
                .mapToInt(version -> version.path("max_column_id").asInt() + 1)
                .max()
                .orElse(0);
    }

    /** Gives an id to each field that has none. The order is Hudi's, which numbers a schema that lacks ids by itself. */
    HudiType assign(HudiType type) {
        List<HudiField> numbered = type.fields().stream()
                .map(field -> field.id() == HudiField.NO_ID ? field.withId(next++) : field)
                .toList();
        return type.withFields(numbered.stream()
                .map(field -> field.withType(assign(field.type())))
                .toList());
    }

    String version(HudiType schema, long version) {
        ObjectNode root = NODES.objectNode().put("max_column_id", next - 1).put("version_id", version);
        root.setAll((ObjectNode) json(schema));
        return root.toString();
    }

    /** Returns the history with one more version, which comes first. */
    static String extend(Optional<String> history, String version) {
        ObjectNode root = NODES.objectNode();
        root.putArray("schemas")
                .add(Json.parse(utf8Slice(version), JsonNode.class))
                .addAll(versions(history).toList());
        return root.toString();
    }

    private static Stream<JsonNode> versions(Optional<String> history) {
        return history.stream()
                .flatMap(json -> Json.parse(utf8Slice(json), JsonNode.class)
                        .path("schemas")
                        .valueStream());
    }

    private static JsonNode json(HudiType type) {
        ObjectNode node = NODES.objectNode();
        return switch (type.kind()) {
            case STRUCT -> {
                ArrayNode fields = node.put("type", "record").putArray("fields");
                type.fields().forEach(field -> {
                    ObjectNode entry = fields.addObject()
                            .put("id", field.id())
                            .put("name", field.name())
                            .put("optional", field.nullable());
                    entry.set("type", json(field.type()));
                    field.comment().ifPresent(comment -> entry.put("doc", comment));
                });
                yield node;
            }
            case LIST ->
                part(node.put("type", "array"), type.fields().getFirst())
                        .put("element_optional", type.fields().getFirst().nullable());
            case MAP ->
                part(
                                part(node.put("type", "map"), type.fields().getFirst()),
                                type.fields().getLast())
                        .put("value_optional", type.fields().getLast().nullable());
            case DECIMAL -> NODES.textNode("decimal(%s, %s)".formatted(type.precision(), type.scale()));
            case BYTES -> NODES.textNode("binary");
            case TIMESTAMP_MICROS -> NODES.textNode("timestamp");
            default -> NODES.textNode(type.kind().name().toLowerCase(ENGLISH).replace('_', '-'));
        };
    }

    private static ObjectNode part(ObjectNode parent, HudiField field) {
        return parent.put(field.name() + "_id", field.id()).set(field.name(), json(field.type()));
    }
}
