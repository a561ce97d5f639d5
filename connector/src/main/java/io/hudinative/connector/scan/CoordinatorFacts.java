/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import static io.airlift.units.DataSize.Unit.MEGABYTE;

import com.google.inject.Inject;
import io.airlift.units.DataSize;
import io.hudinative.connector.config.FactsConfig;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.connector.table.BackgroundCheckQueue;
import io.hudinative.connector.table.NodeServices;
import io.hudinative.format.Counters;
import io.hudinative.metadata.fact.FileFacts;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.reader.SliceFiles;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.ReadOptions;
import io.hudinative.split.PlanningTools;
import io.hudinative.split.fact.BackgroundChecks;
import io.hudinative.split.fact.PlanningFacts;
import io.hudinative.split.request.PlanningMemory;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.connector.ConnectorSession;
import java.util.Optional;

/**
 * Lets planning on the coordinator use facts about a table's files, and read the rows that they are worked out from. A
 * fact is something that was checked for a whole file, such as that its key columns match its record keys.
 */
public final class CoordinatorFacts {
    // No memory pool accounts for these reads, so a file without page offsets is read in small steps.
    private static final DataSize BUFFER_SIZE = DataSize.of(1, MEGABYTE);
    private static final DataSize MERGE_MEMORY = DataSize.of(32, MEGABYTE);

    private final HudiSessionProperties sessionProperties;
    private final NodeServices services;
    private final BackgroundCheckQueue queue;
    private final long maxCheckBytes;

    @Inject
    public CoordinatorFacts(
            HudiSessionProperties sessionProperties,
            NodeServices services,
            BackgroundCheckQueue queue,
            FactsConfig config) {
        this.sessionProperties = sessionProperties;
        this.services = services;
        this.queue = queue;
        this.maxCheckBytes = config.getMaxCheckSize().toBytes();
    }

    public PlanningTools tools(ConnectorSession session, Snapshot snapshot, PlanningMemory.Lease memory) {
        return new PlanningTools(of(session, snapshot), memory);
    }

    public PlanningFacts of(ConnectorSession session, Snapshot snapshot) {
        ParquetReaderOptions parquet = ParquetReaderOptions.builder(
                        sessionProperties.readOptions(session).parquet())
                .withMaxBufferSize(BUFFER_SIZE)
                .build();
        ReadOptions options = new ReadOptions(parquet, MERGE_MEMORY.toBytes(), false, Optional.empty());
        String queryId = session.getQueryId();
        BackgroundChecks checks = (subject, check) -> queue.request(
                new BackgroundCheckQueue.Subject(snapshot.table().storage().cacheScope(), subject), queryId, () -> {
                    Snapshot detached = snapshot.forBackground(new Counters(services.counters()));
                    return check.steps(detached, facts(detached, options), maxCheckBytes);
                });
        return new PlanningFacts(facts(snapshot, options), maxCheckBytes == 0 ? BackgroundChecks.NONE : checks);
    }

    private FileFacts facts(Snapshot snapshot, ReadOptions options) {
        return SliceFiles.facts(ReadContext.unaccounted(snapshot, options, services.payloads()));
    }
}
