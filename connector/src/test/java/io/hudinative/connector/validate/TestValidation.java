/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.validate;

import static io.airlift.slice.Slices.wrappedBuffer;
import static java.lang.Math.toIntExact;
import static java.util.Comparator.comparingLong;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.metadata.testing.WithheldCommit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestValidation {
    private final TestLake lake = TestLake.shared();

    @Test
    void findsTheKeysThatTheRecordIndexLost() {
        String table = lake.table("v9_mor_event_time");
        List<String> live = lake.query("SELECT _hoodie_record_key FROM " + table)
                .getOnlyColumn()
                .map(String.class::cast)
                .toList();
        Set<String> indexed = new RecordIndex(UnpackedTables.latest(table)
                        .index(RecordIndex.PARTITION)
                        .orElseThrow())
                .lookup(live)
                .keySet();
        assertThat(findings(table, "kind || ' ' || record_key"))
                .hasSize(15)
                .containsExactlyInAnyOrderElementsOf(live.stream()
                        .filter(key -> !indexed.contains(key))
                        .map("key_lost "::concat)
                        .toList());
    }

    @Test
    void findsWhatBreaksAnAssumption() {
        assertThat(findings(lake.table("v9_mor_merged_key"), "kind || ' ' || record_key"))
                .containsExactly("key_changed c1");
        assertThat(findings(lake.table("v9_cow_kept_time_partition"), "kind || ' ' || record_key"))
                .containsExactlyInAnyOrder("time_misplaced 0", "time_misplaced 1");
    }

    @Test
    void findsWrongStatistics() {
        assertThat(findings(lake.table("v9_cow_wrong_stats"), "kind || ' ' || detail"))
                .hasSize(2)
                .anyMatch(finding -> finding.matches("statistics column .* values outside its recorded bounds"))
                .anyMatch(finding -> finding.matches(
                        "statistics column .* has 0 nulls in (\\d+) rows, but \\1 in \\1 are recorded"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "v9_cow_trips",
                "v6_cow_archived",
                "v8_mor_no_metadata",
                "v9_mor_archived",
                "v9_cow_external_files",
                "v9_mor_schema_on_read"
            })
    void findsNothingInASoundTable(String table) {
        assertThat(findings(lake.table(table), "concat_ws(' ', kind, record_key, detail)"))
                .isEmpty();
    }

    @Test
    void findsFilesThatAreLostCutOrNotListed() throws IOException {
        Path folder = lake.copy("v9_cow_trips", "validated");
        List<FileSlice> slices = UnpackedTables.slices(UnpackedTables.latest("v9_cow_trips"));
        StoredFile lost = slices.get(0).firstFile();
        StoredFile cut = slices.get(1).firstFile();
        StoredFile repeated = slices.get(2).firstFile();
        String stray =
                "stray-0" + repeated.name().substring(slices.get(2).fileId().length());
        Files.delete(folder.resolve(lost.path()));
        Files.write(folder.resolve(cut.path()), new byte[10]);
        Files.copy(
                folder.resolve(repeated.path()),
                folder.resolve(repeated.folder()).resolve(stray));
        assertThat(findings("validated", "concat_ws(' ', kind, file)"))
                .containsExactlyInAnyOrder(
                        "listing " + lost.name(), "listing " + cut.name(), "listing " + stray, "damaged", "damaged");
    }

    @Test
    void findsDuplicateKeys() throws IOException {
        Path folder = lake.copy("v8_mor_no_metadata", "duplicated");
        FileSlice slice = UnpackedTables.slices(UnpackedTables.latest("v8_mor_no_metadata"))
                .getFirst();
        Files.copy(
                folder.resolve(slice.firstFile().path()),
                folder.resolve(slice.partition()).resolve("twin-0_0-0-0_20200101000000000.parquet"));
        assertThat(findings("duplicated", "kind || ' ' || record_key"))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(lake.query(
                                "SELECT 'key_duplicated ' || _hoodie_record_key FROM duplicated GROUP BY 1 HAVING count(*) > 1")
                        .getOnlyColumn()
                        .map(String.class::cast)
                        .toList());
    }

    @Test
    void findsACommitThatOnlyTheMetadataTableHas() throws IOException {
        WithheldCommit commit = WithheldCommit.newestOf(lake.copy("v9_cow_trips", "half_committed"));
        assertThat(findings("half_committed", "kind || ' ' || file"))
                .containsExactly(
                        "timeline " + commit.file().getFileName().toString().replaceFirst("_.*", ".inflight"));
        commit.complete();
        assertThat(findings("half_committed", "kind")).isEmpty();
    }

    @Test
    void takesNoPendingLogForAnUnlistedOne() {
        assertThat(findings(lake.table("v6_mor_inflight"), "kind")).containsExactly("timeline");
    }

    @Test
    void findsKeysInAnotherFileGroupThanTheIndexNames() throws IOException {
        Path folder = lake.copy("v9_cow_trips", "misplaced");
        List<FileSlice> slices = UnpackedTables.slices(UnpackedTables.latest("v9_cow_trips"));
        StoredFile source = slices.stream()
                .map(FileSlice::firstFile)
                .min(comparingLong(StoredFile::length))
                .orElseThrow();
        StoredFile target = slices.stream()
                .map(FileSlice::firstFile)
                .max(comparingLong(StoredFile::length))
                .orElseThrow();
        // The smaller file's rows, padded before their footer to the length that the table records.
        byte[] rows = Files.readAllBytes(folder.resolve(source.path()));
        int footer = rows.length - 8 - wrappedBuffer(rows).getInt(rows.length - 8);
        Files.write(
                folder.resolve(target.path()),
                Bytes.concat(
                        Arrays.copyOf(rows, footer),
                        new byte[toIntExact(target.length() - rows.length)],
                        Arrays.copyOfRange(rows, footer, rows.length)));
        assertThat(findings("misplaced", "concat_ws(' ', kind, file, detail)"))
                .anyMatch(finding -> finding.startsWith("key_misplaced %s the record index has it in file group %s/"
                        .formatted(target.name(), source.folder())));
    }

    private List<String> findings(String table, String expression) {
        return lake.query("SELECT %s FROM TABLE(system.validate(schema_name => 'lake', table_name => '%s'))"
                        .formatted(expression, table))
                .getOnlyColumn()
                .map(String.class::cast)
                .toList();
    }
}
