/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.fact;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.FileSlice;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Reads the rows of a table's base files and logs, for the code that works facts out and cannot depend on the reader. */
public interface DataFiles {
    /** Refuses every read, for planning that must go by metadata alone. */
    DataFiles NONE = new DataFiles() {
        @Override
        public boolean visitStored(FileSlice slice, List<ColumnReference> columns, long limit, Predicate<Page> goOn) {
            throw refusal();
        }

        @Override
        public void visitMerged(FileSlice slice, List<ColumnReference> columns, Consumer<Page> action) {
            throw refusal();
        }

        @Override
        public boolean storesAlike(FileSlice slice, ColumnReference one, ColumnReference other) {
            return false;
        }

        @Override
        public long countCertainRows(FileSlice slice) {
            return 0;
        }

        private TrinoException refusal() {
            return new TrinoException(NOT_SUPPORTED, "Data files cannot be read here");
        }
    };

    /**
     * Visits the rows that a slice's files store, without a merge, so rows that a log has replaced are among them. A
     * partial update that leaves all the given data columns alone is passed over.
     *
     * @param limit the most rows to visit
     * @param goOn takes each page, and returns false to end the read
     * @return whether {@code goOn} accepted every page
     */
    boolean visitStored(FileSlice slice, List<ColumnReference> columns, long limit, Predicate<Page> goOn);

    /** Visits the rows that a query of the slice would return. */
    void visitMerged(FileSlice slice, List<ColumnReference> columns, Consumer<Page> action);

    /** Whether a slice's base file has the very same bytes for two columns, so that they are equal in every row. */
    boolean storesAlike(FileSlice slice, ColumnReference one, ColumnReference other);

    /** The fewest rows that a slice can have, going by its files' headers and footers. */
    long countCertainRows(FileSlice slice);
}
