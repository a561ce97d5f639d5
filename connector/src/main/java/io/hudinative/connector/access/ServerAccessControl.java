/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.access;

import com.google.common.base.Splitter;
import io.airlift.configuration.ConfigurationLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds out whether the server has access control. The SPI does not say, so this reads the files that the server reads.
 */
final class ServerAccessControl {
    private static final String FILES = "access-control.config-files";
    private static final String DEFAULT_FILE = "etc/access-control.properties";
    // These implementations of Trino's own have no rules for rows or columns.
    private static final Set<String> WITHOUT_RULES = Set.of("default", "allow-all", "read-only");

    private ServerAccessControl() {}

    static boolean hasRules() {
        return hasRules(Path.of(""), ConfigurationLoader.getSystemProperties());
    }

    /**
     * Whether the server's configuration names an access control that may have rules. To be safe, a file that cannot be
     * read counts as one with rules. So does a name such as {@code ${ENV:FILE}}, which only the server resolves.
     */
    static boolean hasRules(Path workingFolder, Map<String, String> systemProperties) {
        try {
            Map<String, String> server = new HashMap<>();
            if (systemProperties.containsKey("config")) {
                server.putAll(load(workingFolder, systemProperties.get("config")));
            }
            server.putAll(systemProperties);
            List<String> files =
                    Splitter.on(',').trimResults().omitEmptyStrings().splitToList(server.getOrDefault(FILES, ""));
            if (files.isEmpty() && Files.exists(workingFolder.resolve(DEFAULT_FILE))) {
                files = List.of(DEFAULT_FILE);
            }
            for (String file : files) {
                if (!WITHOUT_RULES.contains(load(workingFolder, file).getOrDefault("access-control.name", ""))) {
                    return true;
                }
            }
            return false;
        } catch (IOException | IllegalArgumentException _) {
            return true;
        }
    }

    private static Map<String, String> load(Path workingFolder, String file) throws IOException {
        return ConfigurationLoader.loadPropertiesFrom(
                workingFolder.resolve(file).toString());
    }
}
