/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.file;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.collect.Maps;
import com.google.common.io.CountingOutputStream;
import io.hudinative.commit.file.WrittenFile;
import io.hudinative.commit.timeline.WorkFiles;
import io.hudinative.format.Cancellation;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.schema.MetaColumns;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/** A base file or a log while it is written. It counts the rows, and collects their statistics. */
abstract class DataFile implements AutoCloseable {
    final TaskFiles files;
    final RowLayout layout;
    final String partition;
    final String name;
    final CountingOutputStream out;

    final Map<ColumnReference, RangeCollector> ranges = new HashMap<>();
    private long rows;
    private boolean closed;

    DataFile(TaskFiles files, String partition, String name, WorkFiles.Marker marker) {
        this.files = files;
        this.layout = files.layout();
        this.partition = partition;
        this.name = name;
        files.plan().statistics().forEach(column -> ranges.put(column, new RangeCollector(column.type())));
        this.out = new CountingOutputStream(files.createMarked(StoredFile.join(partition, name), marker));
    }

    interface Output {
        void run() throws IOException;
    }

    public final long rows() {
        return rows;
    }

    /** Counts the rows as written, and returns them with all the columns of a file. */
    final Page record(Page stored, String fileName) {
        count(stored.getPositionCount(), stored::getBlock, fileName, _ -> true);
        return layout.toFile(stored, partition, fileName);
    }

    /** @param wanted the columns whose ranges take these rows in */
    final void count(int count, IntFunction<Block> channels, String fileName, Predicate<ColumnReference> wanted) {
        Cancellation.check();
        rows += count;
        Maps.filterKeys(ranges, wanted::test)
                .forEach((column, range) -> range.add(
                        switch (column.root().name()) {
                            case MetaColumns.PARTITION_PATH -> RowLayout.text(partition, count);
                            case MetaColumns.FILE_NAME -> RowLayout.text(fileName, count);
                            default -> layout.values(channels, column);
                        }));
    }

    final WrittenFile finish(List<String> slice, WrittenFile.Counts counts) {
        closed = true;
        guard(out::close);
        return new WrittenFile(
                partition,
                name,
                out.getCount(),
                slice,
                counts,
                ranges.entrySet().stream()
                        .collect(toImmutableMap(
                                range -> range.getKey().dottedName(),
                                range -> range.getValue().range())),
                Map.of());
    }

    final void guard(Output output) {
        try {
            output.run();
        } catch (IOException | UncheckedIOException e) {
            throw files.storage().failed(StoredFile.join(partition, name), e);
        }
    }

    /** Frees the stream of a file that was not finished. The file has a marker, and so is deleted with the write. */
    @Override
    public final void close() {
        if (!closed) {
            closed = true;
            guard(out::close);
        }
    }
}
