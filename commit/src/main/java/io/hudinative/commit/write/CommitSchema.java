/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.write;

import static io.airlift.slice.Slices.utf8Slice;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.JsonNode;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.SchemaResolver;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Timeline;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The schema that a commit records. A table whose columns were ever renamed or dropped also has a schema with field ids,
 * and a history of those. Hudi looks for the history only under the times of active commits, so each commit stores it again.
 *
 * @param withIds the JSON of Hudi's schema-on-read
 */
public record CommitSchema(String avro, Optional<String> withIds, Optional<String> history) {
    private static final String FOLDER = ".hoodie/.schema";

    /** Returns the schema that the table has now. */
    public static CommitSchema of(Snapshot snapshot) {
        String avro = new SchemaResolver(snapshot.table(), snapshot.properties(), snapshot.timeline())
                .resolve()
                .avro()
                .orElseThrow(() -> TableProperties.unsupported(
                        snapshot.table().location(), "no recorded schema, so Trino cannot write to it"));
        if (snapshot.definition().history().versions().isEmpty()) {
            return new CommitSchema(avro, Optional.empty(), Optional.empty());
        }
        Optional<String> history = historyFiles(snapshot.table().storage()).stream()
                .filter(file -> file.name().endsWith(".schemacommit")
                        && snapshot.timeline().committed().contains(timeOf(file)))
                .max(comparing(StoredFile::name))
                .map(file -> snapshot.table()
                        .storage()
                        .readFully(file, Integer.MAX_VALUE)
                        .toStringUtf8());
        InstantTime version =
                snapshot.definition().history().versions().getLast().since();
        Optional<String> withIds = history.stream()
                .flatMap(json -> Json.parse(utf8Slice(json), JsonNode.class)
                        .path("schemas")
                        .valueStream())
                .filter(schema -> schema.path("version_id").asLong() == Long.parseLong(version.text()))
                .map(JsonNode::toString)
                .findFirst();
        return new CommitSchema(avro, withIds, history);
    }

    Map<String, String> asExtraMetadata() {
        return withIds.map(json -> Map.of("schema", avro, "latest_schema", json))
                .orElse(Map.of("schema", avro));
    }

    void storeHistory(LockedTable table, InstantTime time) {
        history.ifPresent(json -> {
            Timeline timeline = table.timeline();
            String name = table.properties().hasCompletionTimes() ? time + "_" + table.newTime() : time.text();
            List<StoredFile> older = historyFiles(table.table().storage());
            table.files().publish("%s/%s.schemacommit".formatted(FOLDER, name), json.getBytes(UTF_8));
            // Readers need the newest committed history, even where its commit is archived.
            if (older.stream().anyMatch(file -> timeline.committed().completed().contains(timeOf(file)))) {
                table.files()
                        .delete(older.stream()
                                .filter(file -> timeline.find(timeOf(file)).isEmpty())
                                .map(StoredFile::path)
                                .toList());
            }
        });
    }

    static void deleteHistory(LockedTable table, InstantTime time) {
        table.files()
                .delete(historyFiles(table.table().storage()).stream()
                        .filter(file -> timeOf(file).equals(time))
                        .map(StoredFile::path)
                        .toList());
    }

    private static List<StoredFile> historyFiles(TableStorage storage) {
        return storage.list(FOLDER).stream()
                .filter(file -> !file.name().startsWith("."))
                .toList();
    }

    private static InstantTime timeOf(StoredFile file) {
        return InstantTime.of(file.name().replaceFirst("\\D.*", ""));
    }
}
