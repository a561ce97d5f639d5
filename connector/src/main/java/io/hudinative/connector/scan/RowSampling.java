/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import static io.airlift.units.DataSize.Unit.MEGABYTE;

import com.google.inject.Inject;
import io.airlift.units.DataSize;
import io.hudinative.connector.config.HudiSessionProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.SliceSample;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.ReadOptions;
import io.hudinative.reader.lookup.SliceKeys;
import io.hudinative.reader.payload.PayloadClasses;
import io.hudinative.split.PlanningTools;
import io.hudinative.split.proof.RowSampler;
import io.hudinative.split.request.PlanningMemory;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.connector.ConnectorSession;

/** Lets planning look at a few rows of a table, which is all that it reads of data files beside footers and headers. */
public final class RowSampling {
    // What a sample holds is not accounted, so a file without page offsets is read in small steps.
    private static final DataSize BUFFER_SIZE = DataSize.of(1, MEGABYTE);

    private final HudiSessionProperties sessionProperties;

    @Inject
    public RowSampling(HudiSessionProperties sessionProperties) {
        this.sessionProperties = sessionProperties;
    }

    public RowSampler of(ConnectorSession session, Snapshot snapshot) {
        ReadOptions options = options(session);
        return (slice, columns, rows) ->
                SliceSample.read(ReadContext.unaccounted(snapshot, options, PayloadClasses.NONE), slice, columns, rows);
    }

    PlanningTools tools(ConnectorSession session, Snapshot snapshot, PlanningMemory.Lease memory) {
        return new PlanningTools(
                (slice, doubt) -> SliceKeys.cached(snapshot.table(), slice, doubt),
                of(session, snapshot),
                slice -> SliceReader.countCertainRows(
                        ReadContext.unaccounted(snapshot, options(session), PayloadClasses.NONE), slice),
                memory);
    }

    private ReadOptions options(ConnectorSession session) {
        ParquetReaderOptions parquet = ParquetReaderOptions.builder(
                        sessionProperties.readOptions(session).parquet())
                .withMaxBufferSize(BUFFER_SIZE)
                .build();
        return new ReadOptions(parquet, BUFFER_SIZE.toBytes(), true, false);
    }
}
