/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split;

import static java.util.Locale.ENGLISH;

/** The indexes that a session can switch off. */
public enum Index {
    FILES_INDEX("List files from the metadata table"),
    PARTITION_STATS("Skip partitions by the metadata table's partition statistics"),
    COLUMN_STATS("Skip file slices by the metadata table's column statistics"),
    RECORD_INDEX("Find record keys through the record index, which assumes that keys are unique"),
    SECONDARY_INDEX("Find rows through secondary indexes, which need the record index"),
    BLOOM_FILTERS("Skip base files by the metadata table's bloom filters of record keys"),
    EXPRESSION_INDEX("Skip file slices by expression indexes"),
    BUCKET_INDEX("Skip the buckets that cannot hold the wanted keys");

    private final String description;

    Index(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }

    public String label() {
        return name().toLowerCase(ENGLISH);
    }
}
