/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.schema;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.slice.Slices.utf8Slice;
import static io.hudinative.format.encoding.MalformedException.checkFormat;
import static java.util.Locale.ENGLISH;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import io.airlift.slice.Slice;
import io.hudinative.format.avro.AvroSchemas;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.HudiType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** One version of Hudi's schema-on-read JSON, reduced to what identifies fields. */
public final class InternalSchema {
    private final InstantTime version;
    private final List<Node> columns;
    private final Map<Integer, Node> byId = new HashMap<>();

    /** @param type the text of a scalar type, else the kind of nesting */
    private record Node(int id, String name, String type, List<Node> children) {}

    private InternalSchema(JsonNode json) {
        checkFormat(json.path("fields").isArray(), "a schema version has no fields");
        // The version is padded with zeros, because the instants of a bootstrap lose their leading zeros as JSON
        // numbers.
        this.version = InstantTime.of(Strings.padStart(json.path("version_id").asText("0"), 14, '0'));
        this.columns = children(json, 0);
    }

    public static InternalSchema parse(String json) {
        return new InternalSchema(Json.parse(utf8Slice(json), JsonNode.class));
    }

    public static List<InternalSchema> parseHistory(Slice json) {
        JsonNode schemas = Json.parse(json, JsonNode.class).path("schemas");
        checkFormat(schemas.isArray(), "it holds no schemas");
        return schemas.valueStream().map(InternalSchema::new).toList();
    }

    public InstantTime version() {
        return version;
    }

    private List<Node> children(JsonNode type, int depth) {
        AvroSchemas.checkNesting(depth);
        return switch (type.path("type").asText()) {
            case "record" ->
                type.path("fields")
                        .valueStream()
                        .map(field -> node(field.path("id"), field.path("name").asText(), field.path("type"), depth))
                        .toList();
            case "array" -> List.of(node(type.path("element_id"), "element", type.path("element"), depth));
            case "map" ->
                List.of(
                        node(type.path("key_id"), "key", type.path("key"), depth),
                        node(type.path("value_id"), "value", type.path("value"), depth));
            default -> List.of();
        };
    }

    private Node node(JsonNode id, String name, JsonNode type, int depth) {
        checkFormat(id.isInt(), "a field has no id");
        Node node = new Node(
                id.asInt(),
                name,
                type.isObject() ? type.path("type").asText() : type.asText(),
                children(type, depth + 1));
        byId.put(node.id(), node);
        return node;
    }

    /** The type, with this version's id on each field that it knows by name. */
    public HudiType assignIds(HudiType type) {
        return assignIds(type, columns);
    }

    private static HudiType assignIds(HudiType type, List<Node> nodes) {
        Map<String, Node> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        nodes.forEach(node -> byName.put(node.name(), node));
        return type.withFields(type.fields().stream()
                .map(field -> {
                    Node node = byName.get(field.name());
                    // Negative ids mark the parts of variants and blobs, which never evolve.
                    return node == null || node.id() < 0
                            ? field
                            : field.withId(node.id()).withType(assignIds(field.type(), node.children()));
                })
                .toList());
    }

    /** How this version differs from the present one, whose altered fields are added to {@code altered}. */
    public SchemaHistory.Version compareWith(InternalSchema present, Set<Integer> altered) {
        Set<String> names = byId.values().stream()
                .map(node -> node.name().toLowerCase(ENGLISH))
                .collect(toImmutableSet());
        Map<Integer, String> formerNames = new HashMap<>();
        for (Node now : present.byId.values()) {
            if (now.id() < 0) {
                continue;
            }
            Node then = byId.get(now.id());
            if (then == null || !then.name().equals(now.name())) {
                formerNames.put(now.id(), then == null ? SchemaHistory.ABSENT : then.name());
            }
            if (then == null
                    ? names.contains(now.name().toLowerCase(ENGLISH))
                    : !then.name().equals(now.name()) || !then.type().equals(now.type())) {
                altered.add(now.id());
            }
        }
        Set<String> droppedNames = byId.values().stream()
                .filter(node -> !present.byId.containsKey(node.id()))
                .map(node -> node.name().toLowerCase(ENGLISH))
                .collect(toImmutableSet());
        return new SchemaHistory.Version(version, ImmutableMap.copyOf(formerNames), droppedNames);
    }
}
