/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import com.google.inject.Binder;
import com.google.inject.multibindings.Multibinder;
import io.airlift.configuration.AbstractConfigurationAwareModule;
import io.hudinative.internals.JarFolder;
import io.trino.parquet.crypto.DecryptionKeyRetriever;
import io.trino.parquet.crypto.ParquetCryptoException;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import jakarta.annotation.PreDestroy;
import java.io.IOException;
import java.io.Reader;
import java.lang.reflect.Method;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/**
 * Gets the keys of files that Parquet's {@code PropertiesDrivenCryptoFactory} wrote, as Hudi's documentation sets it
 * up. Each such file has keys of its own, which a key management service (KMS) has wrapped.
 *
 * <p>A KMS client implements an interface of parquet-hadoop, which needs Hadoop. The plugin has neither, so Parquet's
 * own unwrapping runs beside the client, in a class loader that sees only the operator's jars.
 */
public final class KmsKeys implements DecryptionKeyRetriever {
    private static final String CLIENT_CLASS = "parquet.encryption.kms.client.class";
    private static final Pattern WRAPPED = Pattern.compile("\"keyMaterialType\"\\s*:\\s*\"PKMT1\"");
    private static final Pattern IN_THE_FILE = Pattern.compile("\"internalStorage\"\\s*:\\s*true");

    private final URLClassLoader jars;
    private final Properties settings = new Properties();
    private final Unwrapper unwrapper;

    private interface Unwrapper {
        byte[] unwrap(byte[] keyMetadata) throws ReflectiveOperationException;
    }

    KmsKeys(Path jarDirectory, Path configFile) {
        // Without these two, Parquet would send the access token to whatever service a file names.
        settings.setProperty("parquet.encryption.kms.instance.id", "DEFAULT");
        settings.setProperty("parquet.encryption.kms.instance.url", "DEFAULT");
        try (Reader file = Files.newBufferedReader(configFile)) {
            settings.load(file);
        } catch (IOException e) {
            throw new TrinoException(
                    CONFIGURATION_INVALID,
                    "%s names %s, which cannot be read".formatted(KmsConfig.CONFIG_FILE, configFile),
                    e);
        }
        if (!settings.containsKey(CLIENT_CLASS)) {
            throw new TrinoException(CONFIGURATION_INVALID, "%s does not set %s".formatted(configFile, CLIENT_CLASS));
        }
        jars = new URLClassLoader(
                "hudi-kms",
                JarFolder.jars(KmsConfig.JAR_DIRECTORY, jarDirectory),
                ClassLoader.getPlatformClassLoader());
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(jars)) {
            jars.loadClass(settings.getProperty(CLIENT_CLASS).strip());
            unwrapper = link();
        } catch (ReflectiveOperationException | LinkageError e) {
            throw new TrinoException(
                    CONFIGURATION_INVALID,
                    "The KMS client cannot be loaded: %s. The folder in %s must hold its jars, and those of parquet-hadoop and Hadoop's client"
                            .formatted(Throwables.getRootCause(e), KmsConfig.JAR_DIRECTORY),
                    e);
        }
    }

    private Unwrapper link() throws ReflectiveOperationException {
        Class<?> configurationType = jars.loadClass("org.apache.hadoop.conf.Configuration");
        Class<?> pathType = jars.loadClass("org.apache.hadoop.fs.Path");
        Class<?> factoryType = jars.loadClass("org.apache.parquet.crypto.keytools.PropertiesDrivenCryptoFactory");
        var configuration = configurationType.getConstructor(boolean.class).newInstance(false);
        for (String name : settings.stringPropertyNames()) {
            configurationType
                    .getMethod("set", String.class, String.class)
                    .invoke(configuration, name, settings.getProperty(name).strip());
        }
        var factory = factoryType.getConstructor().newInstance();
        // Parquet needs a file's path only to find key material that is kept beside the file.
        var unusedPath = pathType.getConstructor(String.class).newInstance("/");
        Method properties = factoryType.getMethod("getFileDecryptionProperties", configurationType, pathType);
        Method retriever = properties.getReturnType().getMethod("getKeyRetriever");
        Method key = retriever.getReturnType().getMethod("getKey", byte[].class);
        // A retriever is for one thread. Parquet itself caches the client and the keys that the service has unwrapped.
        return metadata -> (byte[])
                key.invoke(retriever.invoke(properties.invoke(factory, configuration, unusedPath)), (Object) metadata);
    }

    @Override
    public Optional<byte[]> getColumnKey(ColumnPath column, Optional<byte[]> keyMetadata) {
        return keyMetadata.flatMap(this::unwrap);
    }

    @Override
    public Optional<byte[]> getFooterKey(Optional<byte[]> keyMetadata) {
        return keyMetadata.flatMap(this::unwrap);
    }

    private Optional<byte[]> unwrap(byte[] keyMetadata) {
        String json = new String(keyMetadata, UTF_8);
        if (!WRAPPED.matcher(json).find()) {
            return Optional.empty();
        }
        if (!IN_THE_FILE.matcher(json).find()) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "A Parquet file keeps its wrapped keys in another file. Write the table with parquet.encryption.key.material.store.internally=true");
        }
        try (ThreadContextClassLoader _ = new ThreadContextClassLoader(jars)) {
            return Optional.of(unwrapper.unwrap(keyMetadata));
        } catch (ReflectiveOperationException e) {
            // A column whose key the service withholds stays locked, and the file's other columns can be read.
            if (Throwables.getCausalChain(e).stream()
                    .anyMatch(cause ->
                            cause.getClass().getName().equals("org.apache.parquet.crypto.KeyAccessDeniedException"))) {
                return Optional.empty();
            }
            throw new ParquetCryptoException(e, "the KMS client failed with %s", Throwables.getRootCause(e));
        }
    }

    @PreDestroy
    public void close() throws IOException {
        jars.close();
    }

    /** Adds these keys to the catalog's, if it names a KMS client. */
    static final class KmsModule extends AbstractConfigurationAwareModule {
        @Override
        protected void setup(Binder binder) {
            KmsConfig config = buildConfigObject(KmsConfig.class);
            if (config.getJarDirectory().isPresent() != config.getConfigFile().isPresent()) {
                throw new TrinoException(
                        CONFIGURATION_INVALID,
                        "Set both %s and %s".formatted(KmsConfig.JAR_DIRECTORY, KmsConfig.CONFIG_FILE));
            }
            config.getJarDirectory()
                    .ifPresent(folder -> Multibinder.newSetBinder(binder, DecryptionKeyRetriever.class)
                            .addBinding()
                            .toInstance(
                                    new KmsKeys(folder, config.getConfigFile().orElseThrow())));
        }
    }
}
