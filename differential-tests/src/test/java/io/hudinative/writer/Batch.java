/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer;

import java.util.List;

/** What one commit writes. It names each key once. */
public record Batch(Operation operation, Columns columns, List<Change> changes) {
    public enum Operation {
        /** Inserts keys that the table does not have. */
        INSERT,
        /** Upserts rows. Deletes in such a batch carry their ordering values. */
        UPSERT,
        /** Deletes rows by key alone, with no ordering value. */
        DELETE
    }

    /** @param keyedAs the row that gives the record key and the partition. A payload or a MERGE can make it another */
    public record Change(Row row, boolean delete, Row keyedAs) {
        public Change(Row row, boolean delete) {
            this(row, delete, row);
        }

        @Override
        public String toString() {
            return (delete ? "-" : "+") + row;
        }
    }

    public static Batch upsert(Columns columns, List<Row> rows) {
        return new Batch(
                Operation.UPSERT,
                columns,
                rows.stream().map(row -> new Change(row, false)).toList());
    }

    public static Batch delete(Columns columns, List<Row> rows) {
        return new Batch(
                Operation.DELETE,
                columns,
                rows.stream().map(row -> new Change(row, true)).toList());
    }
}
