/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.airlift.slice.Slices;
import io.hudinative.connector.HudiConnectorFactory;
import io.hudinative.connector.function.FunctionScan;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.handle.SqlTypes;
import io.hudinative.format.time.Cursor;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.schema.ChangeColumns;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.writer.Column;
import io.hudinative.writer.Columns;
import io.hudinative.writer.Row;
import io.trino.plugin.base.security.AllowAllAccessControl;
import io.trino.spi.Page;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.ScalarArgument;
import io.trino.spi.metrics.Count;
import io.trino.spi.metrics.Metrics;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.transaction.IsolationLevel;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.testing.TestingConnectorContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Scans tables through the connector's SPI, in the order of the engine's calls. Planning and compiling SQL would cost
 * many times what the scans of such small tables do.
 */
final class ConnectorScanner implements AutoCloseable {
    private static final String SCHEMA = "lake";

    private final Path root;
    private final Connector connector;
    private final Map<String, Long> metrics = new TreeMap<>();

    ConnectorScanner(Path root) {
        this.root = root;
        this.connector = new HudiConnectorFactory()
                .create(
                        "hudi",
                        Map.of(
                                "fs.local.enabled", "true",
                                "local.location", root.toString(),
                                "hudi.catalog.type", "directory",
                                "hudi.catalog.warehouse", "local:///",
                                "bootstrap.quiet", "true"),
                        new TestingConnectorContext());
    }

    Path folder(String table) {
        return root.resolve(SCHEMA).resolve(table);
    }

    /** The totals of the scans' counters, which show what the scans have exercised. */
    Map<String, Long> metrics() {
        return ImmutableMap.copyOf(metrics);
    }

    /** @param selected must include the condition's columns */
    List<Row> scan(String table, Columns columns, Set<Column> selected, Condition condition, Reading reading) {
        ConnectorSession session = reading.session(connector);
        ConnectorTransactionHandle transaction = connector.beginTransaction(IsolationLevel.READ_COMMITTED, true, true);
        try {
            ConnectorMetadata metadata = connector.getMetadata(session, transaction);
            ConnectorTableHandle handle = metadata.getTableHandle(
                    session, new SchemaTableName(SCHEMA, table), Optional.empty(), Optional.empty());
            Map<Column, ColumnHandle> handles = handles(columns, metadata.getColumnHandles(session, handle));
            Constraint constraint = new Constraint(condition.onValues(columns).transformKeys(handles::get));
            Optional<ConstraintApplicationResult<ConnectorTableHandle>> pushed =
                    metadata.applyFilter(session, handle, constraint);
            TupleDomain<ColumnHandle> remaining =
                    pushed.map(ConstraintApplicationResult::getRemainingFilter).orElse(constraint.getSummary());
            handle = pushed.map(ConstraintApplicationResult::getHandle).orElse(handle);

            List<Column> channels = List.copyOf(selected);
            List<Row> rows = new ArrayList<>();
            read(
                    transaction,
                    session,
                    handle,
                    Lists.transform(channels, handles::get),
                    page -> rows.addAll(columns.fromTrino(channels, page)));
            Condition leftToEngine = new Condition(condition
                    .ranks()
                    .filter((column, _) -> remaining.getDomains().orElseThrow().containsKey(handles.get(column))));
            return rows.stream().filter(leftToEngine::test).toList();
        } finally {
            connector.commit(transaction);
        }
    }

