/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import com.google.common.collect.Sets;
import io.hudinative.writer.Column;
import io.hudinative.writer.Columns;
import io.hudinative.writer.ValueType;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** What is fixed when Flink creates a table. */
record FlinkLayout(Set<Trait> traits, Columns columns) {
    enum Trait {
        MERGE_ON_READ,
        /** A bucket index finds a key's file group. Without this feature, Flink's state does. */
        BUCKET_INDEX,
        /** The key is the id and {@link Column#PART}, whether or not that is the partition column. */
        COMPOSITE_KEY,
        PARTITIONED,
        HIVE_STYLE_PATHS,
        /** The table has a metadata table with column statistics and bloom filters. */
        METADATA_TABLE,
        /** The table is created through a catalog. Without this feature, it is created by its path. */
        CATALOG,
        /** Logs keep each change's kind in a column, and have no delete blocks. */
        CHANGELOG_MODE,
        /** Two tasks write. */
        PARALLEL,
        /** {@link Column#NOTE} is a second partition column, for which Flink puts field names into a simple key. */
        NESTED_PARTITIONS
    }

    FlinkLayout {
        traits = Sets.immutableEnumSet(traits);
    }

    static FlinkLayout draw(Dice dice) {
        Set<Trait> traits = EnumSet.noneOf(Trait.class);
        Arrays.stream(Trait.values())
                .filter(trait -> dice.chance(trait == Trait.MERGE_ON_READ ? 70 : 50))
                .forEach(traits::add);
        if (!traits.contains(Trait.MERGE_ON_READ)) {
            traits.remove(Trait.CHANGELOG_MODE);
        }
        Columns columns = LayoutGenerator.columns(dice);
        if (columns.type(Column.PART) == null) {
            traits.removeAll(List.of(Trait.PARTITIONED, Trait.HIVE_STYLE_PATHS, Trait.NESTED_PARTITIONS));
            if (traits.contains(Trait.COMPOSITE_KEY)) {
                columns = columns.with(Column.PART, ValueType.STRING);
            }
        } else {
            traits.add(Trait.PARTITIONED);
        }
        if (traits.contains(Trait.NESTED_PARTITIONS)) {
            columns = columns.with(Column.NOTE, ValueType.STRING);
        }
        if (columns.type(Column.ID) == ValueType.LONG && dice.chance(50)) {
            columns = columns.with(Column.ID, ValueType.INT);
        }
        return new FlinkLayout(traits, columns);
    }

    boolean has(Trait trait) {
        return traits.contains(trait);
    }

    @Override
    public String toString() {
        return "%s, %s id, %s ordering".formatted(traits, columns.type(Column.ID), columns.type(Column.TS));
    }
}
