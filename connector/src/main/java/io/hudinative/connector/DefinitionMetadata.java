/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.hudinative.connector.catalog.CatalogEditor;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.connector.write.DeclaredTypes;
import io.hudinative.connector.write.HudiTableProperties;
import io.hudinative.connector.write.TableStatements;
import io.hudinative.connector.write.TableWriters;
import io.hudinative.format.type.HudiField;
import io.hudinative.writer.schema.SchemaEdit;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ColumnPosition;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.TrinoPrincipal;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Adds the statements that define schemas, tables and columns. */
abstract class DefinitionMetadata extends HudiMetadata {
    final TableWriters writers;

    private final CatalogEditor editor;

    DefinitionMetadata(MetadataServices services, PinnedTables tables) {
        super(services, tables);
        this.writers = services.writers();
        this.editor = services.editor();
    }

    /** Every statement that changes a table begins here, so that none runs in a read-only catalog. */
    final TableStatements statements(ConnectorSession session, String action) {
        writers.checkEnabled(action);
        return new TableStatements(session, tables, writers, editor);
    }

    @Override
    public void createSchema(
            ConnectorSession session, String schema, Map<String, Object> properties, TrinoPrincipal owner) {
        writers.checkEnabled("creating schemas");
        editor.createSchema(session, schema, HudiTableProperties.location(properties), owner);
    }

    @Override
    public Map<String, Object> getSchemaProperties(ConnectorSession session, String schema) {
        return editor.schemaLocation(session, schema)
                .filter(_ -> tables.opener().writable())
                .map(location -> Map.<String, Object>of(HudiTableProperties.LOCATION, location))
                .orElse(Map.of());
    }

    @Override
    public void dropSchema(ConnectorSession session, String schema, boolean cascade) {
        TableStatements statements = statements(session, "dropping schemas");
        if (cascade) {
            Map<SchemaTableName, RelationType> relations = getRelationTypes(session, Optional.of(schema));
            // Nothing is dropped unless everything can be.
            relations.keySet().stream()
                    .filter(name -> getView(session, name).isEmpty() && editor.owns(session, name))
                    .forEach(name -> writers.manage(session, tables.get(session, name)));
            relations.keySet().stream()
                    .filter(name -> getView(session, name).isEmpty())
                    .forEach(name -> tables.get(session, name));
            // A table takes its synced names with it, so those longer names go first.
            relations.keySet().stream()
                    .sorted(comparing(SchemaTableName::getTableName).reversed())
                    .forEach(name -> getView(session, name)
                            .ifPresentOrElse(_ -> dropView(session, name), () -> statements.drop(name)));
        }
        editor.dropSchema(session, schema);
    }

    @Override
    public Optional<Type> getSupportedType(ConnectorSession session, Map<String, Object> properties, Type type) {
        return Optional.of(DeclaredTypes.nearest(type)).filter(not(type::equals));
    }

    @Override
    public void dropTable(ConnectorSession session, ConnectorTableHandle table) {
        statements(session, "dropping tables").drop(name(table));
    }

    @Override
    public void renameTable(ConnectorSession session, ConnectorTableHandle table, SchemaTableName newName) {
        statements(session, "renaming tables").rename(name(table), newName);
    }

    @Override
    public void setTableComment(ConnectorSession session, ConnectorTableHandle table, Optional<String> comment) {
        statements(session, "setting table comments").setComment(name(table), comment);
    }

    @Override
    public void setTableProperties(
            ConnectorSession session, ConnectorTableHandle table, Map<String, Optional<Object>> properties) {
        TableStatements statements = statements(session, "setting table properties");
        if (!properties.keySet().equals(Set.of(HudiTableProperties.EXTRA_PROPERTIES))
                || properties.containsValue(Optional.empty())) {
            throw new TrinoException(
                    NOT_SUPPORTED, "Only extra_properties can be set, to a map of the options that change");
        }
        statements.setOptions(
                name(table),
                HudiTableProperties.textsIn(
                        Maps.transformValues(properties, Optional::orElseThrow), HudiTableProperties.EXTRA_PROPERTIES));
    }

    @Override
    public void setColumnComment(
            ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, Optional<String> comment) {
        alter(session, table, "setting column comments", edit -> edit.comment(column.toString(), comment));
    }

    @Override
    public void addColumn(
            ConnectorSession session, ConnectorTableHandle table, ColumnMetadata column, ColumnPosition position) {
        statements(session, "adding columns")
                .alter(
                        name(table),
                        edit -> edit.add(List.of(), declared().field(column)),
                        order -> order.add(
                                switch (position) {
                                    case ColumnPosition.First _ -> 0;
                                    case ColumnPosition.After after ->
                                        Iterables.indexOf(order, after.columnName()::equalsIgnoreCase) + 1;
                                    case ColumnPosition.Last _ -> order.size();
                                },
                                column.getName()));
    }

    @Override
    public void addField(
            ConnectorSession session,
            ConnectorTableHandle table,
            List<String> parent,
            String name,
            Type type,
            boolean ignoreExisting) {
        alter(
                session,
                table,
                "adding fields",
                edit -> edit.add(parent, HudiField.of(name, declared().of(type, name))));
    }

    @Override
    public void dropColumn(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column) {
        alter(session, table, "dropping columns", edit -> edit.drop(List.of(column.toString())));
    }

    @Override
    public void dropField(
            ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, List<String> path) {
        alter(
                session,
                table,
                "dropping fields",
                edit -> edit.drop(ImmutableList.copyOf(Iterables.concat(List.of(column.toString()), path))));
    }

    @Override
    public void renameColumn(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, String name) {
        alter(session, table, "renaming columns", edit -> edit.rename(List.of(column.toString()), name));
    }

    @Override
    public void renameField(ConnectorSession session, ConnectorTableHandle table, List<String> path, String name) {
        alter(session, table, "renaming fields", edit -> edit.rename(path, name));
    }

    @Override
    public void setColumnType(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column, Type type) {
        setFieldType(session, table, List.of(column.toString()), type);
    }

    @Override
    public void setFieldType(ConnectorSession session, ConnectorTableHandle table, List<String> path, Type type) {
        alter(
                session,
                table,
                "setting column types",
                edit -> edit.widen(path, declared().of(type, path.getFirst())));
    }

    @Override
    public void dropNotNullConstraint(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column) {
        alter(session, table, "dropping a not null constraint", edit -> edit.allowNulls(column.toString()));
    }

    private void alter(
            ConnectorSession session, ConnectorTableHandle table, String action, Consumer<SchemaEdit> change) {
        ((HudiTableHandle) table).errors(session).guard(() -> {
            statements(session, action).alter(name(table), change, _ -> {});
            return table;
        });
    }

    private DeclaredTypes declared() {
        return new DeclaredTypes(tables.opener().types());
    }

    static SchemaTableName name(ConnectorTableHandle table) {
        return ((HudiTableHandle) table).name();
    }
}
