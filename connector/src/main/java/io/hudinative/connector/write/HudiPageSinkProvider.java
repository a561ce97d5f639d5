/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import com.google.inject.Inject;
import io.airlift.slice.Slice;
import io.hudinative.adapter.PageSinkProvider;
import io.trino.filesystem.Location;
import io.trino.spi.Page;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMergeSink;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSinkId;
import io.trino.spi.connector.ConnectorSession;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

public class HudiPageSinkProvider extends PageSinkProvider {
    private final TableWriters writers;

    @Inject
    public HudiPageSinkProvider(TableWriters writers) {
        this.writers = writers;
    }

    @Override
    protected ConnectorPageSink open(
            ConnectorSession session, ConnectorInsertTableHandle table, ConnectorPageSinkId id) {
        return sink(session, (WriteHandle) table, Map.of(), id);
    }

    @Override
    protected ConnectorMergeSink open(
            ConnectorSession session, ConnectorMergeTableHandle table, ConnectorPageSinkId id) {
        WriteHandle.Merge merge = (WriteHandle.Merge) table;
        return sink(session, merge.write(), merge.assigned(), id);
    }

    private HudiPageSink sink(
            ConnectorSession session, WriteHandle write, Map<Integer, Set<String>> assigned, ConnectorPageSinkId id) {
        return new HudiPageSink(
                write,
                assigned,
                writers.workerTask(session, Location.of(write.location()), write.plan(), id.getId()),
                writers.executor(session, write.location()),
                session.getQueryId());
    }

    @Override
    protected ConnectorPageSink idleSink() {
        return new ConnectorPageSink() {
            @Override
            public CompletableFuture<?> appendPage(Page page) {
                return NOT_BLOCKED;
            }

            @Override
            public CompletableFuture<Collection<Slice>> finish() {
                return CompletableFuture.completedFuture(List.of());
            }

            @Override
            public void abort() {}
        };
    }
}
