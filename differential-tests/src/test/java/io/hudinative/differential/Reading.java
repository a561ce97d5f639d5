/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import com.google.common.collect.ImmutableMap;
import io.hudinative.split.request.Index;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorSession;
import io.trino.testing.TestingConnectorSession;

/** The sessions in which a scan must give the same rows. */
enum Reading {
    ALL_INDEXES,
    NO_INDEXES,
    /** Merges take several passes, and files several splits. */
    TINY_LIMITS,
    /** This is the only reading with other rows: it gives those of the base files. */
    READ_OPTIMIZED;

    ConnectorSession session(Connector connector) {
        ImmutableMap.Builder<String, Object> properties = ImmutableMap.builder();
        for (Index index : Index.values()) {
            properties.put(index.label() + "_enabled", this != NO_INDEXES);
        }
        if (this == TINY_LIMITS) {
            properties.put("merge_max_memory", "4kB").put("max_split_size", "8kB");
            // With the cache, this scan would reuse an earlier merge and never meet the limits.
            properties.put("merge_cache_enabled", false);
        }
        properties.put("read_optimized", this == READ_OPTIMIZED);
        return TestingConnectorSession.builder()
                .setPropertyMetadata(connector.getSessionProperties())
                .setPropertyValues(properties.buildOrThrow())
                .build();
    }
}
