/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.request;

import static java.util.Locale.ENGLISH;

import com.google.common.base.Enums;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.IndexDefinition;
import io.hudinative.metadata.index.SecondaryIndex;
import java.util.Optional;

/** The indexes that a session can switch off. */
public enum Index {
    FILES_INDEX("List files from the metadata table"),
    PARTITION_STATS(
            "Skip partitions by the metadata table's partition statistics, which can be out of date and lose rows"),
    COLUMN_STATS("Skip file slices by the metadata table's column statistics"),
    RECORD_INDEX("Find record keys through the record index"),
    SECONDARY_INDEX("Find rows through secondary indexes, which need the record index"),
    BLOOM_FILTERS("Skip base files by the metadata table's bloom filters of record keys"),
    EXPRESSION_INDEX("Skip file slices by expression indexes"),
    BUCKET_INDEX("Skip the buckets that cannot hold the wanted keys");

    private final String description;

    Index(String description) {
        this.description = description;
    }

    /** The index that a partition of the metadata table holds. */
    public static Optional<Index> ofMetadataPartition(String partition) {
        return Optional.ofNullable(
                switch (partition) {
                    case FilesIndex.PARTITION -> FILES_INDEX;
                    case String name when name.startsWith(SecondaryIndex.PREFIX) -> SECONDARY_INDEX;
                    case String name when name.startsWith(IndexDefinition.EXPRESSION_PREFIX) -> EXPRESSION_INDEX;
                    default ->
                        Enums.getIfPresent(Index.class, partition.toUpperCase(ENGLISH))
                                .orNull();
                });
    }

    /**
     * Whether the index describes only the latest snapshot. The others describe single files, and so serve time travel
     * too.
     */
    public boolean knowsOnlyThePresent() {
        return this == PARTITION_STATS || this == RECORD_INDEX || this == SECONDARY_INDEX || this == BUCKET_INDEX;
    }

    /**
     * A write that does not index a column leaves that column's partition statistics as they were, and nothing marks
     * them as out of date. Column statistics rule out the same files safely, after the partition is listed.
     */
    public boolean enabledByDefault() {
        return this != PARTITION_STATS;
    }

    public String description() {
        return description;
    }

    public String label() {
        return name().toLowerCase(ENGLISH);
    }
}
