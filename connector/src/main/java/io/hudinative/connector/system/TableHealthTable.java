/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.system;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import io.hudinative.connector.catalog.CatalogTable;
import io.hudinative.connector.table.FairPool;
import io.hudinative.connector.table.TableOpener;
import io.hudinative.connector.table.TableRights;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.Parallel;
import io.hudinative.format.time.Moment;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.TimelineClock;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.region.ReplicaReport;
import io.hudinative.services.Upkeep;
import io.hudinative.writer.plan.WritePlan;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.InMemoryRecordSet;
import io.trino.spi.connector.RecordCursor;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.metrics.Distribution;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.security.AccessDeniedException;
import io.trino.spi.type.TypeManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** {@code system.table_health}: a row for each table that the user may read, with what its upkeep needs. */
final class TableHealthTable implements SystemTable {
    static final SchemaTableName NAME = new SchemaTableName("system", "table_health");

    private static final int BATCH = 64;
    private static final int FIRST_FIGURE = 5;
    private static final int REPLICA_LAG = 12;

    private final ConnectorSession session;
    private final PinnedTables tables;
    private final ConnectorTableMetadata metadata;

    /** @param seesAllRows whether no row filter applies, as figures about all rows would tell of the hidden ones */
    private record Subject(SchemaTableName name, boolean seesAllRows) {}

    TableHealthTable(ConnectorSession session, PinnedTables tables, TypeManager types) {
        this.session = session;
        this.tables = tables;
        this.metadata = new ConnectorTableMetadata(
                NAME,
                Stream.of(
                                TableReport.texts("table_schema", "table_name", "table_type"),
                                TableReport.columns(TIMESTAMP_TZ_MILLIS, "last_write"),
                                TableReport.columns(
                                        BIGINT,
                                        "pending_actions",
                                        "file_groups",
                                        "small_file_groups",
                                        "base_bytes",
                                        "log_files",
                                        "log_bytes"),
                                TableReport.texts("index_states", "upkeep_error"),
                                TableReport.columns(types.fromSqlType("interval day to second"), "replica_lag"),
                                TableReport.texts("error"))
                        .flatMap(List::stream)
                        .toList());
    }

    @Override
    public Distribution getDistribution() {
        return Distribution.SINGLE_COORDINATOR;
    }

    @Override
    public ConnectorTableMetadata getTableMetadata() {
        return metadata;
    }

    @Override
    public RecordCursor cursor(
            ConnectorTransactionHandle transaction,
            ConnectorSession systemSession,
            TupleDomain<Integer> constraint,
            Set<Integer> required,
            ConnectorSplit split,
            ConnectorAccessControl access) {
        Stream<Subject> subjects = tables.catalog().listSchemas(session).stream()
                .filter(schema -> constraint.getDomain(0, VARCHAR).includesNullableValue(utf8Slice(schema)))
                .flatMap(schema ->
                        Maps.filterValues(tables.catalog().listRelations(session, schema), RelationType.TABLE::equals)
                                .keySet()
                                .stream())
                .filter(name -> constraint.getDomain(1, VARCHAR).includesNullableValue(utf8Slice(name.getTableName())))
                .filter(name -> isAllowed(() -> TableRights.checkCanDescribe(access, name)))
                .map(name -> new Subject(
                        name, isAllowed(() -> TableRights.checkCanRead(access, name, List.of(), NAME.toString()))));
        Parallel parallel = tables.opener().services().newParallel(FairPool.Owner.of(session, NAME.toString()));
        Iterable<List<?>> rows = () -> Iterators.concat(Iterators.transform(
                Iterators.partition(subjects.iterator(), BATCH),
                batch -> parallel.<Subject, List<?>>flatMap(batch, subject -> row(subject, required))
                        .iterator()));
        return new InMemoryRecordSet(Lists.transform(metadata.getColumns(), ColumnMetadata::getType), rows).cursor();
    }

    private static boolean isAllowed(Runnable check) {
        try {
            check.run();
            return true;
        } catch (AccessDeniedException _) {
            return false;
        }
    }

