/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import com.google.common.collect.Iterables;
import com.google.inject.Inject;
import io.hudinative.adapter.PageSource;
import io.hudinative.adapter.PageSourceProvider;
import io.hudinative.connector.access.ErrorRedaction;
import io.hudinative.connector.bucket.BucketCheck;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.handle.ChangeSplit;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.handle.HudiSplit;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.handle.RowIds;
import io.hudinative.connector.handle.Scan;
import io.hudinative.connector.handle.ServiceSplit;
import io.hudinative.connector.handle.SliceSplit;
import io.hudinative.connector.handle.SqlTypes;
import io.hudinative.connector.handle.SummarySplit;
import io.hudinative.connector.table.FairPool;
import io.hudinative.connector.table.NodeServices;
import io.hudinative.connector.table.TableOpener;
import io.hudinative.connector.write.TableWriters;
import io.hudinative.format.storage.Locations;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.SliceLookup;
import io.hudinative.metadata.history.IncrementalCommits;
import io.hudinative.reader.SliceFiles;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.SliceRequest;
import io.hudinative.reader.changes.ChangeReader;
import io.hudinative.reader.changes.IncrementalReader;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.page.LazyPage;
import io.hudinative.reader.page.PageStream;
import io.hudinative.services.replica.FileCopy;
import io.trino.filesystem.Location;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** Opens a split on a worker, with the reader that its kind needs. */
public final class HudiPageSourceProvider extends PageSourceProvider {
    private final TableOpener tables;
    private final TableWriters writers;
    private final HudiSessionProperties sessionProperties;

    @Inject
    public HudiPageSourceProvider(TableOpener tables, HudiSessionProperties sessionProperties, TableWriters writers) {
        this.writers = writers;
        this.tables = tables;
        this.sessionProperties = sessionProperties;
    }

    @Override
    protected PageSource open(
            ConnectorSession session,
            ConnectorSplit connectorSplit,
            ConnectorTableHandle handle,
            List<ColumnHandle> columnHandles,
            DynamicFilter dynamicFilter,
            AggregatedMemoryContext memory) {

        HudiTableHandle table = (HudiTableHandle) handle;
        return table.errors(session)
                .guard(() -> open(
                        session,
                        (HudiSplit) connectorSplit,
                        table,
                        columnHandles,
                        dynamicFilter.getCurrentPredicate(),
                        memory));
    }

    private PageSource open(
            ConnectorSession session,
            HudiSplit hudiSplit,
            HudiTableHandle table,
            List<ColumnHandle> columnHandles,
            TupleDomain<ColumnHandle> dynamicFilter,
            AggregatedMemoryContext memory) {
        tables.facts().flushUpTo(table.flushes());
        FairPool.Owner owner = FairPool.Owner.of(session, table.location());
        TableAccess access = tables.access(session, Location.of(table.location()), table.route());

        ReadContext context = new ReadContext(
                access,
                table.definition(),
                sessionProperties.readOptions(session),
                memory,
                tables.services().payloads());

        List<HudiColumnHandle> columns =
                columnHandles.stream().map(HudiColumnHandle.class::cast).toList();
        TupleDomain<ColumnReference> predicate = table.predicateWith(dynamicFilter);
        TupleDomain<ColumnReference> enforced = table.enforced().transformKeys(HudiColumnHandle::column);
        PageStream pages = switch (hudiSplit) {
            case ChangeSplit split ->
                new ColumnSources(context, split.change().anySlice(), split.constants(), columns)
                        .read(stored -> PageStream.lazy(() -> read(context, split, stored, predicate)));
            case SliceSplit split
            when table.scan() instanceof Scan.AnalyzeScan scan ->
                AnalyzePages.read(context, scan, split, columns, scan(context, table, split, columns, predicate));
            case SliceSplit split ->
                RowIds.read(
                        table.definition(), split, columns, stored -> scan(context, table, split, stored, predicate));
            case ServiceSplit split ->
                PageStream.lazy(() -> {
                    run(session, split.work());
                    return PageStream.EMPTY;
                });
            case SummarySplit split ->
                PageStream.lazy(() -> new SummaryPages(
                                context,
                                enforced,
                                tables.services().summarizing().parallel(owner, Integer.MAX_VALUE))
                        .read((Scan.SummaryScan) table.scan(), split, columns));
        };
        Optional<FairPool> pool = pool(context, table, hudiSplit);
        return new HudiPageSource(
                redacted(converted(pages, columns, table.types()), table.errors(session))
                        .onClose(memory::close),
                access.counters(),
                tables.tracing().start("read", table.location()),
                pool.map(threads -> threads.of(owner)).orElse(Runnable::run),
                // A scan does its heavy work before its first page. Summaries and change feeds do some for each page.
                pool.isEmpty() ? 0 : hudiSplit instanceof SliceSplit ? 1 : Long.MAX_VALUE);
    }

