/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import com.google.inject.Module;
import com.google.inject.util.Modules;
import io.airlift.json.JsonModule;
import io.hudinative.adapter.Engine;
import io.hudinative.connector.config.BundledConfig;
import io.trino.plugin.base.jmx.ConnectorObjectNameGeneratorModule;
import io.trino.plugin.base.jmx.MBeanServerModule;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.internal.filter2.columnindex.ColumnIndexFilter;
import org.weakref.jmx.guice.MBeanModule;

public final class HudiConnectorFactory implements ConnectorFactory {
    // Parquet logs each page filter, with the query's values, and each file that has no page index. So these levels are
    // raised.
    // The field keeps the loggers alive, as the JDK forgets the level of one that nothing refers to.
    private static final List<Logger> PARQUET_FILTERS = List.of(
            Logger.getLogger(FilterCompat.class.getName()), Logger.getLogger(ColumnIndexFilter.class.getName()));

    static {
        PARQUET_FILTERS.stream()
                .filter(logger -> logger.getLevel() == null)
                .forEach(logger -> logger.setLevel(Level.WARNING));
    }

    private final Module extension;

    public HudiConnectorFactory() {
        this(Modules.EMPTY_MODULE);
    }

    /** @param extension adds bindings, such as a file system for a test */
    public HudiConnectorFactory(Module extension) {
        this.extension = extension;
    }

    @Override
    public String getName() {
        return "hudi_native";
    }

    @Override
    public Connector create(String catalogName, Map<String, String> config, ConnectorContext context) {

        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            List<Module> modules = List.of(
                    new MBeanModule(),
                    new MBeanServerModule(),
                    new ConnectorObjectNameGeneratorModule("io.hudinative", "trino.plugin.hudinative"),
                    new JsonModule(),
                    new HudiModule(config),
                    extension);
            return Engine.bootstrap(catalogName, withDefaults(BundledConfig.withoutIgnored(config)), context, modules)
                    .doNotInitializeLogging()
                    .initialize()
                    .getInstance(HudiConnector.class);
        }
    }

    /** By its own default, Trino's HDFS client lets everyone write to the folders that it creates. */
    private static Map<String, String> withDefaults(Map<String, String> config) {
        Map<String, String> all = new HashMap<>(config);
        if (Boolean.parseBoolean(config.getOrDefault("fs.hadoop.enabled", "").strip())) {
            all.putIfAbsent("hive.fs.new-directory-permissions", "skip");
        }
        return all;
    }
}
