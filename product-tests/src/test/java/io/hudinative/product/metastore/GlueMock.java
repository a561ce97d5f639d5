/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.metastore;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.hudinative.tools.server.Ports;
import io.hudinative.tools.server.PropertiesFile;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * The few calls of Glue's JSON protocol that the connector makes, for one database, on loopback. It checks no
 * signature.
 */
final class GlueMock implements AutoCloseable {
    static final String DATABASE = "lake";

    private static final ObjectMapper JSON = new ObjectMapper();
    /** The page size is small, so that a listing takes several pages. */
    private static final int PAGE_SIZE = 2;

    private record Reply(int status, JsonNode body) {
        static Reply of(String field, JsonNode value) {
            return new Reply(200, JSON.createObjectNode().set(field, value));
        }

        static Reply empty() {
            return new Reply(200, JSON.createObjectNode());
        }

        static Reply error(String type, String message) {
            return new Reply(400, JSON.createObjectNode().put("__type", type).put("Message", message));
        }
    }

    private final NavigableMap<String, ObjectNode> tables = new ConcurrentSkipListMap<>();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(Ports.LOOPBACK, 0), 0, "/", this::handle);

    GlueMock() throws IOException {
        server.start();
    }

    PropertiesFile catalog() {
        return PropertiesFile.EMPTY
                .with("connector.name", "hudi_native")
                .with("hive.metastore", "glue")
                .with("hive.metastore.glue.region", "us-east-1")
                .with(
                        "hive.metastore.glue.endpoint-url",
                        "http://%s:%d"
                                .formatted(
                                        Ports.LOOPBACK.getHostAddress(),
                                        server.getAddress().getPort()))
                .with("hive.metastore.glue.aws-access-key", "example-key")
                .with("hive.metastore.glue.aws-secret-key", "example-secret")
                .with("fs.local.enabled", "true")
                .with("local.location", "/");
    }

    /** Takes a TableInput of Glue's API. */
    void put(JsonNode input) {
        ObjectNode table = input.deepCopy();
        tables.put(input.required("Name").asText(), table.put("DatabaseName", DATABASE));
    }

    Optional<JsonNode> table(String name) {
        return Optional.ofNullable(tables.get(name));
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Reply reply = answer(
                    exchange.getRequestHeaders().getFirst("X-Amz-Target"), JSON.readTree(exchange.getRequestBody()));
            byte[] body = JSON.writeValueAsBytes(reply.body());
            exchange.getResponseHeaders().set("Content-Type", "application/x-amz-json-1.1");
            exchange.sendResponseHeaders(reply.status(), body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private Reply answer(String operation, JsonNode request) {
        if (!request.path("DatabaseName").asText(DATABASE).equals(DATABASE)) {
            return notFound();
        }
        String name = request.path("Name").asText();
        ObjectNode database = JSON.createObjectNode().put("Name", DATABASE);
        return switch (operation) {
            case "AWSGlue.GetDatabases" ->
                Reply.of("DatabaseList", JSON.createArrayNode().add(database));
            case "AWSGlue.GetDatabase" -> name.equals(DATABASE) ? Reply.of("Database", database) : notFound();
            case "AWSGlue.GetTables" -> page(request.path("NextToken").asText());
            case "AWSGlue.GetTable" ->
                table(name).map(table -> Reply.of("Table", table)).orElseGet(GlueMock::notFound);
            case "AWSGlue.CreateTable" -> create(request.required("TableInput"));
            case "AWSGlue.UpdateTable" -> update(request.required("TableInput"));
            case "AWSGlue.DeleteTable" -> tables.remove(name) == null ? notFound() : Reply.empty();
            default -> Reply.error("InvalidInputException", "The mock lacks " + operation);
        };
    }

    private Reply page(String firstName) {
        List<Map.Entry<String, ObjectNode>> rest =
                List.copyOf(tables.tailMap(firstName).entrySet());
        ObjectNode page = JSON.createObjectNode();
        ArrayNode list = page.putArray("TableList");
        rest.stream().limit(PAGE_SIZE).map(Map.Entry::getValue).forEach(list::add);
        if (rest.size() > PAGE_SIZE) {
            page.put("NextToken", rest.get(PAGE_SIZE).getKey());
        }
        return new Reply(200, page);
    }

    private Reply create(JsonNode input) {
        if (tables.containsKey(input.required("Name").asText())) {
            return Reply.error("AlreadyExistsException", "Table already exists");
        }
        put(input);
        return Reply.empty();
    }

    private Reply update(JsonNode input) {
        if (!tables.containsKey(input.required("Name").asText())) {
            return notFound();
        }
        put(input);
        return Reply.empty();
    }

    private static Reply notFound() {
        return Reply.error("EntityNotFoundException", "Entity not found");
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
