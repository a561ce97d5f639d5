/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.config;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.DataSize;
import io.hudinative.format.storage.Locations;
import io.trino.filesystem.Location;
import jakarta.validation.constraints.NotNull;
import java.util.Optional;

/** The settings of the facts that the connector works out about files, which make indexes safe and queries quick. */
public class FactsConfig {
    private DataSize maxCheckSize = DataSize.of(1, DataSize.Unit.TERABYTE);
    private Optional<Location> location = Optional.empty();
    private DataSize maxSize = DataSize.of(10, DataSize.Unit.GIGABYTE);

    public Optional<Location> getLocation() {
        return location;
    }

    @Config("hudi.facts.location")
    @ConfigDescription("A local folder, or a URI that all nodes share, in which facts outlive a restart")
    public FactsConfig setLocation(String location) {
        // A plain path is a folder of the machine. As a table's location, it would lie below local.location.
        this.location = Optional.ofNullable(location)
                .map(String::strip)
                .filter(text -> !text.isEmpty())
                .map(text -> Locations.parse(text.startsWith("/") ? "file://" + text : text));
        return this;
    }

    @NotNull
    public DataSize getMaxSize() {
        return maxSize;
    }

    @Config("hudi.facts.max-size")
    @ConfigDescription("The most that the catalog's facts take at their location. 0B keeps them in memory only")
    public FactsConfig setMaxSize(DataSize maxSize) {
        this.maxSize = maxSize;
        return this;
    }

    @NotNull
    public DataSize getMaxCheckSize() {
        return maxCheckSize;
    }

    @Config("hudi.facts.max-check-size")
    @ConfigDescription(
            "The most data files, by size, that one background check on the coordinator covers. 0B turns the checks off")
    public FactsConfig setMaxCheckSize(DataSize maxCheckSize) {
        this.maxCheckSize = maxCheckSize;
        return this;
    }
}
