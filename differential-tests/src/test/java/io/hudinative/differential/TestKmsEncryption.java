/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static io.hudinative.format.HudiErrorCode.HUDI_DECRYPTION_FAILED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.Resources;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.writer.Batch;
import io.hudinative.writer.Column;
import io.hudinative.writer.Columns;
import io.hudinative.writer.HudiWriter;
import io.hudinative.writer.Row;
import io.hudinative.writer.TableLayout;
import io.hudinative.writer.ValueType;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.apache.parquet.crypto.keytools.PropertiesDrivenCryptoFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hudi writes tables that are encrypted as its documentation says, with keys for each file that a KMS wraps. */
@Tag("slow")
final class TestKmsEncryption {
    private static final Columns COLUMNS =
            new Columns(Map.of(Column.ID, ValueType.LONG, Column.TS, ValueType.LONG, Column.NAME, ValueType.STRING));
    private static final String CLIENT = "parquet.encryption.kms.client.class";

    private final TestLake lake = TestLake.shared();

    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void columnsAreReadAsFarAsTheServiceUnwrapsTheirKeys(boolean doubleWrapping) throws IOException {
        String table = "wrapped_" + doubleWrapping;
        TableLayout layout = new TableLayout(
                9,
                TableLayout.Storage.COPY_ON_WRITE,
                TableLayout.Merge.COMMIT_TIME,
                Set.of(TableLayout.Feature.UNCOMPRESSED));
        new HudiWriter(lake.folder(table), layout, COLUMNS)
                .withHadoopSettings(Map.of(
                        "parquet.crypto.factory.class",
                        PropertiesDrivenCryptoFactory.class.getName(),
                        CLIENT,
                        ExampleKms.class.getName(),
                        "parquet.encryption.footer.key",
                        "footer",
                        "parquet.encryption.column.keys",
                        "secret:name",
                        "parquet.encryption.double.wrapping",
                        String.valueOf(doubleWrapping)))
                .write(Batch.upsert(COLUMNS, List.of(new Row(Map.of(Column.ID, 1, Column.TS, 1, Column.NAME, 543)))));

        String owner = catalog(table, "owner", ExampleKms.class.getName());
        String guest = catalog(table, "guest", ExampleKms.class.getName());
        assertThat(lake.query("SELECT name FROM " + owner).getOnlyValue()).isEqualTo("z543");
        assertThat(lake.query("SELECT id FROM " + guest).getRowCount()).isOne();
        for (String locked : List.of(guest, table)) {
            assertTrinoExceptionThrownBy(() -> lake.query("SELECT name FROM " + locked))
                    .hasErrorCode(HUDI_DECRYPTION_FAILED);
        }
    }

    @Test
    void aClientThatIsNotInTheFolderIsNamed() {
        assertThatThrownBy(() -> catalog("any", "lost", "com.example.LostKms"))
                .hasStackTraceContaining("com.example.LostKms")
                .hasStackTraceContaining("hudi.kms.jar-directory");
    }

    /** Adds a catalog, and returns the table's name in it. */
    private String catalog(String table, String token, String client) throws IOException {
        Path jars = Files.createDirectory(folder.resolve(token));
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            Path jar = Path.of(entry);
            if (jar.getFileName()
                    .toString()
                    .matches(
                            "(parquet-(hadoop|common|column|jackson|format-structures)|hadoop-client-\\w+|slf4j-api|commons-logging)-[\\d.]+jar")) {
                Files.createSymbolicLink(jars.resolve(jar.getFileName()), jar);
            }
        }
        String classFile = ExampleKms.class.getName().replace('.', '/') + ".class";
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(jars.resolve("kms.jar")))) {
            jar.putNextEntry(new JarEntry(classFile));
            Resources.copy(Resources.getResource(classFile), jar);
        }
        Path settings = Files.writeString(
                folder.resolve(token + ".properties"),
                "%s = %s \r\nparquet.encryption.key.access.token=%s\r\n".formatted(CLIENT, client, token));
        String catalog = table + "_" + token;
        lake.addCatalog(
                catalog,
                Map.of("hudi.kms.jar-directory", jars.toString(), "hudi.kms.config-file", settings.toString()));
        return catalog + ".lake." + table;
    }
}
