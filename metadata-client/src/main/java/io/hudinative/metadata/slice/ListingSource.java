/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.slice;

/** Where the names of a partition's files come from, which decides what a name proves. */
public enum ListingSource {
    /** A listing of storage, which also shows the files that failed writes and retried tasks left behind. */
    STORAGE,
    /** The metadata table's list of files, which as a rule holds only what commits wrote. */
    FILES_INDEX,
    /**
     * A listing of the metadata table's own folders, whose file groups begin with an empty log that no commit names.
     */
    METADATA_STORAGE
}
