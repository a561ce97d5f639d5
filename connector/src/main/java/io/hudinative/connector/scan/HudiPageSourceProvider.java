/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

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
import io.hudinative.connector.handle.Scan;
import io.hudinative.connector.handle.SliceSplit;
import io.hudinative.connector.handle.SqlTypes;
import io.hudinative.connector.handle.SummarySplit;
import io.hudinative.connector.table.TableOpener;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.SliceLookup;
import io.hudinative.reader.SliceFiles;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.SliceRequest;
import io.hudinative.reader.changes.ChangeReader;
import io.hudinative.reader.changes.IncrementalReader;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.page.LazyPage;
import io.hudinative.reader.page.PageStream;
import io.trino.filesystem.Location;
import io.trino.memory.context.AggregatedMemoryContext;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Opens a split on a worker, with the reader that its kind needs. */
public final class HudiPageSourceProvider extends PageSourceProvider {
    private final TableOpener tables;
    private final HudiSessionProperties sessionProperties;

    @Inject
    public HudiPageSourceProvider(TableOpener tables, HudiSessionProperties sessionProperties) {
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
        tables.services().flushUpTo(table.cachesFlushedAt());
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
            case SliceSplit split ->
                new ColumnSources(context, split.slice(), split.constants(), columns)
                        .read(
                                enforced,
                                stored -> PageStream.lazy(() -> read(context, table, split, stored, predicate)));
            case SummarySplit split ->
                PageStream.lazy(() -> new SummaryPages(
                                context, enforced, tables.services().newMergeParallel())
                        .read((Scan.SummaryScan) table.scan(), split, columns));
        };
        return new HudiPageSource(
                redacted(withZones(pages, columns, table.types()), table.errors(session))
                        .onClose(memory::close),
                access.counters(),
                tables.tracing().start("read", table.location()),
                tables.services().mergeExecutor(),
                slowPages(context, hudiSplit));
    }

    /**
     * Returns how many of a split's first pages may take long. A scan or a summary does its heavy work before its first
     * page, but a change feed compares two states of a slice for each page.
     */
    private static long slowPages(ReadContext context, HudiSplit split) {
        return switch (split) {
            case SliceSplit scan ->
                scan.keys().stream().anyMatch(SliceLookup::needsCheck) || SliceReader.needsMerge(context, scan.slice())
                        ? 1
                        : 0;
            case SummarySplit summary -> summary.slices().isEmpty() ? 0 : 1;
            case ChangeSplit _ -> Long.MAX_VALUE;
        };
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
        if (table.scan() instanceof Scan.IncrementalScan scan) {
            return IncrementalReader.open(context, request, scan.commits());
        }
        PageStream pages = SliceReader.open(context, request);
        return ((Scan.SnapshotScan) table.scan())
                .bucketing()
                .map(bucketing -> BucketCheck.apply(pages, bucketing, split.slice(), columns))
                .orElse(pages);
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

    private static PageStream withZones(PageStream pages, List<HudiColumnHandle> columns, SqlTypes types) {
        return columns.stream().noneMatch(types::addsZone)
                ? pages
                : pages.map(page -> new LazyPage(
                        page.getPositionCount(),
                        columns.size(),
                        channel -> types.withZone(columns.get(channel), page.getBlock(channel))));
    }
}
