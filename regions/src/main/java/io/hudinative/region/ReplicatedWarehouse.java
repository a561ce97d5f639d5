/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import io.hudinative.format.storage.Locations;
import io.trino.filesystem.Location;
import java.util.List;
import java.util.Optional;

/** The regions that hold copies of one warehouse. The first is the primary. */
public record ReplicatedWarehouse(List<Region> regions) {
    public ReplicatedWarehouse {
        regions = ImmutableList.copyOf(regions);
        checkArgument(!regions.isEmpty(), "a warehouse needs at least one region");
        for (int index = 0; index < regions.size(); index++) {
            for (Region other : regions.subList(0, index)) {
                Region region = regions.get(index);
                checkArgument(!region.name().equals(other.name()), "region %s is named twice", region.name());
                boolean apart = Locations.relativize(region.locate(""), other.locate(""))
                                .isEmpty()
                        && Locations.relativize(other.locate(""), region.locate(""))
                                .isEmpty();
                checkArgument(apart, "the locations of regions %s and %s overlap", other.name(), region.name());
            }
        }
    }

    /** Returns the path of a location relative to the root of the region that contains it, if any does. */
    public Optional<String> pathOf(Location location) {
        return regions.stream()
                .flatMap(region -> Locations.relativize(region.locate(""), location).stream())
                .findFirst();
    }

    public Region primary() {
        return regions.getFirst();
    }

    public List<Region> replicas() {
        return regions.subList(1, regions.size());
    }

    public Optional<Region> region(String name) {
        return regions.stream().filter(region -> region.name().equals(name)).findFirst();
    }
}
