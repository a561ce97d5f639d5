/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

/**
 * Says from which regions one query reads a replicated table.
 *
 * @param path the table's path relative to the root of each region
 * @param origin the region that supplied the snapshot
 * @param pinned whether all files come from the origin, instead of from the nearest region that has them
 */
public record Route(ReplicatedWarehouse warehouse, String path, Region origin, boolean pinned) {
    /** Returns a route that takes the snapshot from that region, and each file from the nearest region that has it. */
    public Route from(Region other) {
        return new Route(warehouse, path, other, false);
    }

    public Route onlyFrom(Region other) {
        return new Route(warehouse, path, other, true);
    }
}
