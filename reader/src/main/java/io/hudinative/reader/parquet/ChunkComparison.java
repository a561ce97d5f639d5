/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import io.hudinative.format.Cancellation;
import io.hudinative.format.parquet.ParquetColumn;
import io.hudinative.format.parquet.ParquetFile;
import io.hudinative.format.parquet.ParquetFooter;
import io.hudinative.format.storage.FileBytes;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;

/** Compares two top-level columns of a Parquet file by their stored bytes. */
final class ChunkComparison {
    private static final int STEP_BYTES = 4 << 20;

    private ChunkComparison() {}

    /**
     * Returns true only if the columns are equal in every row. False proves nothing, as equal columns may be encoded
     * differently.
     */
    static boolean alike(ParquetFile file, String one, String other) {
        ParquetFooter footer = file.footer();
        List<ColumnDescriptor> columns = Stream.of(one, other)
                .flatMap(name -> footer.root().child(name).flatMap(ParquetColumn::descriptor).stream())
                .toList();
        return !footer.encrypted()
                && columns.size() == 2
                && columns.getFirst().getMaxDefinitionLevel()
                        == columns.getLast().getMaxDefinitionLevel()
                && footer.rowGroups().stream()
                        .allMatch(group -> alike(
                                file.bytes(),
                                PageSearch.chunk(group, columns.getFirst()),
                                PageSearch.chunk(group, columns.getLast())));
    }

    private static boolean alike(FileBytes file, ColumnChunkMetadata one, ColumnChunkMetadata other) {
        long size = one.getTotalSize();
        boolean alike = size == other.getTotalSize() && one.getCodec() == other.getCodec();
        for (long offset = 0; alike && offset < size; offset += STEP_BYTES) {
            Cancellation.check();
            int length = (int) Math.min(STEP_BYTES, size - offset);
            alike = file.read(one.getStartingPos() + offset, length)
                    .equals(file.read(other.getStartingPos() + offset, length));
        }
        return alike;
    }
}
