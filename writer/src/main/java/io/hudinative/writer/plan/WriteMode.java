/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.plan;

/** What a write does with a new row whose key the table already has. */
public enum WriteMode {
    /** The row with the greater ordering value stays, and the new row on a tie. */
    UPSERT,
    /** The statement fails. */
    STRICT,
    /** The partitions that get new rows lose their old ones. A key that lives in another partition fails the statement. */
    OVERWRITE,
    /** As {@link #STRICT}, unless the same statement deletes the old row or gives it another key. */
    MERGE;
}
