/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.group;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;

import com.google.common.base.Suppliers;
import io.hudinative.commit.timeline.PlannedGroups;
import io.hudinative.format.Parallel;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.snapshot.SnapshotLoader;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.SliceRequest;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.file.TaskFiles;
import io.hudinative.writer.key.KeyJournal;
import io.hudinative.writer.plan.WritePlan;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SourcePage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What the parts of one task share. A task is one of Trino's sinks, or the coordinator's own share of a write.
 *
 * @param base the snapshot that the statement reads, unless the table starts empty
 * @param threads on which the task writes several file groups at once
 * @param bufferBytes the most rows that one step holds in memory
 */
public record WriteTask(
        TaskFiles files,
        KeyJournal journal,
        ReadContext context,
        Supplier<Optional<Snapshot>> base,
        Supplier<PlannedGroups> planned,
        Parallel threads,
        long bufferBytes) {
    public static WriteTask of(
            TaskFiles files,
            ReadContext context,
            Supplier<Optional<Snapshot>> snapshot,
            Parallel threads,
            long bufferBytes) {
        Supplier<Optional<Snapshot>> base = Suppliers.memoize(snapshot::get);
        Supplier<PlannedGroups> planned = Suppliers.memoize(() -> base.get()
                .map(table -> PlannedGroups.of(table.table(), table.timeline()))
                .orElse(new PlannedGroups(Map.of())));
        return new WriteTask(files, new KeyJournal(files), context, base, planned, threads, bufferBytes);
    }

    /** Takes the snapshot of a plan on a worker, where the table may have moved on since. */
    public static Optional<Snapshot> baseOf(WritePlan plan, TableAccess table) {
        return plan.base()
                .map(commits -> SnapshotLoader.latest(table)
                        .orElseThrow(() -> new TrinoException(
                                TRANSACTION_CONFLICT,
                                "Hudi table %s was dropped or renamed".formatted(table.location())))
                        .restrictTo(write -> commits.contains(write.time())));
    }

    public WritePlan plan() {
        return files.plan();
    }

    public RowLayout layout() {
        return files.layout();
    }

    public List<FileSlice> slices(String partition) {
        return base.get().map(snapshot -> snapshot.slices(partition).slices()).orElse(List.of());
    }

    public Optional<FileSlice> slice(RecordIndex.FileGroup group) {
        return base.get().flatMap(snapshot -> snapshot.slices(group.partition()).find(group.fileId()));
    }

    /** Reads columns of all rows of a slice. */
    public void read(FileSlice slice, List<ColumnReference> columns, Consumer<SourcePage> action) {
        read(SliceRequest.whole(slice, columns), action);
    }

    public void read(SliceRequest request, Consumer<SourcePage> action) {
        ReadContext own = context.fork();
        try {
            SliceReader.open(own, request).forEach(action);
        } finally {
            own.memory().close();
        }
    }

    /** Fails if the slice's base file is encrypted, as its rows would be written in the clear. */
    public void checkNotEncrypted(FileSlice slice) {
        slice.base().ifPresent(base -> {
            try (ParquetFile file = ParquetFile.open(context.table(), base.stored(slice.partition()))) {
                if (file.footer().encrypted()) {
                    throw context.unsupported("encrypted files, so Trino cannot write to it");
                }
            }
        });
    }

    public WriteTask readingAs(TableDefinition definition) {
        return new WriteTask(
                files,
                journal,
                new ReadContext(context.table(), definition, context.options(), context.memory(), context.payloads()),
                base,
                planned,
                threads,
                bufferBytes);
    }
}
