/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static java.util.stream.Collectors.joining;

import io.hudinative.differential.FlinkJob.Compaction;
import io.hudinative.differential.FlinkLayout.Trait;
import io.hudinative.writer.Batch;
import io.hudinative.writer.Column;
import io.hudinative.writer.Columns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Puts a layout and its jobs into the scenario language of bin/flink-write, with a pause after each job. */
final class FlinkScenario {
    private final FlinkLayout layout;
    private final Columns columns;
    private final Path table;

    FlinkScenario(FlinkLayout layout, Path table) {
        this.layout = layout;
        this.columns = layout.columns();
        this.table = table;
    }

    /** Returns the scenario's file, beside which the jobs' changelogs lie. */
    Path write(List<FlinkJob> jobs, Path folder) throws IOException {
        Files.createDirectories(folder);
        List<String> lines = new ArrayList<>(List.of(
                "SET execution.checkpointing.interval=100ms;",
                "SET execution.checkpointing.min-pause=100ms;",
                // Without this setting, Flink would merge the changes of a key before Hudi sees them.
                "SET table.exec.sink.upsert-materialize=NONE;"));
        if (layout.has(Trait.CATALOG)) {
            lines.add("CREATE CATALOG hudi WITH (%s);"
                    .formatted(options(Map.of(
                            "type", "hudi",
                            "mode", "dfs",
                            "catalog.path", "file://" + table.getParent().getParent()))));
        }
        lines.add(createTable());
        for (int index = 0; index < jobs.size(); index++) {
            FlinkJob job = jobs.get(index);
            String view = "job" + (index + 1);
            Files.writeString(folder.resolve(view + ".tsv"), changelog(job));
            lines.add("-- @changelog %s %s.tsv%s"
                    .formatted(view, view, job.compaction() == Compaction.COMPLETED ? " compacted" : ""));
            lines.add("INSERT INTO %s /*+ OPTIONS(%s) */%nSELECT %s FROM %s;"
                    .formatted(tableName(), jobOptions(job), eachColumn(this::cast, ", "), view));
            lines.add("-- @pause");
        }
        return Files.write(folder.resolve("scenario.sql"), lines);
    }

    private String tableName() {
        return layout.has(Trait.CATALOG)
                ? "hudi.`%s`.${table}".formatted(table.getParent().getFileName())
                : "${table}";
    }

    private String createTable() {
        Map<String, String> options = new TreeMap<>(Map.of(
                "connector", "hudi",
                "table.type", layout.has(Trait.MERGE_ON_READ) ? "MERGE_ON_READ" : "COPY_ON_WRITE",
                "precombine.field", Column.TS.fieldName(),
                "write.tasks", layout.has(Trait.PARALLEL) ? "2" : "1",
                "hoodie.datasource.write.hive_style_partitioning", flag(Trait.HIVE_STYLE_PATHS),
                "changelog.enabled", flag(Trait.CHANGELOG_MODE),
                "metadata.enabled", flag(Trait.METADATA_TABLE),
                "hoodie.metadata.index.column.stats.enable", flag(Trait.METADATA_TABLE),
                "hoodie.metadata.index.bloom.filter.enable", flag(Trait.METADATA_TABLE)));
        if (!layout.has(Trait.CATALOG)) {
            options.put("path", "${path}");
        }
        options.putAll(
                layout.has(Trait.BUCKET_INDEX)
                        ? Map.of("index.type", "BUCKET", "hoodie.bucket.index.num.buckets", "3")
                        : Map.of("index.bootstrap.enabled", "true"));
        String partitionColumns = layout.has(Trait.NESTED_PARTITIONS) ? "part, note" : "part";
        return "CREATE TABLE %s (%s, PRIMARY KEY (%s) NOT ENFORCED)%s%nWITH (%s);"
                .formatted(
                        tableName(),
                        eachColumn(this::declare, ", "),
                        layout.has(Trait.COMPOSITE_KEY) ? "id, part" : "id",
                        layout.has(Trait.PARTITIONED) ? " PARTITIONED BY (%s)".formatted(partitionColumns) : "",
                        options(options));
    }

    private String flag(Trait trait) {
        return Boolean.toString(layout.has(trait));
    }

    private static String jobOptions(FlinkJob job) {
        return options(Map.of(
                // The batch size is in megabytes.
                "write.batch.size",
                job.miniBatches() ? "0.002" : "256",
                "compaction.delta_commits",
                "2",
                "compaction.schedule.enabled",
                Boolean.toString(job.compaction() != Compaction.NONE),
                "compaction.async.enabled",
                Boolean.toString(job.compaction() == Compaction.COMPLETED)));
    }

    private static String options(Map<String, String> options) {
        return new TreeMap<>(options)
                .entrySet().stream()
                        .map(option -> "'%s' = '%s'".formatted(option.getKey(), option.getValue()))
                        .collect(joining(", "));
    }

    private String declare(Column column) {
        return column.fieldName() + " " + type(column);
    }

    private String cast(Column column) {
        return column.nested()
                ? "CAST(ROW(%s) AS %s)".formatted(column.fieldName(), type(column))
                : "CAST(%s AS %s)".formatted(column.fieldName(), type(column));
    }

    private String type(Column column) {
        String type = switch (columns.type(column)) {
            case INT, FLOAT, DOUBLE, STRING, DATE -> columns.type(column).name();
            case LONG -> "BIGINT";
            case DECIMAL -> "DECIMAL(10, 2)";
            case TIMESTAMP -> "TIMESTAMP(6)";
        };
        return column.nested() ? "ROW<%s %s>".formatted(Column.NESTED_FIELD, type) : type;
    }

    private String changelog(FlinkJob job) {
        return job.checkpoints().stream()
                .map(changes -> changes.stream().map(this::line).collect(joining("\n")))
                .collect(joining("\n\n", eachColumn(Column::fieldName, "\t") + "\n", "\n"));
    }

    private String line(Batch.Change change) {
        return (change.delete() ? "-D\t" : "+U\t")
                + eachColumn(
                        column -> change.row()
                                .get(column)
                                .map(columns.type(column)::sqlText)
                                .orElse(""),
                        "\t");
    }

    private String eachColumn(Function<Column, String> text, String separator) {
        return columns.list().stream().map(text).collect(joining(separator));
    }
}
