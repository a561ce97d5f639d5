/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.Sets;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.schema.SchemaHistory;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.TableDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the columns whose values show under another name, such as a partition column's in a file's path. Access rules
 * name only the columns, so whatever shows their values is checked against those.
 */
public final class RevealedColumns {
    private RevealedColumns() {}

    /**
     * Returns the columns whose values appear in the paths of data files.
     *
     * @param hasFolders whether the table has partition folders. If it has, but records no partition column, then any
     *     column may have named them
     */
    public static List<HudiColumnHandle> byPaths(CatalogTable entry, TableDefinition table, boolean hasFolders) {
        List<ColumnReference> columns = TableColumns.partitionColumns(entry, table);
        return roots(columns.isEmpty() && hasFolders ? table.columns() : columns);
    }

    public static List<HudiColumnHandle> byPaths(CatalogTable entry, Snapshot snapshot) {
        return byPaths(
                entry,
                snapshot.definition(),
                snapshot.definition().partitioning().columns().isEmpty()
                        && snapshot.partitions().stream().anyMatch(path -> !path.isEmpty()));
    }

    /**
     * Returns all columns that a read of some columns reveals: those themselves, their present names if they were
     * renamed, and the columns that Hudi's record key and partition path repeat.
     *
     * @param version is the table as of the version that is read
     */
    public static List<HudiColumnHandle> by(
            List<HudiColumnHandle> columns, TableDefinition version, CatalogTable entry, Snapshot latest) {
        TableDefinition present = latest.definition();
        Map<String, ColumnReference> renamed = renamedSince(version, present);
        List<ColumnReference> keys = present.keys().fields();
        List<HudiColumnHandle> revealed = new ArrayList<>(columns);
        for (HudiColumnHandle column : columns) {
            if (renamed.containsKey(column.toString())) {
                revealed.add(HudiColumnHandle.of(renamed.get(column.toString())));
            } else if (column.toString().equals(MetaColumns.RECORD_KEY)) {
                revealed.addAll(roots(keys.isEmpty() ? present.columns() : keys));
            } else if (column.toString().equals(MetaColumns.PARTITION_PATH)) {
                revealed.addAll(byPaths(entry, latest));
            }
        }
        return revealed;
    }

    /** Returns the columns that an earlier version of the table had under other names than their last, by those earlier names. */
    public static Map<String, ColumnReference> renamedSince(TableDefinition past, TableDefinition present) {
        Map<String, ColumnReference> renamed = new HashMap<>();
        for (ColumnReference column : present.columns()) {
            formerName(column.root(), past, present.history())
                    .map(name -> name.toLowerCase(ENGLISH))
                    .filter(name -> !name.equals(column.toString()))
                    .ifPresent(name -> renamed.put(name, column));
        }
        Map<String, String> lastNames = lastNamesOfDropped(present.history());
        for (HudiField field : past.schema().fields()) {
            String name = field.name().toLowerCase(ENGLISH);
            if (lastNames.containsKey(name)
                    && present.schema().fields().stream().noneMatch(other -> other.id() == field.id())) {
                renamed.putIfAbsent(name, ColumnReference.of(field.withName(lastNames.get(name))));
            }
        }
        return renamed;
    }

    /** Finds the columns that were renamed and later dropped: from one version to the next, one dropped name gives way to another. */
    private static Map<String, String> lastNamesOfDropped(SchemaHistory history) {
        Map<String, String> lastNames = new HashMap<>();
        for (int version = history.versions().size() - 1; version > 0; version--) {
            Set<String> before = history.versions().get(version - 1).droppedNames();
            Set<String> after = history.versions().get(version).droppedNames();
            Sets.difference(after, before).stream()
                    .findFirst()
                    .ifPresent(name -> Sets.difference(before, after)
                            .forEach(former -> lastNames.put(former, lastNames.getOrDefault(name, name))));
        }
        return lastNames;
    }

    private static Optional<String> formerName(HudiField field, TableDefinition past, SchemaHistory history) {
        List<HudiField> fields = past.schema().fields();
        if (fields.stream().allMatch(former -> former.id() == HudiField.NO_ID)) {
            // The past version is from before Hudi gave the table's fields ids, so it has the oldest known names.
            return history.versions().stream()
                    .findFirst()
                    .map(oldest -> oldest.formerNames().get(field.id()));
        }
        return fields.stream()
                .filter(former -> former.id() == field.id() && field.id() != HudiField.NO_ID)
                .map(HudiField::name)
                .findFirst();
    }

    private static List<HudiColumnHandle> roots(List<ColumnReference> columns) {
        return columns.stream()
                .map(column -> HudiColumnHandle.of(ColumnReference.of(column.root())))
                .distinct()
                .toList();
    }
}
