/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import io.hudinative.connector.testing.Warehouse;

/** A warehouse on a store that fails when told to. */
interface FaultyLake {
    /** Returns the catalog that writes. */
    Warehouse shop();

    /** Runs a statement under a fault. */
    void run(String sql, Fault fault);

    /** Remembers all files, and returns what brings them back. */
    Runnable save();

    /** Does what the passing of a few minutes does to a dead writer's lock and, where the store allows, to its heartbeats. */
    void letTimePass();

    boolean expiresHeartbeats();
}
