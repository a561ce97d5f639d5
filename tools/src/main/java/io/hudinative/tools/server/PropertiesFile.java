/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.server;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.hudinative.tools.project.Project;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.Set;

/** The content of one of Trino's configuration files, such as a catalog's. */
public record PropertiesFile(Map<String, String> entries) {
    public static final PropertiesFile EMPTY = new PropertiesFile(Map.of());

    public PropertiesFile {
        entries = ImmutableMap.copyOf(entries);
    }

    /** A file of the project's etc/ folder. */
    public static PropertiesFile fromEtc(String name) throws IOException {
        return read(Project.ROOT.resolve("etc").resolve(name));
    }

    public static PropertiesFile read(Path file) throws IOException {
        try (Reader reader = Files.newBufferedReader(file)) {
            Properties properties = new Properties();
            properties.load(reader);
            return new PropertiesFile(Maps.fromProperties(properties));
        }
    }

    /** Returns a catalog of this connector for the tables in a local folder. */
    public static PropertiesFile directoryCatalog(Path warehouse) throws IOException {
        return fromEtc("catalog/hudi.properties")
                .with("local.location", warehouse.toRealPath().toString())
                .with("hudi.catalog.warehouse", "local:///");
    }

    /** Returns this catalog of this connector with writes turned on. */
    public PropertiesFile withWrites() {
        return with("hudi.writes.enabled", "true");
    }

    public PropertiesFile with(String key, String value) {
        return with(new PropertiesFile(Map.of(key, value)));
    }

    public PropertiesFile with(PropertiesFile overrides) {
        return new PropertiesFile(ImmutableMap.<String, String>builder()
                .putAll(entries)
                .putAll(overrides.entries)
                .buildKeepingLast());
    }

    public PropertiesFile without(Set<String> keys) {
        return new PropertiesFile(Maps.filterKeys(entries, key -> !keys.contains(key)));
    }

    void writeTo(Path file) throws IOException {
        Files.createDirectories(file.getParent());
        Properties properties = new Properties();
        properties.putAll(entries);
        // A byte stream gets all but ASCII escaped, which reads back the same in any encoding.
        try (OutputStream output = Files.newOutputStream(file)) {
            properties.store(output, null);
        }
    }
}
