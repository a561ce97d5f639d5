/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.function;

import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.hudinative.adapter.TableFunction;
import io.hudinative.connector.catalog.RevealedColumns;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.table.FunctionArguments;
import io.hudinative.connector.table.TableRights;
import io.hudinative.connector.transaction.HudiTransactions;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.time.Cursor;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.history.Cursors;
import io.hudinative.metadata.history.HistoryRange;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.schema.ChangeColumns;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.ArgumentSpecification;
import io.trino.spi.function.table.ConnectorTableFunction;
import io.trino.spi.function.table.ReturnTypeSpecification;
import io.trino.spi.function.table.ScalarArgumentSpecification;
import io.trino.spi.function.table.TableFunctionAnalysis;
import io.trino.spi.type.BooleanType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** {@code system.incremental} and {@code system.table_changes}. The planner turns each call into a table scan. */
public final class RangeFunction extends TableFunction {

    private static final String AFTER = "AFTER_INSTANT";
    private static final String UNTIL = "UNTIL_INSTANT";

    private static final String CONSUMER = "CONSUMER";
    private static final String AFTER_TIME = "AFTER_TIME";
    private static final String UNTIL_TIME = "UNTIL_TIME";
    private static final String INCLUDE_CURSOR = "INCLUDE_CURSOR";

    private final HistoryRange.Kind kind;
    private final HudiTransactions transactions;

    private RangeFunction(String name, String description, HistoryRange.Kind kind, HudiTransactions transactions) {
        super(name, arguments(kind), ReturnTypeSpecification.GenericTable.GENERIC_TABLE, description);
        this.kind = kind;
        this.transactions = transactions;
    }

    private static List<ArgumentSpecification> arguments(HistoryRange.Kind kind) {
        List<ArgumentSpecification> arguments = new ArrayList<>(FunctionArguments.specifications(
                FunctionArguments.text(AFTER).defaultValue(null),
                FunctionArguments.text(UNTIL).defaultValue(null)));
        if (kind == HistoryRange.Kind.CHANGES) {
            arguments.add(ScalarArgumentSpecification.builder()
                    .name(INCLUDE_CURSOR)
                    .type(BooleanType.BOOLEAN)
                    .defaultValue(false)
                    .build());
        }
        arguments.add(FunctionArguments.text(CONSUMER).defaultValue(null).build());
        Stream.of(AFTER_TIME, UNTIL_TIME)
                .forEach(name -> arguments.add(ScalarArgumentSpecification.builder()
                        .name(name)
                        .type(TIMESTAMP_TZ_MILLIS)
                        .defaultValue(null)
                        .build()));
        return arguments;
    }

    private HistoryRange range(
            ConnectorSession session,
            PinnedTables tables,
            PinnedTables.PinnedTable source,
            FunctionArguments arguments,
            ConnectorAccessControl access) {
        Cursors cursors = new Cursors(source.snapshot());
        Function<String, Optional<String>> time = name -> arguments
                .moment(name)
                .map(moment -> cursors.completedBy(moment, tables.opener().clock(source.snapshot(), source.route()))
                        .toString());
        long starts = Stream.of(arguments.optional(AFTER), arguments.moment(AFTER_TIME), arguments.optional(CONSUMER))
                .filter(Optional::isPresent)
                .count();
        if (starts > 1
                || (arguments.optional(UNTIL).isPresent()
                        && arguments.moment(UNTIL_TIME).isPresent())) {
            throw new TrinoException(
                    INVALID_FUNCTION_ARGUMENT,
                    "A range has one start, which is after_instant, after_time or consumer, and at most one end");
        }
        Optional<String> until = arguments.optional(UNTIL).or(() -> time.apply(UNTIL_TIME));
        if (time.apply(UNTIL_TIME).equals(Optional.of(Cursor.START.toString()))) {
            throw new TrinoException(INVALID_FUNCTION_ARGUMENT, "until_time lies before the table's first commit");
        }
        if (arguments.optional(CONSUMER).isEmpty()) {
            return cursors.range(kind, time.apply(AFTER_TIME).orElseGet(() -> arguments.required(AFTER)), until);
        }
        List<String> parts = Splitter.on('.')
                .trimResults(CharMatcher.anyOf(" \""))
                .omitEmptyStrings()
                .splitToList(arguments.required(CONSUMER));
        if (parts.size() != 2) {
            throw new TrinoException(
                    INVALID_FUNCTION_ARGUMENT, "consumer must name a table of this catalog as 'schema.table'");
        }
        SchemaTableName consumer = new SchemaTableName(parts.getFirst(), parts.getLast());
        TableRights.checkCanDescribe(access, consumer);
        return tables.feeds()
                .read(
                        tables.get(session, consumer),
                        source,
                        kind,
                        until,
                        name -> tables.peek(session, name).isPresent());
    }

    public static List<ConnectorTableFunction> all(HudiTransactions transactions) {
        String latest = "The latest state of the rows that a range of commits wrote";
        String changes = "The inserts, updates and deletes of a range of commits";
        return List.of(
                new RangeFunction("incremental", latest, HistoryRange.Kind.INCREMENTAL, transactions),
                new RangeFunction("table_changes", changes, HistoryRange.Kind.CHANGES, transactions));
    }

    @Override
    public TableFunctionAnalysis analyze(
            ConnectorSession session,
            ConnectorTransactionHandle transaction,
            Map<String, Argument> arguments,
            ConnectorAccessControl access) {
        FunctionArguments texts = new FunctionArguments(arguments);
        SchemaTableName name = texts.table();
        // First, so that no error tells of a table that the user may not read.
        TableRights.checkCanDescribe(access, name);
        PinnedTables tables = transactions.tables(transaction);
        PinnedTables.PinnedTable latest = tables.get(session, name);
        if (kind == HistoryRange.Kind.INCREMENTAL
                && !latest.snapshot().definition().keys().stored()) {
            throw TableProperties.unsupported(
                    latest.entry().location(),
                    "no meta fields, so its rows do not say which commit wrote them. system.table_changes works without them");
        }
        HistoryRange range = range(session, tables, latest, texts, access);
        HudiTableHandle table = tables.handle(latest, Optional.of(range), false);
        List<HudiColumnHandle> columns = new ArrayList<>(FunctionScan.visibleColumns(session, table));
        TableRights.checkCanRead(
                access,
                name,
                RevealedColumns.by(columns, table.definition(), latest.entry(), latest.snapshot()),
                "system." + getName());
        if (kind == HistoryRange.Kind.CHANGES) {
            for (ColumnReference added : texts.isTrue(INCLUDE_CURSOR)
                    ? ChangeColumns.ALL
                    : List.of(ChangeColumns.TYPE, ChangeColumns.INSTANT)) {
                if (table.definition().schema().field(added.toString()).isPresent()) {
                    throw TableProperties.unsupported(
                            latest.entry().location(),
                            "the column name %s, which system.table_changes adds".formatted(added));
                }
                columns.add(HudiColumnHandle.of(added));
            }
        }
        return new FunctionScan(table, List.copyOf(columns)).analysis();
    }
}
