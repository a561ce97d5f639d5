/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.parquet;

import static io.hudinative.format.HudiErrorCode.HUDI_BAD_DATA;
import static io.trino.spi.StandardErrorCode.GENERIC_INTERNAL_ERROR;
import static org.assertj.core.api.Assertions.assertThat;

import io.airlift.slice.Slice;
import io.hudinative.format.encoding.MalformedException;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.MeteredBytes;
import io.hudinative.format.storage.PrefetchedBytes;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.UnpackedTables;
import org.junit.jupiter.api.Test;

final class TestParquetFile {
    private final Snapshot snapshot = UnpackedTables.latest("v9_mor_many_pages");
    private final StoredFile stored = UnpackedTables.slices(snapshot).getFirst().firstFile();
    private final TableAccess table = snapshot.table();

    @Test
    void fetchedRangeNeedsNoRequestOnAnyThread() {
        Slice expected = table.storage().read(stored, 1100, 3901);
        try (ParquetFile file = ParquetFile.open(table, stored, 1)) {
            file.footer();
            ((PrefetchedBytes) file.bytes()).fetch(1000, 4001);
            long fetched = table.counters().get(MeteredBytes.BYTES_READ);

            try (FileBytes other = file.openAgain()) {
                assertThat(other.read(1100, 3901)).isEqualTo(expected);
            }
            assertThat(table.counters().get(MeteredBytes.BYTES_READ)).isEqualTo(fetched);
        }
    }

    @Test
    void findsTheFooterOfAFileThatIsShorterThanRecorded() {
        try (ParquetFile file = ParquetFile.open(table, stored.withLength(stored.length() + 5000))) {

            assertThat(file.footer().fileLength()).isEqualTo(stored.length());
            assertThat(file.bytes().read(stored.length() - 4, 4).toStringUtf8()).isEqualTo("PAR1");
        }
    }

    @Test
    void ownFaultIsNotCalledDamage() {
        try (ParquetFile file = ParquetFile.open(table, stored)) {
            assertThat(file.failure(new IllegalStateException()).getErrorCode())
                    .isEqualTo(GENERIC_INTERNAL_ERROR.toErrorCode());
            assertThat(file.failure(new MalformedException("a page is cut"))).matches(HUDI_BAD_DATA::matches);
        }
    }
}
