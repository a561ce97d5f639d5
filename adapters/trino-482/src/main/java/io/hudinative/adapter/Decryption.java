/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import com.google.inject.Inject;
import com.google.inject.Module;
import com.google.inject.Scopes;
import io.airlift.configuration.ConfigurationAwareModule;
import io.trino.parquet.crypto.DecryptionKeyRetriever;
import io.trino.parquet.crypto.FileDecryptionProperties;
import io.trino.parquet.crypto.ParquetCryptoException;
import io.trino.plugin.hive.crypto.ParquetEncryptionModule;
import java.security.GeneralSecurityException;
import java.util.Optional;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/** A catalog's keys for Parquet's modular encryption, as the Hive connector's properties or a KMS give them. */
public final class Decryption {
    public static final Decryption NONE = new Decryption(Optional.empty());

    private static final DecryptionKeyRetriever NO_KEYS = new DecryptionKeyRetriever() {
        @Override
        public Optional<byte[]> getColumnKey(ColumnPath column, Optional<byte[]> keyMetadata) {
            return Optional.empty();
        }

        @Override
        public Optional<byte[]> getFooterKey(Optional<byte[]> keyMetadata) {
            return Optional.empty();
        }
    };

    private final Optional<FileDecryptionProperties> configured;

    @Inject
    public Decryption(Optional<FileDecryptionProperties> configured) {
        this.configured = configured;
    }

    public static Module module() {
        return ConfigurationAwareModule.combine(
                new ParquetEncryptionModule(),
                new KmsKeys.KmsModule(),
                binder -> binder.bind(Decryption.class).in(Scopes.SINGLETON));
    }

    /**
     * Returns the keys for the Parquet reader. Without any, a file with a plain footer still gives its plain columns.
     */
    FileDecryptionProperties properties() {
        FileDecryptionProperties.Builder properties = FileDecryptionProperties.builder()
                .withKeyRetriever(configured
                        .map(FileDecryptionProperties::getKeyRetriever)
                        .orElse(NO_KEYS))
                .withCheckFooterIntegrity(configured
                        .map(FileDecryptionProperties::isCheckFooterIntegrity)
                        .orElse(false));
        configured.flatMap(FileDecryptionProperties::getAadPrefix).ifPresent(properties::withAadPrefix);
        return properties.build();
    }

    /** Whether the catalog has a source of keys at all. */
    public boolean hasKeys() {
        return configured.isPresent();
    }

    public static boolean failed(Throwable cause) {
        return cause instanceof ParquetCryptoException || cause instanceof GeneralSecurityException;
    }
}
