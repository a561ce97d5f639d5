/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.writers;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The JSON commits of a copied table, to edit into the shapes that other writers leave. */
public final class EditedCommits {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final List<Path> files;
    private final List<JsonNode> bodies = new ArrayList<>();

    public EditedCommits(Path table) throws IOException {
        try (Stream<Path> timeline = Files.list(table.resolve(".hoodie"))) {
            files = timeline.filter(file -> file.toString().matches(".*\\d\\.(delta)?commit"))
                    .sorted()
                    .toList();
        }
        for (Path file : files) {
            bodies.add(JSON.readTree(file.toFile()));
        }
    }

    int count() {
        return files.size();
    }

    /** Lists of write statistics by partition. */
    ObjectNode writes(int commit) {
        return (ObjectNode) bodies.get(commit).required("partitionToWriteStats");
    }

    public ObjectNode extraMetadata(int commit) {
        return (ObjectNode) bodies.get(commit).required("extraMetadata");
    }

    List<ObjectNode> statistics(int commit) {
        return writes(commit)
                .valueStream()
                .flatMap(JsonNode::valueStream)
                .map(ObjectNode.class::cast)
                .toList();
    }

    public void save() throws IOException {
        for (int commit = 0; commit < files.size(); commit++) {
            JSON.writeValue(files.get(commit).toFile(), bodies.get(commit));
        }
    }
}
