/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.settings;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.airlift.units.Duration;
import io.hudinative.connector.config.HudiConfig;
import io.trino.spi.Node;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/**
 * Keeps the settings of {@code hudi.config-file}, and reads the file again while the coordinator runs. After a bad
 * edit, the last good version stays in force.
 */
public final class CentralConfiguration {
    private static final Logger log = Logger.get(CentralConfiguration.class);
    private static final int MAX_BYTES = 16 << 20;

    private final String catalog;
    private final Optional<Path> file;
    private final long refreshNanos;
    private CentralSettings settings = CentralSettings.EMPTY;
    private byte[] content = new byte[0];
    private String lastFault = "";
    private long readAt;

    @Inject
    public CentralConfiguration(HudiConfig config, CatalogName catalog, Node node) {
        this(catalog.toString(), config.getConfigFile(), config.getConfigRefreshPeriod(), node.isCoordinator());
    }

    /** @param coordinator is false on a worker, which gets its routes with each query and needs no file */
    CentralConfiguration(String catalog, Optional<Path> file, Duration refreshPeriod, boolean coordinator) {
        this.catalog = catalog;
        this.file = file;
        this.refreshNanos = refreshPeriod.roundTo(NANOSECONDS);
        if (file.isPresent() && coordinator) {
            reload();
        }
    }

    public boolean enabled() {
        return file.isPresent();
    }

    public synchronized CentralSettings current() {
        if (file.isPresent() && System.nanoTime() - readAt >= refreshNanos) {
            try {
                reload();
                lastFault = "";
            } catch (TrinoException e) {
                if (!e.getMessage().equals(lastFault)) {
                    lastFault = e.getMessage();
                    log.error("%s. The last good version stays in force", lastFault);
                }
            }
        }
        return settings;
    }

    private void reload() {
        readAt = System.nanoTime();
        Path path = file.orElseThrow();
        try (InputStream stream = Files.newInputStream(path)) {
            byte[] read = stream.readNBytes(MAX_BYTES + 1);
            if (read.length > MAX_BYTES) {
                throw new TrinoException(CONFIGURATION_INVALID, "%s is larger than the limit of 16MB".formatted(path));
            }
            if (read.length == 0 || !Arrays.equals(read, content)) {
                settings = CentralFile.parse(path, read).inCatalog(catalog);
                content = read;
            }
        } catch (IOException e) {
            throw new TrinoException(
                    CONFIGURATION_INVALID, "hudi.config-file names %s, which cannot be read: %s".formatted(path, e), e);
        }
    }
}
