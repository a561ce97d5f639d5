/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.config;

import static io.airlift.units.DataSize.Unit.MEGABYTE;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.airlift.units.MaxDataSize;
import io.airlift.units.MinDataSize;
import jakarta.validation.constraints.NotNull;

public class WriteConfig {
    private boolean enabled;
    private Duration lockTimeout = new Duration(1, MINUTES);
    private DataSize bufferSize = DataSize.of(64, MEGABYTE);

    public boolean isEnabled() {
        return enabled;
    }

    @Config("hudi.writes.enabled")
    @ConfigDescription("Allow statements that create, change and drop tables")
    public WriteConfig setEnabled(boolean enabled) {
        this.enabled = enabled;
        return this;
    }

    @NotNull
    public Duration getLockTimeout() {
        return lockTimeout;
    }

    @Config("hudi.writes.lock-timeout")
    @ConfigDescription("How long a write waits for the table's lock")
    public WriteConfig setLockTimeout(Duration lockTimeout) {
        this.lockTimeout = lockTimeout;
        return this;
    }

    @MinDataSize("1kB")
    @MaxDataSize("1GB")
    public DataSize getBufferSize() {
        return bufferSize;
    }

    @Config("hudi.writes.buffer-size")
    @ConfigDescription("The rows that one writer keeps in memory, before it uses the temporary folder")
    public WriteConfig setBufferSize(DataSize bufferSize) {
        this.bufferSize = bufferSize;
        return this;
    }
}
