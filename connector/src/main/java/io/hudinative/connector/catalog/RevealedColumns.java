/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static java.util.Locale.ENGLISH;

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

/** Which columns of a table give their values to something that has another name. Access rules name only the former. */
public final class RevealedColumns {
    private RevealedColumns() {}

    /**
     * The columns whose values the paths of data files spell.
     *
     * @param hasFolders a table that has partition folders, but records no partition column, could have made them of any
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
     * These columns of some version of a table, the same under their present names, and those that they repeat.
     *
     * @param version the table as of that version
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

    /** The present columns that an earlier version of the table had under other names, by those names. */
    public static Map<String, ColumnReference> renamedSince(TableDefinition past, TableDefinition present) {
        Map<String, ColumnReference> renamed = new HashMap<>();
        for (ColumnReference column : present.columns()) {
            formerName(column.root(), past, present.history())
                    .map(name -> name.toLowerCase(ENGLISH))
                    .filter(name -> !name.equals(column.toString()))
                    .ifPresent(name -> renamed.put(name, column));
        }
        return renamed;
    }

    private static Optional<String> formerName(HudiField field, TableDefinition past, SchemaHistory history) {
        List<HudiField> fields = past.schema().fields();
        if (fields.stream().allMatch(former -> former.id() == HudiField.NO_ID)) {
            // That version is from before schema-on-read gave the fields ids, so it has the oldest names.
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