    private void run(ConnectorSession session, ServiceSplit.Work work) {
        switch (work) {
            case ServiceSplit.Task task ->
                task.task()
                        .runAndStore(
                                writers.serviceTask(session, Location.of(task.location()), task.plan(), task.number()),
                                task.number());
            case ServiceSplit.Copy copy -> {
                TableAccess primary = tables.access(session, Location.of(copy.primary()), Optional.empty());
                Location replica = Location.of(copy.replica());
                primary.parallel()
                        .onCores()
                        .forEach(
                                copy.files(),
                                new FileCopy(
                                        primary.storage(),
                                        tables.access(session, replica, Optional.empty())
                                                .storage(),
                                        tables.writableStorage(session, replica))::copy);
            }
            case ServiceSplit.Flush flush -> {
                tables.facts().flushUpTo(flush.upTo());
                tables.facts().awaitWrites();
            }
        }
    }

    /** Returns the threads for the split's pages that may take long, or empty if it has none such. */
    private Optional<FairPool> pool(ReadContext context, HudiTableHandle table, HudiSplit split) {
        NodeServices services = tables.services();
        return switch (split) {
            case SliceSplit scan
            when scan.keys().isEmpty()
                    && (table.scan() instanceof Scan.AnalyzeScan || SliceReader.needsMerge(context, scan.slice())) ->
                Optional.of(services.merging());
            case SliceSplit scan ->
                Optional.of(services.opening())
                        .filter(_ -> mayHang(context) || scan.keys().stream().anyMatch(SliceLookup::needsCheck));
            case SummarySplit summary ->
                Optional.of(services.summarizing())
                        .filter(_ -> !summary.slices().isEmpty());
            case ChangeSplit _ -> Optional.of(services.merging());
            case ServiceSplit _ -> Optional.of(services.writing());
        };
    }

    private static boolean mayHang(ReadContext context) {
        return !Locations.isLocal(context.table().location());
    }

    private static PageStream scan(
            ReadContext context,
            HudiTableHandle table,
            SliceSplit split,
            List<HudiColumnHandle> columns,
            TupleDomain<ColumnReference> predicate) {
        return new ColumnSources(context, split.slice(), split.constants(), columns)
                .read(table.enforced().transformKeys(HudiColumnHandle::column), stored -> {
                    PageStream pages = PageStream.lazy(() -> read(context, table, split, stored, predicate));
                    return mayHang(context) && !stored.isEmpty() ? loadingFirstColumn(pages, stored, predicate) : pages;
                });
    }

    /**
     * Has the first page read one of its columns at once, which is one that the engine needs first in any case. If the
     * file hangs, it is then one of the connector's threads that waits, and not one of those that run all of the node's
     * queries.
     */
    private static PageStream loadingFirstColumn(
            PageStream pages, List<ColumnReference> columns, TupleDomain<ColumnReference> predicate) {
        int channel =
                Math.max(0, Iterables.indexOf(columns, predicate.getDomains().orElse(Map.of())::containsKey));
        AtomicBoolean first = new AtomicBoolean(true);
        return pages.map(page -> {
            if (first.getAndSet(false)) {
                page.getBlock(channel);
            }
            return page;
        });
    }

    private static PageStream read(
            ReadContext context,
            HudiTableHandle table,
            SliceSplit split,
            List<ColumnReference> columns,
            TupleDomain<ColumnReference> predicate) {
        Optional<List<String>> keys =
                split.keys().flatMap(lookup -> lookup.resolve(SliceFiles.facts(context), Stream.of(split.slice())));
        SliceRequest request = new SliceRequest(split.slice(), split.part(), columns, predicate, keys, split.search());
        Optional<IncrementalCommits> commits =
                table.scan() instanceof Scan.IncrementalScan scan ? Optional.of(scan.commits()) : split.writtenBy();
        if (commits.isPresent()) {
            return IncrementalReader.open(context, request, commits.get());
        }
        PageStream pages = SliceReader.open(context, request);
        return table.scan() instanceof Scan.SnapshotScan scan
                        && scan.bucketing().isPresent()
                ? BucketCheck.apply(pages, scan.bucketing().get(), split.slice(), columns)
                : pages;
    }

    private static PageStream read(
            ReadContext context,
            ChangeSplit split,
            List<ColumnReference> columns,
            TupleDomain<ColumnReference> predicate) {
        Optional<List<String>> keys = split.keys()
                .flatMap(lookup ->
                        lookup.resolve(SliceFiles.facts(context), split.change().slices()));
        return ChangeReader.open(context, split.change(), columns, predicate, keys);
    }

    private static PageStream redacted(PageStream pages, ErrorRedaction errors) {
        return errors.enabled()
                ? PageStream.of(() -> errors.guard(pages::next), pages::close)
                        .map(page -> new LazyPage(
                                page.getPositionCount(),
                                page.getChannelCount(),
                                channel -> errors.guard(() -> page.getBlock(channel))))
                : pages;
    }

    private static PageStream converted(PageStream pages, List<HudiColumnHandle> columns, SqlTypes types) {
        return columns.stream().noneMatch(types::converts)
                ? pages
                : pages.map(page -> new LazyPage(
                        page.getPositionCount(),
                        columns.size(),
                        channel -> types.convert(columns.get(channel), page.getBlock(channel))));
    }
}
