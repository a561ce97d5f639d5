/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.crypto.ColumnEncryptionProperties;
import org.apache.parquet.crypto.DecryptionPropertiesFactory;
import org.apache.parquet.crypto.EncryptionPropertiesFactory;
import org.apache.parquet.crypto.FileDecryptionProperties;
import org.apache.parquet.crypto.FileEncryptionProperties;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/**
 * Parquet's modular encryption for test tables. The footer has the key "footer", and each column in
 * {@code fixed.keys.columns} one of its own name. A key is its name, padded with spaces to 16 bytes.
 */
public final class FixedKeyCrypto implements EncryptionPropertiesFactory, DecryptionPropertiesFactory {
    private static final String FOOTER = "footer";

    @Override
    public FileEncryptionProperties getFileEncryptionProperties(
            Configuration settings, Path file, WriteSupport.WriteContext context) {
        Map<ColumnPath, ColumnEncryptionProperties> columns = new HashMap<>();
        for (String name : settings.getTrimmedStrings("fixed.keys.columns")) {
            if (context.getSchema().containsField(name)) {
                columns.put(
                        ColumnPath.get(name),
                        ColumnEncryptionProperties.builder(name)
                                .withKey(key(name))
                                .withKeyID(name)
                                .build());
            }
        }
        FileEncryptionProperties.Builder properties = FileEncryptionProperties.builder(key(FOOTER))
                .withFooterKeyID(FOOTER)
                .withEncryptedColumns(columns);
        return (settings.getBoolean("fixed.keys.plain.footer", false) ? properties.withPlaintextFooter() : properties)
                .build();
    }

    @Override
    public FileDecryptionProperties getFileDecryptionProperties(Configuration settings, Path file) {
        return FileDecryptionProperties.builder()
                .withKeyRetriever(name -> key(new String(name, UTF_8)))
                .withPlaintextFilesAllowed()
                .build();
    }

    private static byte[] key(String name) {
        return String.format("%-16s", name).getBytes(UTF_8);
    }
}
