/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.writers;

import static io.hudinative.format.HudiErrorCode.HUDI_BAD_DATA;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.Answers;
import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.metadata.timeline.ArchiveEvidence;
import io.hudinative.metadata.timeline.Timeline;
import io.trino.Session;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Archiving a commit changes no row, and the archive is read only where nothing else can tell. */
final class TestArchivedCommits {
    private static final String CLUSTERED = "v6_cow_archived_clustering";
    private static final String ARCHIVE_LOG = ".hoodie/archived/.commits_.archive.1_1-0-1";

    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @CsvSource({
        "v6_cow_archived_clustering, another group",
        "v6_cow_archived_clustering, another attempt",
        "v6_cow_downgraded_archived, another group",
        "v9_cow_stray_archived, another attempt",
        "v9_cow_archived_clustering_upgraded, another group"
    })
    void strayOfAnArchivedCommitIsLeftOutAndReported(String table, String kind) throws IOException {
        String name = table + "_" + kind.replace(' ', '_');
        Path folder = lake.copy(table, name);
        Snapshot snapshot = UnpackedTables.latest(table);
        FileSlice old = UnpackedTables.slices(snapshot).stream()
                .filter(slice -> snapshot.timeline()
                        .find(slice.base().orElseThrow().instant())
                        .isEmpty())
                .findFirst()
                .orElseThrow();
        String stray = "%s_9-9-9_%s.parquet"
                .formatted(
                        kind.equals("another group") ? "retried-0" : old.fileId(),
                        old.base().orElseThrow().instant());
        Files.writeString(folder.resolve(old.partition()).resolve(stray), "PAR1");

        Session listing = TestLake.session()
                .setCatalogSessionProperty("hudi", "files_index_enabled", "false")
                .build();
        Answers.of(table).snapshot().assertReadFrom(listing, name);
        assertThat(lake.query("SELECT file FROM TABLE(system.validate('lake', '%s')) WHERE kind = 'listing'"
                                .formatted(name))
                        .getOnlyColumnAsSet())
                .contains(stray);
    }

    @Test
    void fileOfARolledBackWriteIsLeftOutOnceItIsOlderThanTheTimeline() throws IOException {
        String table = "v9_cow_stray_archived";
        Path folder = lake.copy(table, "outlived_rollback");
        Files.writeString(folder.resolve("west/late-0_0-0-0_20200101000000000.parquet"), "PAR1");
        Schema instant = SchemaBuilder.record("instant")
                .fields()
                .requiredString("commitTime")
                .requiredString("action")
                .endRecord();
        Schema rollback = SchemaBuilder.record("rollback")
                .fields()
                .name("instantsRollback")
                .type()
                .array()
                .items(instant)
                .noDefault()
                .endRecord();
        try (DataFileWriter<GenericRecord> writer = new DataFileWriter<>(new GenericDatumWriter<>(rollback))) {
            writer.create(
                    rollback,
                    folder.resolve(".hoodie/timeline/20200102000000000_20200102000000001.rollback")
                            .toFile());
            writer.append(new GenericRecordBuilder(rollback)
                    .set(
                            "instantsRollback",
                            List.of(new GenericRecordBuilder(instant)
                                    .set("commitTime", "20200101000000000")
                                    .set("action", "commit")
                                    .build()))
                    .build());
        }

        Answers.of(table).snapshot().assertReadFrom(TestLake.session().build(), "outlived_rollback");
    }

    @Test
    void archiveIsReadOnceAndOnlyForGroupsThatNoActiveCommitWrote() {
        lake.copy(CLUSTERED, "archive_once");

        assertThat(archiveRequests("SELECT * FROM archive_once WHERE depot = 'south'"))
                .isEmpty();
        assertThat(archiveRequests("SELECT * FROM archive_once")).contains("newInput " + ARCHIVE_LOG);
        assertThat(archiveRequests("SELECT * FROM archive_once")).isEmpty();
        Session listing = TestLake.session()
                .setCatalogSessionProperty("hudi", "files_index_enabled", "false")
                .build();
        assertThat(QueryTrace.of(lake.runner(), listing, "SELECT * FROM archive_once")
                        .operations())
                .noneMatch(operation -> operation.path().contains("archived"));
    }

