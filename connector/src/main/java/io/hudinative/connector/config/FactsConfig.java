/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.config;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.DataSize;
import jakarta.validation.constraints.NotNull;

/** The settings of the facts that the connector works out about files, which make indexes safe to use. */
public class FactsConfig {
    private DataSize maxCheckSize = DataSize.of(1, DataSize.Unit.TERABYTE);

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
