/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.system;

import io.hudinative.connector.scan.CoordinatorFacts;
import io.hudinative.connector.transaction.PinnedTables;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.type.TypeManager;
import java.util.Optional;
import java.util.Set;

/** Finds the system table that a name such as {@code "trips$files"} stands for. */
public final class SystemTables {
    private static final Set<String> SUFFIXES = Set.of(
            TimelineTable.SUFFIX,
            HistoryTable.SUFFIX,
            SlicesTable.SUFFIX,
            PartitionsTable.SUFFIX,
            FilesTable.SUFFIX,
            PropertiesTable.SUFFIX,
            IndexesTable.SUFFIX,
            ReplicasTable.SUFFIX);

    private SystemTables() {}

    /**
     * Returns the name without its {@code $} suffix. The suffix may be another connector's, if the table is redirected.
     */
    public static SchemaTableName baseName(SchemaTableName name) {
        int sign = name.getTableName().lastIndexOf('$');
        return sign <= 0
                ? name
                : new SchemaTableName(name.getSchemaName(), name.getTableName().substring(0, sign));
    }

    public static Optional<SystemTable> find(
            ConnectorSession session,
            PinnedTables tables,
            TypeManager types,
            CoordinatorFacts facts,
            SchemaTableName name) {
        if (name.equals(TableHealthTable.NAME)) {
            return Optional.of(new TableHealthTable(session, tables, types));
        }
        SchemaTableName base = baseName(name);
        String suffix = name.getTableName().substring(name.getTableName().lastIndexOf('$') + 1);
        if (base.equals(name)
                || !SUFFIXES.contains(suffix)
                || tables.catalog().redirection(session, base).isPresent()) {
            return Optional.empty();
        }
        if (suffix.equals(ReplicasTable.SUFFIX)) {
            return ReplicasTable.find(session, tables, types, base);
        }
        return tables.find(session, base).flatMap(table -> switch (suffix) {
            case TimelineTable.SUFFIX -> Optional.of(new TimelineTable(table));
            case HistoryTable.SUFFIX ->
                Optional.of(new HistoryTable(table, tables.opener().clock(table.snapshot(), table.route())));
            case SlicesTable.SUFFIX -> Optional.of(new SlicesTable(table, table.scanSettings(session, false)));
            case PartitionsTable.SUFFIX ->
                PartitionsTable.of(
                        table,
                        tables.opener().types(),
                        facts.of(session, table.snapshot()).files().rows());
            case FilesTable.SUFFIX -> Optional.of(new FilesTable(table, table.readOptimized(session)));
            case PropertiesTable.SUFFIX -> Optional.of(new PropertiesTable(table));
            default -> Optional.of(new IndexesTable(table, table.scanSettings(session, false)));
        });
    }
}