    @Test
    void metadataTableThatIsAsOldAsItsTableCanListNoStray() {
        for (String table :
                List.of("v9_mor_archived", "v9_cow_archived_clustering_upgraded", "v6_mor_doubled_counts")) {
            Snapshot snapshot = UnpackedTables.latest(table);
            InstantTime firstCommit = Collections.min(snapshot.archive().firstWrites());
            MetadataTimeline metadata = MetadataTimeline.load(snapshot.table(), snapshot.properties());

            // The last one got its metadata table after its first commits.
            assertThat(metadata.foundByListing(snapshot.table()).test(firstCommit))
                    .as(table)
                    .isEqualTo(table.equals("v6_mor_doubled_counts"));
        }
    }

    @Test
    void archiveLogThatHasGrownIsReadFromItsOldEnd() throws IOException {
        Path folder = lake.copy(CLUSTERED, "archive_appended");
        Path log = folder.resolve(ARCHIVE_LOG);
        byte[] whole = Files.readAllBytes(log);
        String text = new String(whole, StandardCharsets.ISO_8859_1);
        int thirdBlock = text.indexOf("#HUDI#", text.indexOf("#HUDI#", 1) + 1);
        TableAccess table = TestTables.access(folder);
        Files.write(log, Arrays.copyOf(whole, thirdBlock));
        assertThat(TestTables.latest(table).slices("north").slices()).hasSize(2);

        // Reading the first block again would fail.
        Arrays.fill(whole, 0, 100, (byte) 0);
        Files.write(log, whole);
        Timeline timeline = TestTables.latest(table).timeline();
        Timeline afterArchival = Timeline.of(List.of(timeline.writes().getLast().file()));

        assertThat(new ArchiveEvidence(table, List.of(".hoodie/archived"), afterArchival)
                        .namedAfter(
                                InstantTime.BEGINNING,
                                UnpackedTables.latest(CLUSTERED)
                                        .slices("north")
                                        .slices()
                                        .getFirst()
                                        .firstFile()
                                        .name()))
                .isTrue();
    }

    @Test
    void damagedArchiveIsNamed() throws IOException {
        Files.writeString(lake.copy(CLUSTERED, "archive_damaged").resolve(ARCHIVE_LOG), "not a log of the archive");

        assertTrinoExceptionThrownBy(() -> lake.query("TABLE archive_damaged"))
                .hasErrorCode(HUDI_BAD_DATA)
                .hasMessageContaining(ARCHIVE_LOG);
    }

    @Test
    void rowsThatStatisticsCountTwiceAreCountedOnce() {
        String table = lake.table("v6_mor_doubled_counts");

        assertThat(lake.query("SELECT detail FROM TABLE(system.validate('lake', '%s'))".formatted(table))
                        .getOnlyColumnAsSet())
                .contains("column qty has 0 nulls in 5 rows, but 0 in 10 are recorded");
        assertThat(lake.query("SELECT count(*) FROM %s WHERE depot = 'north'".formatted(table))
                        .getOnlyValue())
                .isEqualTo(5L);
        assertThat(lake.query("SELECT count(qty) FROM %s WHERE depot = 'north'".formatted(table))
                        .getOnlyValue())
                .isEqualTo(5L);
    }

    @Test
    void statisticsStillCountTheRowsOfArchivedFiles() {
        lake.copy("v6_mor_doubled_counts", "counted_once");
        Snapshot snapshot = UnpackedTables.latest("v6_mor_doubled_counts");
        assertThat(snapshot.timeline()
                        .find(snapshot.slices("south3")
                                .slices()
                                .getFirst()
                                .base()
                                .orElseThrow()
                                .instant()))
                .isEmpty();

        QueryTrace count =
                QueryTrace.of(lake.runner(), TestLake.session().build(), "SELECT count(*) FROM counted_once");

        assertThat(count.rows().getFirst().getField(0)).isEqualTo(11L);
        assertThat(count.dataFiles())
                .anyMatch(path -> path.startsWith("north/"))
                .noneMatch(path -> path.startsWith("south3/"));
    }

    private List<String> archiveRequests(String sql) {
        return QueryTrace.of(lake.runner(), TestLake.session().build(), sql).operations().stream()
                .filter(operation -> operation.path().contains("archived"))
                .map(QueryTrace.FileOperation::toString)
                .toList();
    }
}