    /** The tables are not pinned, so that a lake of any size fits in memory. */
    private Stream<List<?>> row(Subject subject, Set<Integer> required) {
        SchemaTableName name = subject.name();
        try {
            if (!tables.catalog().mayBeTable(session, name)) {
                return Stream.empty();
            }
            return tables
                    .catalog()
                    .<List<?>>open(
                            session,
                            name,
                            entry -> tables.opener()
                                    .open(session, entry.location(), Optional.empty())
                                    .map(table -> row(subject, entry, table, required)))
                    .stream();
        } catch (TrinoException e) {
            List<String> row = new ArrayList<>(List.of(name.getSchemaName(), name.getTableName()));
            row.addAll(Collections.nCopies(metadata.getColumns().size() - 3, null));
            // A message can name a file, and with it the values of a partition.
            row.add(e.getErrorCode().getName()
                    + (tables.opener().accessPolicy().hasRules() ? "" : ": " + e.getMessage()));
            return Stream.of(row);
        }
    }

    private List<?> row(Subject subject, CatalogTable entry, TableOpener.OpenTable table, Set<Integer> required) {
        Snapshot snapshot = table.snapshot();
        TimelineClock clock = tables.opener().clock(snapshot, table.route());
        Long lastWrite = snapshot.commits().stream()
                .filter(commit -> !commit.metadata().tableService())
                .map(Commit::instant)
                .max(comparing(TimelineInstant::cursor))
                .flatMap(write -> clock.completed(write).or(() -> clock.requested(write)))
                .flatMap(Moment::exact)
                .map(HistoryTable::packed)
                .orElse(null);
        PinnedTables.PinnedTable unpinned =
                new PinnedTables.PinnedTable(entry, snapshot, table.route(), tables.settings(entry.name()));
        String indexes = new IndexesTable(unpinned, unpinned.scanSettings(session, false))
                .rows(TupleDomain.all(), Set.of())
                .map(index -> index.getFirst() + "=" + index.getLast())
                .collect(joining(", "));
        boolean wantsFigures = subject.seesAllRows()
                && IntStream.range(FIRST_FIGURE, FIRST_FIGURE + 5).anyMatch(required::contains);
        return Stream.<List<?>>of(
                        Arrays.asList(
                                entry.name().getSchemaName(),
                                entry.name().getTableName(),
                                snapshot.properties().mergeOnRead() ? "MERGE_ON_READ" : "COPY_ON_WRITE",
                                lastWrite,
                                snapshot.timeline().instants().stream()
                                        .filter(not(TimelineInstant::completed))
                                        .count()),
                        wantsFigures ? figures(snapshot) : Collections.nCopies(5, null),
                        Arrays.asList(
                                indexes,
                                Upkeep.lastFailure(snapshot.table())
                                        .map(failure -> failure.service() + ": " + failure.error())
                                        .orElse(null),
                                required.contains(REPLICA_LAG)
                                        ? longestLag(entry).orElse(null)
                                        : null,
                                null))
                .flatMap(List::stream)
                .toList();
    }

    /** A partition's only file group is not counted as small, since optimize would leave it as it is. */
    private static List<Long> figures(Snapshot snapshot) {
        long[] totals = new long[5];
        for (List<String> batch : Lists.partition(snapshot.partitions(), 256)) {
            for (PartitionSlices partition : snapshot.slices(batch)) {
                for (FileSlice slice : partition.slices()) {
                    boolean small = partition.slices().size() > 1 && slice.totalBytes() < WritePlan.SMALL_FILE_BYTES;
                    long[] own = {
                        1, small ? 1 : 0, slice.baseBytes(), slice.logs().size(), slice.logBytes()
                    };
                    Arrays.setAll(totals, figure -> totals[figure] + own[figure]);
                }
            }
        }
        return Longs.asList(totals);
    }

    /** Returns empty if the table has no replica, or if the lag of one is not known. */
    private Optional<Long> longestLag(CatalogTable entry) {
        List<Optional<Duration>> lags = tables.opener().replicated(session, entry.location()).stream()
                .flatMap(table -> table.report().stream())
                .filter(not(ReplicaReport::primary))
                .map(ReplicaReport::lag)
                .toList();
        return lags.contains(Optional.empty())
                ? Optional.empty()
                : lags.stream().map(lag -> lag.orElseThrow().toMillis()).max(naturalOrder());
    }
}