    /** Returns all that {@code system.table_changes} gives after a cursor. */
    Changes changes(String table, Columns columns, String cursor, Reading reading) {
        ConnectorSession session = reading.session(connector);
        ConnectorTransactionHandle transaction = connector.beginTransaction(IsolationLevel.READ_COMMITTED, true, true);
        try {
            Map<String, Argument> arguments = Map.of(
                    "SCHEMA_NAME", new ScalarArgument(VARCHAR, Slices.utf8Slice(SCHEMA)),
                    "TABLE_NAME", new ScalarArgument(VARCHAR, Slices.utf8Slice(table)),
                    "AFTER_INSTANT", new ScalarArgument(VARCHAR, Slices.utf8Slice(cursor)),
                    "UNTIL_INSTANT", new ScalarArgument(VARCHAR, null),
                    "CONSUMER", new ScalarArgument(VARCHAR, null),
                    "AFTER_TIME", new ScalarArgument(TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS, null),
                    "UNTIL_TIME", new ScalarArgument(TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS, null),
                    "INCLUDE_CURSOR", new ScalarArgument(BooleanType.BOOLEAN, false));
            HudiTableHandle handle = ((FunctionScan) Iterables.find(
                                    connector.getTableFunctions(),
                                    function -> function.getName().equals("table_changes"))
                            .analyze(session, transaction, arguments, new AllowAllAccessControl())
                            .getHandle())
                    .table();
            Cursor until = handle.scan().period().orElseThrow().until();
            Snapshot latest = TestTables.latest(TestTables.access(folder(table)));
            if (latest.commits().stream()
                    .anyMatch(commit -> commit.instant().cursor().compareTo(until) > 0)) {
                return new Changes(cursor, false, List.of(), List.of());
            }
            Map<Column, ColumnHandle> handles =
                    handles(columns, connector.getMetadata(session, transaction).getColumnHandles(session, handle));
            List<ColumnHandle> channels = new ArrayList<>(Lists.transform(columns.list(), handles::get));
            channels.add(HudiColumnHandle.of(ChangeColumns.TYPE));
            Changes changes = new Changes(until.toString(), true, new ArrayList<>(), new ArrayList<>());
            read(transaction, session, handle, channels, page -> {
                List<Row> rows = columns.fromTrino(columns.list(), page);
                for (int position = 0; position < rows.size(); position++) {
                    String type = VARCHAR.getSlice(page.getBlock(channels.size() - 1), position)
                            .toStringUtf8();
                    (type.matches("insert|update_postimage") ? changes.added() : changes.removed())
                            .add(rows.get(position));
                }
            });
            return changes;
        } finally {
            connector.commit(transaction);
        }
    }

    /** @param current false if a pending commit holds the feed back */
    record Changes(String cursor, boolean current, List<Row> added, List<Row> removed) {}

    private void read(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorTableHandle table,
            List<ColumnHandle> columns,
            Consumer<Page> pages) {
        for (ConnectorSplit split : splits(transaction, session, table)) {
            try (ConnectorPageSource source = connector
                    .getPageSourceProvider()
                    .createPageSource(
                            transaction,
                            session,
                            split,
                            table,
                            Optional.empty(),
                            columns,
                            DynamicFilter.EMPTY,
                            MemoryContext.NO_LIMIT)) {
                while (!source.isFinished()) {
                    Optional.ofNullable(source.getNextSourcePage()).ifPresent(page -> pages.accept(page.getPage()));
                }
                count(source.getMetrics());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** Returns the handle of each column, after checking that the table has the expected schema. */
    private static Map<Column, ColumnHandle> handles(Columns columns, Map<String, ColumnHandle> byName) {
        assertThat(Sets.filter(byName.keySet(), name -> !name.startsWith("_hoodie") && !name.startsWith("$")))
                .containsExactlyInAnyOrderElementsOf(Lists.transform(columns.list(), Column::fieldName));
        return Maps.toMap(columns.list(), column -> {
            ColumnReference whole = ((HudiColumnHandle) byName.get(column.fieldName())).column();
            HudiColumnHandle handle = HudiColumnHandle.of(
                    column.nested() ? whole.child(whole.type().fields().getFirst()) : whole);
            assertThat(new SqlTypes(true, false).of(handle))
                    .as("the type of %s", column)
                    .isEqualTo(columns.type(column).trinoType());
            return handle;
        });
    }

    private List<ConnectorSplit> splits(
            ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorTableHandle table) {
        List<ConnectorSplit> splits = new ArrayList<>();
        try (ConnectorSplitSource source =
                connector.getSplitManager().getSplits(transaction, session, table, Set.of(), Constraint.alwaysTrue())) {
            while (!source.isFinished()) {
                splits.addAll(
                        source.getNextBatch(5, DynamicFilterSnapshot.EMPTY).join());
            }
            count(source.getMetrics());
        }
        return splits;
    }

    private void count(Metrics scan) {
        scan.getMetrics().forEach((name, metric) -> {
            if (metric instanceof Count<?> count) {
                metrics.merge(name, count.getTotal(), Long::sum);
            }
        });
    }

    @Override
    public void close() {
        connector.shutdown();
    }
}
