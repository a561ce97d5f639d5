/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.hudinative.writer.Column;
import io.hudinative.writer.Columns;
import io.hudinative.writer.HudiWriter;
import io.hudinative.writer.Row;
import io.hudinative.writer.TableLayout;
import io.hudinative.writer.TableLayout.Feature;
import io.hudinative.writer.ValueType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.Function;

/**
 * A table that several engines write in turns, and the spelling of its rows in SQL.
 *
 * @param created whether Trino creates the table. Otherwise Hudi's Java client does, and Trino adopts it
 * @param layout its features name the indexes that the table begins with
 */
record TurnTable(String name, Path folder, boolean created, TableLayout layout, Columns columns, boolean tinyBuffer) {
    static final String RECORD_INDEX = "record_index";
    static final Map<String, Feature> INDEXES = Map.of(
            "files",
            Feature.METADATA_TABLE,
            "column_stats",
            Feature.COLUMN_STATS,
            RECORD_INDEX,
            Feature.RECORD_INDEX,
            "bloom_filters",
            Feature.BLOOM_FILTERS);

    private static final Map<Column, ValueType> TYPES = Map.of(
            Column.ID, ValueType.LONG,
            Column.PART, ValueType.STRING,
            Column.TS, ValueType.LONG,
            Column.QUANTITY, ValueType.INT,
            Column.NAME, ValueType.STRING,
            Column.DUE, ValueType.DATE);

    /** Any eight seeds in a row have both table types, each as a created table and in table versions 6, 8 and 9. */
    static TurnTable of(int seed, Dice dice, Path folder) {
        boolean created = seed % 4 == 0;
        Set<Feature> features = EnumSet.of(Feature.LAZY_ROLLBACK);
        if (created || dice.chance(75)) {
            features.add(Feature.METADATA_TABLE);
            List.of(Feature.COLUMN_STATS, Feature.RECORD_INDEX, Feature.BLOOM_FILTERS).stream()
                    .filter(index -> dice.chance(index == Feature.BLOOM_FILTERS ? 25 : 70))
                    .forEach(features::add);
        }
        List.of(Feature.HIVE_STYLE_PATHS, Feature.PARQUET_LOGS, Feature.SMALL_BLOCKS, Feature.SHORT_TIMELINE).stream()
                .filter(_ -> dice.chance(35))
                .forEach(features::add);
        TableLayout layout = new TableLayout(
                List.of(9, 6, 8, 9).get(seed % 4),
                seed % 8 < 4 ? TableLayout.Storage.MERGE_ON_READ : TableLayout.Storage.COPY_ON_WRITE,
                dice.chance(75) ? TableLayout.Merge.EVENT_TIME : TableLayout.Merge.COMMIT_TIME,
                features);
        boolean partitioned = dice.chance(80);
        Columns columns = new Columns(Maps.filterKeys(TYPES, column -> partitioned || column != Column.PART));
        return new TurnTable(folder.getFileName().toString(), folder, created, layout, columns, seed % 3 == 0);
    }

    boolean partitioned() {
        return columns.types().containsKey(Column.PART);
    }

    Properties properties() {
        try (InputStream file = Files.newInputStream(propertiesFile())) {
            Properties properties = new Properties();
            properties.load(file);
            return properties;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Path propertiesFile() {
        return folder.resolve(".hoodie/hoodie.properties");
    }

    Set<String> indexes() {
        return ImmutableSet.copyOf(Splitter.on(',')
                .omitEmptyStrings()
                .split(properties().getProperty("hoodie.table.metadata.partitions", "")));
    }

    /** Returns a Java client that is set up for the indexes that the table has now, as it would delete the others. */
    HudiWriter writer() {
        Set<Feature> features = EnumSet.copyOf(layout.features());
        features.removeAll(INDEXES.values());
        features.addAll(Maps.filterKeys(INDEXES, indexes()::contains).values());
        return new HudiWriter(
                folder, new TableLayout(layout.version(), layout.storage(), layout.merge(), features), columns);
    }

    /** Returns a list of SQL with one item for each column. */
    String list(Function<Column, String> item) {
        return columns.list().stream().map(item).collect(joining(", "));
    }

    String names() {
        return list(Column::fieldName);
    }

    String literal(Column column, int rank) {
        String text = columns.type(column).sqlText(rank);
        return switch (columns.type(column)) {
            case STRING -> "'" + text + "'";
            case DATE -> "DATE '" + text + "'";
            default -> text;
        };
    }

    String literal(Column column, Row row) {
        return row.get(column).map(rank -> literal(column, rank)).orElse("NULL");
    }

    String values(Collection<Row> rows) {
        return rows.stream()
                .map(row -> "(" + list(column -> literal(column, row)) + ")")
                .collect(joining(", ", "VALUES ", ""));
    }

    String hasKeyOf(Collection<Row> rows) {
        return rows.stream().map(row -> literal(Column.ID, row)).collect(joining(", ", "id IN (", ")"));
    }

    /** Returns the rows as a query gives them that casts each column to text, and joins those with commas. */
    List<String> texts(Collection<Row> rows) {
        return rows.stream()
                .map(row -> list(column ->
                        row.get(column).map(columns.type(column)::sqlText).orElse("null")))
                .toList();
    }

    /** @param textType the engine's name for the type of a text */
    String selectText(String textType) {
        return "SELECT concat_ws(', ', %s)"
                .formatted(list(column -> "coalesce(CAST(%s AS %s), 'null')".formatted(column.fieldName(), textType)));
    }
}
