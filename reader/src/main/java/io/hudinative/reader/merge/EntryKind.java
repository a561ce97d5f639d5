/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

/** What a log entry does to its key. */
enum EntryKind {
    RECORD,
    /** A record of a partial block. */
    PARTIAL_RECORD,
    /** A record that a delete marker matches. */
    MARKED_DELETE,
    /** An entry of a delete block that has an ordering value. */
    VALUED_DELETE,
    /** As {@link #VALUED_DELETE}, with a time that was cut to milliseconds. It ties with every time of its millisecond. */
    ROUNDED_DELETE,
    /** A delete with no ordering value, which wins however late it is. */
    PLAIN_DELETE;

    boolean delete() {
        return this != RECORD && this != PARTIAL_RECORD;
    }
}
