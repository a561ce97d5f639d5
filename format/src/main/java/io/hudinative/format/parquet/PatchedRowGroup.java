/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.parquet;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.slice.Slices.utf8Slice;
import static java.util.function.Predicate.not;

import com.google.common.collect.Iterators;
import io.trino.spi.Page;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.schema.Type;

/** A stored row group on its way into a new file. Some columns are encoded anew, and the others keep their stored pages. */
public final class PatchedRowGroup {
    private final StoredRowGroups source;
    private final RowGroup stored;
    private final Set<String> changed;
    private final Optional<RowGroupEncoder> encoder;

    /** @param changed the names of the top-level columns whose values {@link #write} is going to get */
    public PatchedRowGroup(
            StoredRowGroups source,
            RowGroup stored,
            ParquetSchema schema,
            Set<String> changed,
            CompressionCodec codec) {
        this.source = source;
        this.stored = stored;
        this.changed = changed;
        Set<String> kept = schema.message().getFields().stream()
                .map(Type::getName)
                .filter(not(changed::contains))
                .collect(toImmutableSet());
        this.encoder = changed.isEmpty()
                ? Optional.empty()
                : Optional.of(new RowGroupEncoder(schema.without(kept), KnownColumns.NONE, codec));
    }

    /** @param rows has the changed columns, in the order of the schema */
    public void write(Page rows) throws IOException {
        if (encoder.isPresent()) {
            encoder.get().write(rows);
        }
    }

    /** Adds the row group to the file, with one new value for all rows of a text column. */
    public void finish(ParquetOutput file, String constantColumn, String value) throws IOException {
        int rows = Math.toIntExact(stored.getNum_rows());
        Iterator<ParquetOutput.Chunk> encoded =
                encoder.isPresent() ? encoder.get().finish().iterator() : Collections.emptyIterator();
        ParquetOutput.Chunk constant = ConstantChunk.of(constantColumn, utf8Slice(value), rows);
        file.copyRowGroup(rows, Iterators.transform(stored.getColumns().iterator(), chunk -> {
            String column = chunk.getMeta_data().getPath_in_schema().getFirst();
            if (column.equals(constantColumn)) {
                return constant;
            }
            return changed.contains(column) ? encoded.next() : source.read(chunk.getMeta_data());
        }));
    }
}
