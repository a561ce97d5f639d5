/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.hudinative.format.HudiErrorCode.HUDI_REGION_UNAVAILABLE;
import static io.hudinative.format.HudiErrorCode.HUDI_UNSAFE_WRITE;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.inject.Inject;
import io.airlift.concurrent.MoreFutures;
import io.hudinative.commit.lock.LockKeys;
import io.hudinative.commit.table.ManagedTable;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.config.WriteConfig;
import io.hudinative.connector.lock.SharedLocks;
import io.hudinative.connector.region.Regions;
import io.hudinative.connector.table.FairPool;
import io.hudinative.connector.table.TableOpener;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.Counters;
import io.hudinative.format.Parallel;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.fact.FactShelf;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.storage.WritableStorage;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.services.Upkeep;
import io.hudinative.writer.commit.Coordinator;
import io.hudinative.writer.file.TaskFiles;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.plan.TrinoOptions;
import io.hudinative.writer.plan.WritePlan;
import io.hudinative.writer.plan.WriteRules;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorSession;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Opens tables for writing, with a session's credentials. Writes always go to a table's primary region. */
public class TableWriters {
    // A store that hangs for one table must not make the heartbeats of the others late.
    private static final int TIMER_THREADS = 16;

    // Trino gives all sinks of one task the same id, so a count of this node's own tells them apart.
    private static final int SINKS_PER_TASK = 10_000;

    private static final int UPKEEP_THREADS = 4;
    private static final int UPKEEP_WAIT_SECONDS = 10;
    private static final long SERVICE_CACHE_BYTES = 128 << 20;

    private final Set<Location> inUpkeep = ConcurrentHashMap.newKeySet();
    private final ExecutorService upkeepThreads;
    private final TableOpener opener;
    private final Regions regions;
    private final SharedLocks locks;
    private final WriteConfig config;
    private final HudiSessionProperties sessionProperties;
    private final ScheduledExecutorService timer;
    private final AtomicLong sinks = new AtomicLong();

    @Inject
    public TableWriters(
            TableOpener opener,
            Regions regions,
            SharedLocks locks,
            WriteConfig config,
            HudiSessionProperties sessionProperties) {
        this.opener = opener;
        this.regions = regions;
        this.locks = locks;
        this.config = config;
        this.sessionProperties = sessionProperties;
        this.upkeepThreads = opener.services().newBackgroundThreads("upkeep", UPKEEP_THREADS);
        this.timer = opener.services().newBackgroundThreads("lease", TIMER_THREADS);
    }

    public TableOpener opener() {
        return opener;
    }

    public void checkEnabled(String action) {
        opener.checkWritable(action);
    }

    public Location primary(Location location) {
        return opener.primary(location);
    }

    public TableAccess access(ConnectorSession session, Location location) {
        return opener.access(session, primary(location), Optional.empty());
    }

    /** Opens a table that a statement has read. It fails unless that was the latest state in the primary region. */
    public ManagedTable manage(ConnectorSession session, PinnedTables.PinnedTable table) {
        checkCurrent(table);
        TableProperties properties = table.snapshot().properties();
        if (properties.get(LockKeys.PROVIDER).isEmpty()
                || !properties
                        .get("hoodie.write.concurrency.mode")
                        .orElse("")
                        .toUpperCase(ENGLISH)
                        .endsWith("_CONTROL")) {
            WriteRules.of(table.snapshot()).checkTable();
            throw new TrinoException(
                    HUDI_UNSAFE_WRITE,
                    "Hudi table %1$s names no lock, so a Spark or Flink job could destroy what Trino writes. Stop its jobs, run ALTER TABLE %1$s EXECUTE enable_writes, and start them again"
                            .formatted(table.entry().name()));
        }
        return manage(session, table.entry().location(), properties);
    }

