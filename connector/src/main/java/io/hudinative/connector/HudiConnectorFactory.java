/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import com.google.inject.Module;
import com.google.inject.util.Modules;
import io.airlift.bootstrap.Bootstrap;
import io.airlift.json.JsonModule;
import io.trino.filesystem.manager.FileSystemModule;
import io.trino.plugin.base.ConnectorContextModule;
import io.trino.plugin.base.Versions;
import io.trino.plugin.base.jmx.ConnectorObjectNameGeneratorModule;
import io.trino.plugin.base.jmx.MBeanServerModule;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.weakref.jmx.guice.MBeanModule;

public final class HudiConnectorFactory implements ConnectorFactory {
    // Parquet logs each page filter, with the query's values. A logger keeps its level only while it is referenced.
    private static final Logger PARQUET_FILTERS = Logger.getLogger(FilterCompat.class.getName());

    static {
        if (PARQUET_FILTERS.getLevel() == null) {
            PARQUET_FILTERS.setLevel(Level.WARNING);
        }
    }

    private final Module extension;

    public HudiConnectorFactory() {
        this(Modules.EMPTY_MODULE);
    }

    /** @param extension further bindings, such as a file system */
    public HudiConnectorFactory(Module extension) {
        this.extension = extension;
    }

    @Override
    public String getName() {
        return "hudi_native";
    }

    @Override
    public Connector create(String catalogName, Map<String, String> config, ConnectorContext context) {
        Versions.checkStrictSpiVersionMatch(context, this);
        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            Bootstrap bootstrap = new Bootstrap(
                    "io.trino.bootstrap.catalog." + catalogName,
                    new MBeanModule(),
                    new MBeanServerModule(),
                    new ConnectorObjectNameGeneratorModule("io.hudinative", "trino.plugin.hudinative"),
                    new JsonModule(),
                    new ConnectorContextModule(catalogName, context),
                    new FileSystemModule(catalogName, context, false),
                    new HudiModule(config),
                    extension);
            return bootstrap
                    .doNotInitializeLogging()
                    .disableSystemProperties()
                    .setRequiredConfigurationProperties(config)
                    .initialize()
                    .getInstance(HudiConnector.class);
        }
    }
}
