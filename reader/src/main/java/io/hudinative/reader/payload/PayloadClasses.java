/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.payload;

import static io.hudinative.format.HudiErrorCode.HUDI_PAYLOAD_ERROR;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import io.hudinative.internals.JarFolder;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.io.Closeable;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Loads payload classes from the jars in the one folder that the operator configured. A table names its own payload
 * class, so loading from anywhere else would let a table's author choose code for the server to run.
 */
public final class PayloadClasses implements Closeable {
    public static final String PROPERTY = "hudi.payload.jar-directory";
    public static final PayloadClasses NONE = new PayloadClasses(Optional.empty());

    private static final String PAYLOAD_INTERFACE = "org.apache.hudi.common.model.HoodieRecordPayload";

    private final Optional<JarLoader> loader;
    private final Map<String, PayloadClass> loaded = new ConcurrentHashMap<>();

    public PayloadClasses(Optional<Path> directory) {
        this.loader = directory.map(folder -> new JarLoader(JarFolder.jars(PROPERTY, folder)));
    }

    public PayloadClass load(String name, Location table) {
        return loaded.computeIfAbsent(name, _ -> {
            JarLoader jars = loader.filter(candidate -> candidate.holds(name))
                    .orElseThrow(() -> new TrinoException(
                            NOT_SUPPORTED,
                            "Hudi table %s merges with the payload class %s, which is not available. Put its jar and Hudi's in a folder on every node, and name that folder in the catalog property %s"
                                    .formatted(table, name, PROPERTY)));
            try {
                // Loading a class runs none of its code, so a class that is not a payload is rejected before it is
                // initialized.
                Class<?> type = jars.loadClass(name);
                if (!jars.loadClass(PAYLOAD_INTERFACE).isAssignableFrom(type)) {
                    throw new TrinoException(
                            HUDI_PAYLOAD_ERROR,
                            "Hudi table %s names %s as its payload class, but that is not a HoodieRecordPayload"
                                    .formatted(table, name));
                }
                return new PayloadClass(type);
            } catch (ReflectiveOperationException | LinkageError e) {
                throw new TrinoException(
                        HUDI_PAYLOAD_ERROR,
                        "The payload class %s cannot be loaded: %s. The folder in %s must also hold the jars that it needs, such as hudi-common, hudi-io and kryo-shaded"
                                .formatted(name, e, PROPERTY),
                        e);
            }
        });
    }

    @Override
    public void close() throws IOException {
        if (loader.isPresent()) {
            loader.get().close();
        }
    }

    /**
     * A class loader that sees the JDK and the configured jars. It shares Avro with the connector, because records pass
     * between the two, and it shares logging as well.
     */
    private static final class JarLoader extends URLClassLoader {
        private static final List<String> SHARED = List.of("org.apache.avro.", "org.slf4j.");

        JarLoader(URL[] jars) {
            super("hudi-payloads", jars, ClassLoader.getPlatformClassLoader());
        }

        boolean holds(String className) {
            return SHARED.stream().noneMatch(className::startsWith)
                    && className.matches("[\\w$]+(\\.[\\w$]+)*+")
                    && findResource(className.replace('.', '/') + ".class") != null;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            return SHARED.stream().anyMatch(name::startsWith)
                    ? PayloadClasses.class.getClassLoader().loadClass(name)
                    : super.loadClass(name, resolve);
        }
    }
}
