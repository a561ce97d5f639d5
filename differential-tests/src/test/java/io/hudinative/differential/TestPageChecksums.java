/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static io.hudinative.format.HudiErrorCode.HUDI_BAD_DATA;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.writer.Batch;
import io.hudinative.writer.Column;
import io.hudinative.writer.Columns;
import io.hudinative.writer.HudiWriter;
import io.hudinative.writer.Row;
import io.hudinative.writer.TableLayout;
import io.hudinative.writer.ValueType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Only gzip has a checksum of its own. Under the other codecs, a changed bit would read as another value. */
final class TestPageChecksums {
    private static final Columns COLUMNS =
            new Columns(Map.of(Column.ID, ValueType.LONG, Column.TS, ValueType.LONG, Column.NAME, ValueType.STRING));

    private final TestLake lake = TestLake.shared();

    @Test
    void changedValueFailsTheQuery() throws IOException {
        TableLayout layout = new TableLayout(
                9,
                TableLayout.Storage.COPY_ON_WRITE,
                TableLayout.Merge.COMMIT_TIME,
                Set.of(TableLayout.Feature.UNCOMPRESSED));
        Path folder = lake.folder("bit_rot");
        new HudiWriter(folder, layout, COLUMNS)
                .write(Batch.upsert(COLUMNS, List.of(new Row(Map.of(Column.ID, 1, Column.TS, 1, Column.NAME, 543)))));
        assertThat(lake.query("SELECT name FROM bit_rot").getOnlyValue()).isEqualTo("z543");

        Path file = folder.resolve(UnpackedTables.slices(TestTables.latest(TestTables.access(folder)))
                .getFirst()
                .firstFile()
                .path());
        Files.writeString(file, Files.readString(file, ISO_8859_1).replace("z543", "z542"), ISO_8859_1);
        assertTrinoExceptionThrownBy(() -> lake.query("SELECT name FROM bit_rot"))
                .hasErrorCode(HUDI_BAD_DATA)
                .hasMessageContainingAll(file.getFileName().toString(), "checksum");
    }
}
