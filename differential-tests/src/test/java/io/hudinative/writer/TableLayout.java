/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer;

import com.google.common.collect.Sets;
import java.util.Set;

/** What is fixed when a table is created. It is partitioned if its first schema has {@link Column#PART}. */
public record TableLayout(int version, Storage storage, Merge merge, Set<Feature> features) {
    public enum Storage {
        COPY_ON_WRITE,
        /** New keys go to base files, and changes to logs. */
        MERGE_ON_READ,
        /** Everything goes to the logs of file groups that the key chooses, as Flink's bucket index has it. */
        LOG_BUCKETS
    }

    public enum Merge {
        COMMIT_TIME,
        EVENT_TIME,
        /** The table merges like Hudi's PartialUpdateAvroPayload. */
        PARTIAL_UPDATE,
        /** The table merges like Hudi's OverwriteNonDefaultsWithLatestAvroPayload. */
        NON_DEFAULTS;

        public boolean ordered() {
            return this == EVENT_TIME || this == PARTIAL_UPDATE;
        }

        public boolean fillsNulls() {
            return this == PARTIAL_UPDATE || this == NON_DEFAULTS;
        }
    }

    public enum Feature {
        METADATA_TABLE,
        /** This feature and the next two need {@link #METADATA_TABLE}. */
        COLUMN_STATS,
        RECORD_INDEX,
        BLOOM_FILTERS,
        PARQUET_LOGS,
        /** The writer finds keys by bloom filter, and not by reading them all. */
        BLOOM_LOOKUP,
        HIVE_STYLE_PATHS,
        COMPLEX_KEYS,
        /** Row groups, pages and log blocks of a few rows. */
        SMALL_BLOCKS,
        /** Archival leaves two commits on the active timeline. */
        SHORT_TIMELINE,
        /** A failed write stays until it is rolled back by name, as with several writers. */
        LAZY_ROLLBACK,
        UNCOMPRESSED
    }

    public TableLayout {
        features = Sets.immutableEnumSet(features);
    }

    public boolean has(Feature feature) {
        return features.contains(feature);
    }

    public boolean hasLogs() {
        return storage != Storage.COPY_ON_WRITE;
    }
}
