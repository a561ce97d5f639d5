/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import io.hudinative.writer.Column;
import io.hudinative.writer.Columns;
import io.hudinative.writer.TableLayout;
import io.hudinative.writer.TableLayout.Feature;
import io.hudinative.writer.TableLayout.Merge;
import io.hudinative.writer.TableLayout.Storage;
import io.hudinative.writer.ValueType;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Draws a table's layout and first schema. */
final class LayoutGenerator {
    private static final Set<Feature> COSTLY =
            Set.of(Feature.BLOOM_FILTERS, Feature.BLOOM_LOOKUP, Feature.SMALL_BLOCKS);

    private LayoutGenerator() {}

    static TableLayout layout(Dice dice) {
        Set<Feature> features = EnumSet.noneOf(Feature.class);
        Arrays.stream(Feature.values())
                .filter(feature -> feature != Feature.UNCOMPRESSED)
                .filter(feature -> dice.chance(COSTLY.contains(feature) ? 20 : 50))
                .forEach(features::add);
        List<Feature> indexes = List.of(Feature.METADATA_TABLE, Feature.COLUMN_STATS, Feature.RECORD_INDEX);
        if (dice.chance(25)) {
            indexes.forEach(features::remove);
            features.remove(Feature.BLOOM_FILTERS);
        } else {
            features.add(Feature.METADATA_TABLE);
            indexes.stream().filter(_ -> dice.chance(60)).forEach(features::add);
        }
        return new TableLayout(
                dice.oneOf(List.of(6, 8, 9)),
                dice.oneOf(List.of(
                        Storage.COPY_ON_WRITE,
                        Storage.MERGE_ON_READ,
                        Storage.MERGE_ON_READ,
                        Storage.MERGE_ON_READ,
                        Storage.LOG_BUCKETS)),
                dice.oneOf(List.of(
                        Merge.COMMIT_TIME,
                        Merge.EVENT_TIME,
                        Merge.EVENT_TIME,
                        Merge.EVENT_TIME,
                        Merge.PARTIAL_UPDATE,
                        Merge.PARTIAL_UPDATE,
                        Merge.NON_DEFAULTS)),
                features);
    }

    /** No ordering field is a timestamp: Hudi's Avro merge fails on one, comparing an Instant with a Long. */
    static Columns columns(Dice dice) {
        Columns columns = new Columns(Map.of(
                Column.ID, dice.oneOf(List.of(ValueType.STRING, ValueType.LONG)),
                Column.TS,
                        dice.oneOf(List.of(
                                ValueType.LONG, ValueType.LONG, ValueType.INT, ValueType.STRING, ValueType.DOUBLE)),
                Column.QUANTITY, ValueType.INT,
                Column.RATIO, ValueType.FLOAT,
                Column.NAME, ValueType.STRING,
                Column.PRICE, ValueType.DECIMAL,
                Column.DUE, ValueType.DATE,
                Column.SEEN, ValueType.TIMESTAMP,
                Column.PLACE, ValueType.LONG));
        return dice.chance(35)
                ? columns
                : columns.with(Column.PART, dice.oneOf(List.of(ValueType.STRING, ValueType.INT, ValueType.DATE)));
    }

    /** The schema with one more column added or promoted, if any is left. */
    static Columns evolve(Dice dice, Columns columns, boolean mayPromote) {
        List<Columns> choices = Stream.of(
                        columns.with(Column.NOTE, ValueType.STRING),
                        columns.with(
                                Column.QUANTITY,
                                columns.type(Column.QUANTITY) == ValueType.INT ? ValueType.LONG : ValueType.DOUBLE),
                        columns.with(Column.RATIO, ValueType.DOUBLE),
                        columns.type(Column.NOTE) == null ? columns : columns.with(Column.SCORE, ValueType.LONG))
                .filter(choice -> !choice.equals(columns)
                        && (mayPromote || choice.list().size() > columns.list().size()))
                .toList();
        return choices.isEmpty() ? columns : dice.oneOf(choices);
    }
}
