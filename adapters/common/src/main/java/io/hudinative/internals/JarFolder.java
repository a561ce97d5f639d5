/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.internals;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;
import static java.util.Locale.ENGLISH;

import io.trino.spi.TrinoException;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Lists the jars in a folder that the operator has named, for a class loader of their own. */
public final class JarFolder {
    private JarFolder() {}

    /** @param property the setting that names the folder, for messages */
    public static URL[] jars(String property, Path folder) {
        try (Stream<Path> files = Files.list(folder)) {
            List<URL> jars = new ArrayList<>();
            for (Path file : files.filter(
                            file -> file.toString().toLowerCase(ENGLISH).endsWith(".jar"))
                    .sorted()
                    .toList()) {
                jars.add(file.toUri().toURL());
            }
            if (jars.isEmpty()) {
                throw new TrinoException(
                        CONFIGURATION_INVALID, "%s names %s, which holds no jar files".formatted(property, folder));
            }
            return jars.toArray(URL[]::new);
        } catch (IOException e) {
            throw new TrinoException(
                    CONFIGURATION_INVALID,
                    "%s names %s, which is not a folder that can be read".formatted(property, folder),
                    e);
        }
    }
}
