/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.transaction;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.hudinative.connector.catalog.CatalogTable;
import io.hudinative.connector.catalog.HudiCatalog;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.handle.Pushdown;
import io.hudinative.connector.handle.Scan;
import io.hudinative.connector.settings.CentralConfiguration;
import io.hudinative.connector.settings.CentralSettings;
import io.hudinative.connector.table.TableOpener;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.history.HistoryRange;
import io.hudinative.metadata.history.IncrementalCommits;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.snapshot.ExactKeys;
import io.hudinative.metadata.snapshot.FlinkOptions;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.region.Route;
import io.hudinative.split.request.Assumption;
import io.hudinative.split.request.ScanRequest;
import io.trino.filesystem.Location;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.predicate.TupleDomain;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Holds one transaction's tables. Each is pinned to the snapshot of its first use, however often and by whatever name
 * it is used, so a self-join never sees two states of a table.
 */
public final class PinnedTables {
    private final HudiCatalog catalog;
    private final TableOpener opener;
    private final CentralConfiguration central;
    private final Set<SchemaTableName> used = new LinkedHashSet<>();
    private final ConsumedFeeds feeds = new ConsumedFeeds();
    private final PendingStatement pending = new PendingStatement();
    private final Map<SchemaTableName, Optional<PinnedTable>> byName = new HashMap<>();
    private final Map<Source, Optional<TableOpener.OpenTable>> bySource = new HashMap<>();

    private record Source(Location location, Optional<InstantTime> cap) {}

    public record PinnedTable(
            CatalogTable entry, Snapshot snapshot, Optional<Route> route, CentralSettings.Table settings) {
        /**
         * Returns the options of the table's bucket index. Those in {@code hudi.config-file} win over the metastore's,
         * and the metastore's over the table's own.
         */
        public Optional<BucketOptions> bucketOptions() {
            // The options are today's, and a past version may have had another bucket count.
            if (snapshot.past()) {
                return Optional.empty();
            }
            Map<String, String> options = new HashMap<>();
            Stream.of(snapshot.properties().values(), entry.parameters(), settings.bucketOptions())
                    .forEach(source -> options.putAll(Maps.filterKeys(source, BucketOptions::isOption)));
            return BucketOptions.of(options.isEmpty() ? FlinkOptions.of(snapshot) : options);
        }

        PinnedTable at(Optional<HistoryRange> period) {
            return period.map(part -> new PinnedTable(entry, part.snapshotOf(snapshot), route, settings))
                    .orElse(this);
        }

        public boolean readOptimized(ConnectorSession session) {
            return entry.readOptimized() || HudiSessionProperties.readOptimized(session);
        }

        /** Returns a request with the scan's predicate, and without any dynamic filter. */
        public ScanRequest request(ConnectorSession session, HudiTableHandle table) {
            return ScanRequest.of(table.predicateWith(TupleDomain.all()), scanSettings(session, table));
        }

        /** Where the table's last commit vouches for its keys, what a session could only assume of them is known. */
        public ScanRequest.Settings scanSettings(ConnectorSession session, HudiTableHandle table) {
            boolean exact = table.scan().period().isEmpty()
                    && !table.readOptimized()
                    && snapshot.currentIndex(RecordIndex.PARTITION).isPresent()
                    && ExactKeys.holdIn(snapshot);
            return scanSettings(
                    session,
                    table.readOptimized(),
                    Sets.union(HudiSessionProperties.assumptions(session), exact ? Assumption.OF_KEYS : Set.of()));
        }

        public ScanRequest.Settings scanSettings(ConnectorSession session, boolean readOptimized) {
            return scanSettings(session, readOptimized, HudiSessionProperties.assumptions(session));
        }

        private ScanRequest.Settings scanSettings(
                ConnectorSession session, boolean readOptimized, Set<Assumption> assumptions) {
            return new ScanRequest.Settings(
                    readOptimized,
                    Sets.filter(HudiSessionProperties.indexes(session), settings::allows),
                    assumptions,
                    this::bucketOptions,
                    entry.partitioning());
        }
    }

    public PinnedTables(HudiCatalog catalog, TableOpener opener, CentralConfiguration central) {
        this.catalog = catalog;
        this.opener = opener;
        this.central = central;
    }

    public CentralSettings.Table settings(SchemaTableName name) {
        return central.current().table(name);
    }

    public ConsumedFeeds feeds() {
        return feeds;
    }

    /** Returns the tables that the transaction has used so far. */
    public synchronized List<PinnedTable> used() {
        return used.stream()
                .flatMap(name -> byName.getOrDefault(name, Optional.empty()).stream())
                .toList();
    }

    public PendingStatement pending() {
        return pending;
    }

    public HudiCatalog catalog() {
        return catalog;
    }

    public TableOpener opener() {
        return opener;
    }

    public synchronized Optional<PinnedTable> find(ConnectorSession session, SchemaTableName name) {
        used.add(name);
        return peek(session, name);
    }

    /** As {@link #find}, for a table that does not count as {@link #used}. */
    public synchronized Optional<PinnedTable> peek(ConnectorSession session, SchemaTableName name) {
        return byName.computeIfAbsent(name, _ -> catalog.open(session, name, entry -> pin(session, entry)));
    }

    /**
     * Pins the table at a location, for {@code system.read_table}. It gets a name that no catalog table can have. Names
     * are in lower case, so a number keeps apart locations that differ only in case.
     */
    public synchronized Optional<PinnedTable> find(ConnectorSession session, Location location) {
        SchemaTableName name = new SchemaTableName("system", "%s (%s)".formatted(location, byName.size()));
        return byName.computeIfAbsent(name, _ -> pin(session, CatalogTable.ofFolder(name, location)));
    }

    private Optional<PinnedTable> pin(ConnectorSession session, CatalogTable entry) {
        Optional<InstantTime> cap = opener.capsAtReplicated(session) ? entry.replicatedUpTo() : Optional.empty();
        CentralSettings.Table settings = settings(entry.name());
        return bySource.computeIfAbsent(
                        new Source(entry.location(), cap), _ -> opener.open(session, entry.location(), cap))
                .map(table -> new PinnedTable(entry, table.snapshot(), table.route(), settings));
    }

    public PinnedTable get(ConnectorSession session, SchemaTableName name) {
        return find(session, name).orElseThrow(() -> new TableNotFoundException(name));
    }

    /** Returns the handle's table, with the snapshot at the end of the scan's period. */
    public PinnedTable get(ConnectorSession session, HudiTableHandle table) {
        return get(session, table.name()).at(table.scan().period());
    }

    public HudiTableHandle handle(PinnedTable latest, Optional<HistoryRange> period, boolean readOptimized) {
        Snapshot snapshot = latest.at(period).snapshot();
        return new HudiTableHandle(
                latest.entry().name(),
                latest.entry().location().toString(),
                latest.route(),
                snapshot.definition(),
                opener.types(),
                readOptimized,
                scanOf(period, snapshot),
                Pushdown.NONE,
                opener.accessPolicy().hasRules(),
                opener.facts().flushes());
    }

    private static Scan scanOf(Optional<HistoryRange> period, Snapshot end) {
        HistoryRange range = period.orElse(null);
        if (range == null || range.kind().snapshot()) {
            return new Scan.SnapshotScan(period, OptionalLong.empty(), Optional.empty());
        }
        if (range.kind() == HistoryRange.Kind.CHANGES || range.kind() == HistoryRange.Kind.LOAD) {
            return new Scan.ChangeScan(range);
        }
        return new Scan.IncrementalScan(range, IncrementalCommits.of(range, end));
    }
}
