/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.spark;

import static io.hudinative.tools.spark.JsonRows.JSON;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.hudinative.tools.spark.TableFolder.Commit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** Chooses what to ask Spark about a table, and saves the answers beside an archive of the table. */
final class AnswerRecorder {
    private record Range(int after, int until) {}

    private final SparkSession session;
    private final TableFolder table;
    private final Questions questions;
    private final Properties properties;
    private final ObjectNode answers = JSON.objectNode();

    AnswerRecorder(SparkSession session, TableFolder table, Questions questions) throws IOException {
        this.session = session;
        this.table = table;
        this.questions = questions;
        this.properties = table.properties();
    }

    /** What is given replaces Spark's answers. Where it has the columns, Spark is not asked at all. */
    void recordTo(Path folder, ObjectNode given) throws IOException, InterruptedException {
        describe();
        if (!given.has("columns")) {
            TableReader reader = new TableReader(session, table);
            askAboutLatestState(reader);
            askAboutHistory(reader);
        }
        answers.setAll(given);
        Files.createDirectories(folder);
        table.archiveTo(folder.resolve("table.tar.xz"));
        save(answers, folder.resolve("answers.json"));
    }

    /** Writes one answer per line, which keeps diffs readable. */
    static void save(ObjectNode answers, Path file) throws IOException {
        StringJoiner text = new StringJoiner(",\n", "{\n", "\n}\n");
        answers.fields().forEachRemaining(answer -> text.add(JSON.textNode(answer.getKey()) + ":" + answer.getValue()));
        Files.writeString(file, text.toString());
    }

    private void describe() {
        answers.put("writer", questions.writer());
        answers.put("table_version", Integer.parseInt(properties.getProperty("hoodie.table.version")));
        answers.put("table_type", properties.getProperty("hoodie.table.type"));
        answers.put("about", questions.about());
        answers.set("record_key", names("hoodie.table.recordkey.fields"));
        answers.set("partition_fields", names("hoodie.table.partition.fields"));
        answers.set("metadata_partitions", names("hoodie.table.metadata.partitions"));
    }

    private void askAboutLatestState(TableReader reader) {
        answers.set("columns", reader.columns());
        answers.set("snapshot", reader.snapshot());
        if (properties.getProperty("hoodie.table.type").equals("MERGE_ON_READ")) {
            attempt("read_optimized", reader::readOptimized).ifPresent(rows -> answers.set("read_optimized", rows));
        }
    }

    private void askAboutHistory(TableReader reader) throws IOException {
        List<Commit> all = table.commits();
        List<Commit> commits = all.subList(Math.max(0, all.size() - questions.history()), all.size());
        int last = commits.size() - 1;
        if (last < 1) {
            return;
        }
        for (int index : new TreeSet<>(List.of(0, last / 3, 2 * last / 3, last - 1))) {
            append("as_of", () -> reader.asOf(commits.get(index)));
        }
        for (Range range : new LinkedHashSet<>(List.of(new Range(0, (last + 1) / 2), new Range(last / 2, last)))) {
            Commit after = commits.get(range.after());
            Commit until = commits.get(range.until());
            if (!"false".equals(properties.getProperty("hoodie.populate.meta.fields"))) {
                append("incremental", () -> reader.incremental(after, until));
            }
            if ("true".equals(properties.getProperty("hoodie.table.cdc.enabled"))) {
                append("cdc", () -> reader.changes(after, until));
            }
        }
    }

    private void append(String kind, Callable<JsonNode> question) {
        attempt(kind, question).ifPresent(answer -> answers.withArray(kind).add(answer));
    }

    /** Hudi itself fails on some questions. That costs the one answer, not the table. */
    private Optional<JsonNode> attempt(String kind, Callable<JsonNode> question) {
        if (questions.omitted().contains(kind)) {
            return Optional.empty();
        }
        try {
            return Optional.of(question.call());
        } catch (Exception | AssertionError e) {
            System.out.println("left out " + kind + " of " + table.name() + ": " + SparkOracle.describe(e));
            return Optional.empty();
        }
    }

    /** A comma-separated property, without the ":TYPE" that custom key generators append to partition fields. */
    private ArrayNode names(String key) {
        ArrayNode names = JSON.arrayNode();
        Stream.of(properties.getProperty(key, "").split(","))
                .map(name -> name.replaceFirst(":.*", "").trim())
                .filter(name -> !name.isEmpty())
                .forEach(names::add);
        return names;
    }
}
