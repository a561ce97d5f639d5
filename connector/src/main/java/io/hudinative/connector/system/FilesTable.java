/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.system;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Streams;
import io.hudinative.connector.catalog.RevealedColumns;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.metadata.slice.FileSlice;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** {@code "t$files"}: the base and log files that a scan of the table reads. */
final class FilesTable extends TableReport {
    static final String SUFFIX = "files";

    private final PinnedTables.PinnedTable table;
    private final boolean readOptimized;

    FilesTable(PinnedTables.PinnedTable table, boolean readOptimized) {
        super(
                table.entry().name(),
                SUFFIX,
                List.of(
                        new ColumnMetadata("partition_path", VARCHAR),
                        new ColumnMetadata("file_id", VARCHAR),
                        new ColumnMetadata("kind", VARCHAR),
                        new ColumnMetadata("path", VARCHAR),
                        new ColumnMetadata("instant", VARCHAR),
                        new ColumnMetadata("size_bytes", BIGINT)));
        this.table = table;
        this.readOptimized = readOptimized;
    }

    @Override
    Optional<List<HudiColumnHandle>> revealedColumns(Set<Integer> requiredColumns) {
        return Optional.of(RevealedColumns.byPaths(table.entry(), table.snapshot()));
    }

    @Override
    Stream<List<?>> rows(TupleDomain<Integer> constraint, Set<Integer> requiredColumns) {
        return table.snapshot()
                .allSlices(wantedPaths(table.snapshot(), constraint))
                .flatMap(slice -> readOptimized ? slice.baseOnly().stream() : Stream.of(slice))
                .flatMap(slice -> Streams.zip(
                        slice.fileNames().stream(),
                        slice.files().stream(),
                        (name, file) -> row(slice, FileName.parse(name).orElseThrow(), file)));
    }

    private List<?> row(FileSlice slice, FileName name, StoredFile file) {
        return List.of(
                slice.partition(),
                name.fileId(),
                name.log() ? "log" : "base",
                table.entry().location().appendPath(file.path()).toString(),
                name.instant().text(),
                file.length());
    }
}
