/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.history;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

import io.airlift.slice.Slice;
import io.hudinative.connector.BundledSessionProperties;
import io.hudinative.connector.HudiColumnHandle;
import io.hudinative.connector.HudiTableHandle;
import io.hudinative.connector.HudiTransactions;
import io.hudinative.connector.table.PinnedTables;
import io.hudinative.connector.table.TableRights;
import io.hudinative.metadata.schema.ChangeColumns;
import io.hudinative.metadata.schema.ColumnReference;
import io.hudinative.metadata.snapshot.Cursors;
import io.hudinative.metadata.snapshot.Period;
import io.hudinative.metadata.table.TableProperties;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorTableFunction;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.AbstractConnectorTableFunction;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.ConnectorTableFunction;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.function.table.Descriptor;
import io.trino.spi.function.table.ReturnTypeSpecification;
import io.trino.spi.function.table.ScalarArgument;
import io.trino.spi.function.table.ScalarArgumentSpecification;
import io.trino.spi.function.table.TableFunctionAnalysis;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** {@code system.incremental} and {@code system.table_changes}. The planner turns each call into a table scan. */
public final class RangeFunction extends AbstractConnectorTableFunction {
    private static final String SCHEMA = "SCHEMA_NAME";
    private static final String TABLE = "TABLE_NAME";
    private static final String AFTER = "AFTER_INSTANT";
    private static final String UNTIL = "UNTIL_INSTANT";

    private final Period.Kind kind;
    private final HudiTransactions transactions;

    public record Scan(HudiTableHandle table, List<HudiColumnHandle> columns) implements ConnectorTableFunctionHandle {}

    private RangeFunction(String name, String description, Period.Kind kind, HudiTransactions transactions) {
        super(
                "system",
                name,
                List.of(
                        text(SCHEMA).build(),
                        text(TABLE).build(),
                        text(AFTER).build(),
                        text(UNTIL).defaultValue(null).build()),
                ReturnTypeSpecification.GenericTable.GENERIC_TABLE,
                description);
        this.kind = kind;
        this.transactions = transactions;
    }

    public static Set<ConnectorTableFunction> all(HudiTransactions transactions) {
        return Stream.of(
                        new RangeFunction(
                                "incremental",
                                "The latest state of the rows that a range of commits wrote",
                                Period.Kind.INCREMENTAL,
                                transactions),
                        new RangeFunction(
                                "table_changes",
                                "The inserts, updates and deletes of a range of commits",
                                Period.Kind.CHANGES,
                                transactions))
                .map(function ->
                        new ClassLoaderSafeConnectorTableFunction(function, RangeFunction.class.getClassLoader()))
                .collect(toImmutableSet());
    }

    private static ScalarArgumentSpecification.Builder text(String name) {
        return ScalarArgumentSpecification.builder().name(name).type(VARCHAR);
    }

    @Override
    public TableFunctionAnalysis analyze(
            ConnectorSession session,
            ConnectorTransactionHandle transaction,
            Map<String, Argument> arguments,
            ConnectorAccessControl access) {
        SchemaTableName name = new SchemaTableName(required(arguments, SCHEMA), required(arguments, TABLE));
        // First, so that no error tells of a table that the user may not read.
        TableRights.checkCanDescribe(access, name);
        PinnedTables tables = transactions.tables(transaction);
        PinnedTables.PinnedTable latest = tables.get(session, name);
        if (kind == Period.Kind.INCREMENTAL
                && !latest.snapshot().definition().keys().stored()) {
            throw TableProperties.unsupported(
                    latest.entry().location(),
                    "no meta fields, so its rows do not say which commit wrote them. system.table_changes works without them");
        }
        Period range =
                new Cursors(latest.snapshot()).range(kind, required(arguments, AFTER), optional(arguments, UNTIL));
        HudiTableHandle table = tables.handle(latest, Optional.of(range), false);
        List<HudiColumnHandle> columns = new ArrayList<>(table.definition().columns().stream()
                .filter(column -> !BundledSessionProperties.hides(session, column.toString()))
                .map(HudiColumnHandle::of)
                .toList());
        TableRights.checkCanRead(access, name, columns, "system." + getName());
        if (kind == Period.Kind.CHANGES) {
            for (ColumnReference added : ChangeColumns.ALL) {
                if (table.definition().schema().field(added.toString()).isPresent()) {
                    throw TableProperties.unsupported(
                            latest.entry().location(),
                            "the column name %s, which system.table_changes adds".formatted(added));
                }
                columns.add(HudiColumnHandle.of(added));
            }
        }
        return TableFunctionAnalysis.builder()
                .returnedType(new Descriptor(columns.stream()
                        .map(column -> new Descriptor.Field(column.toString(), Optional.of(column.trinoType())))
                        .toList()))
                .handle(new Scan(table, List.copyOf(columns)))
                .build();
    }

    private static String required(Map<String, Argument> arguments, String name) {
        return optional(arguments, name)
                .filter(text -> !text.isEmpty())
                .orElseThrow(() -> new TrinoException(
                        INVALID_FUNCTION_ARGUMENT, name.toLowerCase(ENGLISH) + " must not be null or empty"));
    }

    private static Optional<String> optional(Map<String, Argument> arguments, String name) {
        return Optional.ofNullable((Slice) ((ScalarArgument) arguments.get(name)).getValue())
                .map(text -> text.toStringUtf8().strip());
    }
}
