/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.key;

import static io.airlift.slice.Slices.EMPTY_SLICE;

import io.airlift.slice.Slice;
import io.hudinative.metadata.index.RecordIndex;

/**
 * Something that a task did to a key. Tasks do not see each other's rows, so the coordinator settles each key from all
 * of its events. For a secondary index, the key is that of the index's entry.
 *
 * @param sequence the sequence number of a row that was written
 * @param ordering its ordering value, as bytes that sort as the value does
 */
public record KeyEvent(Slice key, Kind kind, RecordIndex.FileGroup group, Slice sequence, Slice ordering) {
    public enum Kind {
        /** A row with the key was written to a group that did not have the key. */
        ADDED,
        /** An upsert wrote a new version of a row, in the same group. */
        REPLACED,
        /** The group no longer has any of its old rows with the key. */
        REMOVED,
        /** A new row met an old one in this group, which is an error unless that one is removed. */
        MET
    }

    public static KeyEvent of(Slice key, Kind kind, RecordIndex.FileGroup group) {
        return new KeyEvent(key, kind, group, EMPTY_SLICE, EMPTY_SLICE);
    }

    public boolean wroteRow() {
        return kind == Kind.ADDED || kind == Kind.REPLACED;
    }
}
