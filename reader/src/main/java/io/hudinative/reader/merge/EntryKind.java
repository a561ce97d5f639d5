/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

/** What a log entry, which is a record or a delete, does to the row with its key. */
enum EntryKind {
    RECORD,
    /** A record that holds only the columns that were updated. */
    PARTIAL_RECORD,
    /** A record that stands for a delete, for example because its {@code _hoodie_is_deleted} is true. */
    MARKED_DELETE,
    /** An entry of a delete block that has an ordering value, and so can lose to a version with a greater one. */
    VALUED_DELETE,
    /** A {@link #VALUED_DELETE} whose time was cut to milliseconds, and so ties with every time in that millisecond. */
    ROUNDED_DELETE,
    /** A delete without an ordering value, which removes the row whatever the row's ordering value is. */
    PLAIN_DELETE;

    boolean delete() {
        return this != RECORD && this != PARTIAL_RECORD;
    }

    boolean inDeleteBlock() {
        return delete() && this != MARKED_DELETE;
    }
}
