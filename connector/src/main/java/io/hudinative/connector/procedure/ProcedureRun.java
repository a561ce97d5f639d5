/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.procedure;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.airlift.log.Logger;
import io.hudinative.commit.index.IndexType;
import io.hudinative.commit.lock.LockKeys;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.commit.table.SavedOptions;
import io.hudinative.commit.write.Recovery;
import io.hudinative.connector.catalog.CatalogEditor;
import io.hudinative.connector.handle.ServiceSplit;
import io.hudinative.connector.lock.SharedLocks;
import io.hudinative.connector.scan.WorkerAffinity;
import io.hudinative.connector.table.NodeFacts;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.connector.write.TableWriters;
import io.hudinative.format.Batches;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.snapshot.BucketTraces;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.region.Region;
import io.hudinative.region.Route;
import io.hudinative.services.Adoption;
import io.hudinative.services.Purge;
import io.hudinative.services.Restore;
import io.hudinative.services.history.Archiver;
import io.hudinative.services.history.Cleaner;
import io.hudinative.services.history.Savepoints;
import io.hudinative.services.index.IndexCreation;
import io.hudinative.services.index.IndexRemoval;
import io.hudinative.services.index.MetadataCompaction;
import io.hudinative.services.job.ServiceStep;
import io.hudinative.services.replica.Replication;
import io.hudinative.services.rewrite.Clustering;
import io.hudinative.services.rewrite.Compaction;
import io.hudinative.writer.commit.Coordinator;
import io.hudinative.writer.plan.KeyIndex;
import io.hudinative.writer.plan.WriteRules;
import io.hudinative.writer.table.TableOptions;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Carries out one call of a table procedure. */
public record ProcedureRun(
        ConnectorSession session,
        TableWriters writers,
        CatalogEditor catalog,
        WorkerAffinity workers,
        PinnedTables.PinnedTable table) {
    // A worker takes files up to about this size in one split. Each also costs a few requests, which take as long as a
    // megabyte.
    private static final long COPY_BYTES = 64 << 20;
    private static final long COPY_OVERHEAD_BYTES = 1 << 20;

    /**
     * A procedure that has begun.
     *
     * @param finish runs once the workers have run the splits, and returns figures for the user
     */
    public record Begun(List<ServiceSplit> splits, Runnable abort, Supplier<Map<String, Long>> finish) {}

    /** @param partitions picks the partitions that the statement's WHERE leaves */
    public Begun begin(TableProcedure procedure, Function<Snapshot, List<String>> partitions) {
        if (procedure instanceof TableProcedure.EnableWrites call) {
            return enableWrites(call);
        }
        if (procedure instanceof TableProcedure.Replicate call) {
            return replicate(call);
        }
        ManagedTable managed = writers.manage(session, table);
        Coordinator coordinator = writers.coordinator(session);
        Supplier<Map<String, Long>> upkeep = () -> {
            writers.afterWrite(session, managed, table.snapshot().properties());
            return Map.of();
        };
        return switch (procedure) {
            case TableProcedure.Compact _ ->
                of(new Compaction(managed).begin(snapshot -> snapshot.allSlices(partitions.apply(snapshot))), upkeep);
            case TableProcedure.Optimize call -> {
                if (table.bucketOptions().isPresent() || BucketTraces.foundIn(table.snapshot())) {
                    throw TableProperties.unsupported(
                            managed.files().location(), "buckets, which each keep one file group. Use compact");
                }
                yield of(
                        new Clustering(managed, coordinator, call.smallBytes(), sortColumns(call))
                                .begin(partitions).stream().toList(),
                        upkeep);
            }
            case TableProcedure.DropIndex call -> {
                long dropped = dropIndex(managed, call.name());
                yield reopening(managed, Map.of("dropped_indexes", dropped));
            }
            case TableProcedure.RollBack call ->
                of(List.of(), () -> {
                    long undone = new Restore(managed, coordinator).rollBackTo(call.instant());
                    ServiceStep.runAllHere(compactIfClosed(managed), coordinator);
                    return Map.of("rolled_back_commits", undone);
                });
            case TableProcedure.CreateIndex call ->
                new IndexCreation(managed, coordinator)
                        .begin(call.name())
                        .map(build -> of(List.of(build), Map::of))
                        .orElseGet(() -> reopening(managed, Map.of()));
            case TableProcedure.PurgeHistory _ -> purge(managed);
            default -> of(List.of(), () -> runOnCoordinator(procedure, managed));
        };
    }

    private Map<String, Long> runOnCoordinator(TableProcedure procedure, ManagedTable managed) {
        try (LockedTable locked = Recovery.lock(managed)) {
            return switch (procedure) {
                case TableProcedure.Savepoint call ->
                    Map.of("kept_files", new Savepoints(locked).create(call.instant(), session.getUser()));
                case TableProcedure.DropSavepoint call -> {
                    new Savepoints(locked).drop(call.instant());
                    yield Map.of();
                }
                case TableProcedure.Clean call -> {
                    WriteRules.of(locked.snapshot()).checkTable();
                    KeyIndex.allOf(locked.snapshot(), locked.snapshot().definition());
                    long deleted = new Cleaner(locked).clean(call.commits(), true);
                    if (MetadataCompaction.isDue(locked.snapshot())) {
                        new MetadataCompaction(locked, Optional.empty()).run();
                    }
                    yield Map.of("deleted_files", deleted, "archived_actions", new Archiver(locked).archive());
                }
                default -> throw new IllegalArgumentException(procedure + " needs workers");
            };
        }
    }

    private Begun enableWrites(TableProcedure.EnableWrites call) {
        writers.checkCurrent(table);
        Adoption.checkLockOptions(call.lockOptions());
        Map<String, String> recorded = SavedOptions.restore(
                table.snapshot().table(), table.snapshot().properties().values());
        Location location = writers.primary(table.entry().location());
        Map<String, String> lock = Adoption.chooseLock(
                List.of(table.entry().parameters(), recorded, call.lockOptions()), SharedLocks.usualProvider(location));
        TableProperties options = new TableProperties(ImmutableMap.<String, String>builder()
                .putAll(recorded)
                .putAll(lock)
                .buildKeepingLast());
        Adoption adoption = new Adoption(writers.manage(session, location, options), lock, call.soleWriter());
        adoption.check(table.snapshot(), !call.lockOptions().isEmpty());
        // A figure's name is all that a procedure can tell its caller.
        Map<String, Long> advice = new TreeMap<>();
        if (!call.soleWriter()) {
            advice.put("restart_every_job_that_writes_this_table", 1L);
            if (SharedLocks.STORAGE_LOCK.equals(lock.get(LockKeys.PROVIDER))) {
                advice.put("the_lock_needs_jobs_of_hudi_1_0_2_or_later_with_its_cloud_bundle", 1L);
            }
        }
        return of(adoption.begin().stream().toList(), () -> {
            TableProperties.read(adoption.table().storage())
                    .ifPresent(adopted -> catalog.recordSharing(
                            session, table.entry().name(), TableOptions.sharing(adopted.values())));
            return advice;
        });
    }

    private Begun replicate(TableProcedure.Replicate call) {
        Route route = table.route()
                .orElseThrow(() -> new TrinoException(
                        NOT_SUPPORTED,
                        "Table %s has no replica, as it lies below no location of hudi.region.locations"
                                .formatted(table.entry().name())));
        List<Region> regions = route.warehouse().replicas().stream()
                .filter(region -> call.region().stream().allMatch(region.name()::equals))
                .toList();
        if (regions.isEmpty()) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT,
                    "The table's replicas are "
                            + Lists.transform(route.warehouse().replicas(), Region::name));
        }
        TableAccess primary = writers.access(session, table.entry().location());
        Map<Region, Replication> runs = new LinkedHashMap<>();
        Runnable close = () -> runs.values().forEach(Replication::close);
        List<ServiceSplit> splits = new ArrayList<>();
        try {
            for (Region region : regions) {
                Location replica = region.locate(route.path());
                runs.put(
                        region,
                        Replication.begin(
                                primary,
                                writers.manageAt(
                                        session,
                                        replica,
                                        new TableProperties(
                                                Map.of(LockKeys.PROVIDER, SharedLocks.usualProvider(replica))))));
                Batches.of(runs.get(region).copies(), file -> file.length() + COPY_OVERHEAD_BYTES, COPY_BYTES)
                        .forEach(files -> splits.add(new ServiceSplit(
                                new ServiceSplit.Copy(primary.location().toString(), replica.toString(), files),
                                List.of())));
            }
        } catch (RuntimeException e) {
            close.run();
            throw e;
        }
        return new Begun(splits, close, () -> {
            Map<String, Long> figures = new TreeMap<>();
            runs.forEach((region, run) -> figures.putAll(run.finish(region.name())));
            close.run();
            return figures;
        });
    }

    private static List<ServiceStep> compactAll(ManagedTable managed) {
        return new Compaction(managed).begin(snapshot -> snapshot.allSlices(snapshot.partitions()));
    }

    private static long dropIndex(ManagedTable managed, String name) {
        try (LockedTable locked = Recovery.lock(managed)) {
            return new IndexRemoval(locked).drop(name);
        }
    }

    /**
     * Ends a procedure that may have closed the table to Spark, with the compaction that opens it again. The compaction
     * comes last because an index that the procedure drops may be damaged, and would mislead it.
     */
    private Begun reopening(ManagedTable managed, Map<String, Long> figures) {
        return of(compactIfClosed(managed), () -> {
            // A plan that was left over takes only the logs from before it, so its groups can need a second compaction.
            ServiceStep.runAllHere(compactIfClosed(managed), writers.coordinator(session));
            return figures;
        });
    }

    private static List<ServiceStep> compactIfClosed(ManagedTable managed) {
        return TableProperties.read(managed.storage())
                        .map(IndexType::new)
                        .filter(IndexType::closed)
                        .isPresent()
                ? compactAll(managed)
                : List.of();
    }

    private Begun purge(ManagedTable managed) {
        NodeFacts facts = writers.opener().facts();
        InstantTime since = table.snapshot().timeline().newest().orElse(InstantTime.BEGINNING);
        Begun compaction = of(compactAll(managed), () -> {
            Map<String, Long> figures = new TreeMap<>(new Purge(managed).run(since));
            facts.flushCaches(false);
            table.route()
                    .ifPresent(route -> route.warehouse()
                            .replicas()
                            .forEach(region -> figures.put("history_left_in_replica_" + region.name(), 1L)));
            Logger.get(ProcedureRun.class)
                    .info("Purged the history of %s: %s", table.entry().name(), figures);
            return figures;
        });
        facts.flushCaches(false);
        Stream<ServiceSplit> flushes = workers.allWorkers().stream()
                .map(worker -> new ServiceSplit(new ServiceSplit.Flush(facts.flushes()), List.of(worker)));
        return new Begun(
                Stream.concat(flushes, compaction.splits().stream()).toList(), compaction.abort(), compaction.finish());
    }

    private List<ColumnReference> sortColumns(TableProcedure.Optimize call) {
        return call.sortedBy().stream()
                .map(name -> ColumnReference.find(table.snapshot().definition().schema(), name)
                        .filter(column -> !column.type().nested() && !MetaColumns.contains(name))
                        .orElseThrow(() -> new TrinoException(
                                INVALID_PROCEDURE_ARGUMENT,
                                "sorted_by names '%s', which is not a scalar column of the table".formatted(name))))
                .toList();
    }

    private static Begun of(List<ServiceStep> steps, Supplier<Map<String, Long>> last) {
        List<ServiceSplit> splits = steps.stream()
                .flatMap(step -> IntStream.range(0, step.tasks().size())
                        .mapToObj(number -> new ServiceSplit(
                                new ServiceSplit.Task(
                                        step.write().table().files().location().toString(),
                                        step.plan(),
                                        number,
                                        step.tasks().get(number)),
                                List.of())))
                .toList();
        return new Begun(splits, () -> steps.forEach(step -> step.write().abort()), () -> {
            Map<String, Long> figures = new TreeMap<>();
            steps.forEach(step -> step.finish().forEach((name, value) -> figures.merge(name, value, Long::sum)));
            figures.putAll(last.get());
            return figures;
        });
    }
}
