/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.airlift.slice.Slice;
import io.hudinative.connector.testing.Warehouse;
import java.util.Map;

/** A warehouse on a store that fails when told to. */
interface FaultyLake {
    /** Returns the catalog that writes. */
    Warehouse shop();

    /** Runs a statement under a fault. */
    void run(String sql, Fault fault);

    /** Returns the content of each file below a folder of the store, by its path. */
    Map<String, Slice> contents(String folder);

    void put(String path, Slice content);

    void delete(String path);

    /** Remembers the files below a folder, and returns what brings them back. */
    default Runnable save(String folder) {
        Map<String, Slice> saved = contents(folder);
        return () -> {
            MapDifference<String, Slice> difference = Maps.difference(saved, contents(folder));
            difference.entriesOnlyOnRight().keySet().forEach(this::delete);
            Sets.union(
                            difference.entriesOnlyOnLeft().keySet(),
                            difference.entriesDiffering().keySet())
                    .forEach(path -> put(path, saved.get(path)));
        };
    }

    /** Does what the passing of a few minutes does to a dead writer's lock and to its heartbeats. */
    void letTimePass(String folder);

    /** Whether a file's age tells other writers that its own has died. */
    static boolean showsLife(String path) {
        return path.matches(".*/\\.(heartbeat|trino)/.*|.*savepoint.inflight");
    }
}
