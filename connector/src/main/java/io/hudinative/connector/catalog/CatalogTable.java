/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.partition.SyncedPartitioning;
import io.trino.filesystem.Location;
import io.trino.spi.connector.SchemaTableName;
import java.util.Map;
import java.util.Optional;

/**
 * What a catalog knows of a table before the table's own files are read.
 *
 * @param readOptimized whether this name stands for the base files alone, as Hudi's {@code trips_ro} does
 * @param parameters holds the metastore's table parameters, among which may be Hudi's write options
 */
public record CatalogTable(
        SchemaTableName name,
        Location location,
        boolean readOptimized,
        Optional<String> comment,
        Map<String, String> columnComments,
        Map<String, String> parameters,
        SyncedPartitioning partitioning) {
    public static final String REPLICATED_UP_TO = "last_replication_timestamp";

    /** Returns the instant up to which the operator has declared all commits to be in every region. */
    public Optional<InstantTime> replicatedUpTo() {
        return Optional.ofNullable(parameters.get(REPLICATED_UP_TO))
                .map(String::strip)
                .filter(instant -> !instant.isEmpty())
                .map(InstantTime::of);
    }

    public static CatalogTable ofFolder(SchemaTableName name, Location location) {
        return new CatalogTable(name, location, false, Optional.empty(), Map.of(), Map.of(), SyncedPartitioning.NONE);
    }
}