    public void checkCurrent(PinnedTables.PinnedTable table) {
        table.route()
                .filter(route -> !route.origin().equals(route.warehouse().primary()))
                .ifPresent(route -> {
                    throw new TrinoException(
                            HUDI_REGION_UNAVAILABLE,
                            "Writes go to the primary region %s, but table %s is being read from the replica %s"
                                    .formatted(
                                            route.warehouse().primary().name(),
                                            table.entry().name(),
                                            route.origin().name()));
                });
        if (table.snapshot().past()) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Cannot write to table %s while the region policy hides its latest commits"
                            .formatted(table.entry().name()));
        }
    }

    /** @param options name the lock */
    public ManagedTable manage(ConnectorSession session, Location location, TableProperties options) {
        return manageAt(session, primary(location), options);
    }

    /** Opens the folder of a table in one region, which may be a replica's. */
    public ManagedTable manageAt(ConnectorSession session, Location location, TableProperties options) {
        TableAccess access = opener.access(session, location, Optional.empty());
        WritableStorage files = opener.writableStorage(session, location);
        return new ManagedTable(
                access,
                files,
                locks.of(session, access.storage(), files, options),
                config.getLockTimeout().toJavaTime(),
                regions.timelineZone(),
                timer);
    }

    public Coordinator coordinator(ConnectorSession session) {
        // The coordinator reads files of the pending write, of which no fact may be kept.
        return (plan, table, base) -> task(session, plan, table.access().withShelf(FactShelf.NONE), () -> base, 0);
    }

    public WriteTask workerTask(ConnectorSession session, Location location, WritePlan plan, long taskId) {
        TableAccess table = access(session, location);
        return task(session, plan, table, () -> WriteTask.baseOf(plan, table), taskId + 1);
    }

    /** A service reads each file once, and what it reads may be about to be erased. So it leaves nothing in the node's caches. */
    public WriteTask serviceTask(ConnectorSession session, Location location, WritePlan plan, int number) {
        return task(
                session,
                plan,
                access(session, location).withCaches(new SharedCache(SERVICE_CACHE_BYTES)),
                Optional::empty,
                number + 1L);
    }

    /**
     * Runs the table's upkeep, unless this node is at it already. The statement waits for a short while only, so that a
     * small table is at rest when the statement ends, and a large one does not hold the statement up.
     */
    public void afterWrite(ConnectorSession session, ManagedTable table, TableProperties properties) {
        Location location = table.files().location();
        if (!new TrinoOptions(properties).upkeep() || !inUpkeep.add(location)) {
            return;
        }
        Counters counters = opener.services().counters();
        Future<?> upkeep = upkeepThreads.submit(() -> {
            try (ThreadContextClassLoader _ =
                    new ThreadContextClassLoader(getClass().getClassLoader())) {
                counters.add(Upkeep.FAILURES, new Upkeep(table, coordinator(session)).run() ? 0 : 1);
            } finally {
                inUpkeep.remove(location);
            }
        });
        MoreFutures.tryGetFutureValue(upkeep, UPKEEP_WAIT_SECONDS, SECONDS);
    }

    public Executor executor(ConnectorSession session, String location) {
        return opener.services().writing().of(FairPool.Owner.of(session, location));
    }

    private WriteTask task(
            ConnectorSession session,
            WritePlan plan,
            TableAccess table,
            Supplier<Optional<Snapshot>> base,
            long taskId) {
        TaskFiles files = new TaskFiles(
                plan,
                opener.writableStorage(session, table.location()),
                taskId * SINKS_PER_TASK + sinks.getAndIncrement() % SINKS_PER_TASK);
        ReadContext context = new ReadContext(
                table,
                plan.definition(),
                sessionProperties.readOptions(session),
                newSimpleAggregatedMemoryContext(),
                opener.services().payloads());
        Parallel threads = opener.services()
                .writing()
                .parallel(FairPool.Owner.of(session, table.location().toString()), Integer.MAX_VALUE)
                .onCores();
        return WriteTask.of(
                files, context, base, threads, config.getBufferSize().toBytes());
    }
}
