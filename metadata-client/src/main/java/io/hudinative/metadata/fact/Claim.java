/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.fact;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.FileSlice;
import io.trino.spi.Page;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Something that a table's settings or folders say of its rows, and that Hudi does not enforce. An example is that each
 * row lies in the bucket that its key hashes to. A claim may rule a file out only once {@link FileFacts} has held it
 * against every row of that file.
 */
public interface Claim {
    /** Two claims on the same columns of a file must have the same id only if they accept the same rows. */
    String id();

    List<ColumnReference> columns();

    /** @param rows a page that has {@link #columns} as its first channels */
    boolean holds(Page rows, int position);

    /** Whether a file shows that the claim holds without its rows being decoded. False only means that they must be. */
    default boolean isEvident(DataFiles files, FileSlice file) {
        return false;
    }

    default boolean holdsForAll(Page rows) {
        return IntStream.range(0, rows.getPositionCount()).allMatch(position -> holds(rows, position));
    }
}
