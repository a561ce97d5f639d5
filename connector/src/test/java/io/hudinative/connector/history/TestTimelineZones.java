/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.history;

import static io.hudinative.format.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The table's writer was in Los Angeles. It requested two commits of two rows each, at 05:25:28.641 and 05:25:48.862 UTC. */
final class TestTimelineZones {
    private static final String TABLE = "v9_cow_local_timeline";
    private static final UnaryOperator<String> NO_COMMENTS = properties -> properties.replaceAll("(?m)^#.*\n", "");

    private final TestLake lake = TestLake.shared();

    @Test
    void fileTimesShowTheZone() throws IOException {
        editProperties(TestTables.unpackWithFileTimes(TABLE, lake.folder("zone_by_files")), NO_COMMENTS);
        assertInLosAngeles("zone_by_files");
    }

    @Test
    void fileTimesOverruleTheMarkOfAUtcTimeline() throws IOException {
        editProperties(
                TestTables.unpackWithFileTimes(TABLE, lake.folder("zone_mismarked")),
                properties -> properties.replace("timezone=LOCAL", "timezone=UTC"));
        assertInLosAngeles("zone_mismarked");
    }

    @Test
    void aCopyShowsTheZoneInItsPropertiesWhateverItsFileTimesSuggest() throws IOException {
        // For the last commit's completed file, that time would mean a writer at -10:00.
        copyAt("zone_by_comment", "2026-12-30T07:25:58Z");
        assertInLosAngeles("zone_by_comment");
    }

    @Test
    void anUnknownZoneRefusesOnlyTheMomentsThatDependOnIt() throws IOException {
        editProperties(copyAt("zone_unknown", "2026-12-30T07:25:58Z"), NO_COMMENTS);
        assertTrinoExceptionThrownBy(() -> count("zone_unknown", "05:25:40"))
                .hasErrorCode(HUDI_INSTANT_UNAVAILABLE)
                .hasMessageContainingAll("time zone of commit 20261229212528641", "hudi.timeline-time-zone");
        assertThat(count("zone_unknown", "07:27:00")).isEqualTo(4);
        assertThat(lake.query("SELECT count(requested_at) + count(completed_at) FROM \"zone_unknown$history\"")
                        .getOnlyValue())
                .isEqualTo(0L);

        lake.addCatalog("los_angeles", Map.of("hudi.timeline-time-zone", " America/Los_Angeles"));
        assertThat(count("los_angeles.lake.zone_unknown", "05:25:40")).isEqualTo(2);
    }

    @Test
    void eachCommitHasItsOwnZone() {
        TestTables.unpackWithFileTimes("v9_cow_clock_set_back", lake.folder("zone_changed"));
        assertThat(history("zone_changed", "requested_at"))
                .containsExactly("2026-12-30T05:21:35.841Z", "2026-12-30T05:22:16.569Z");
        assertThat(count("zone_changed", "05:23:00")).isEqualTo(6);
        assertTrinoExceptionThrownBy(() -> count("zone_changed", "05:22:00"))
                .hasErrorCode(HUDI_INSTANT_UNAVAILABLE)
                .hasMessageContaining("clock was set back");
    }

    @Test
    void beforeVersionEightOnlyAnOriginalFileTellsWhenACommitCompleted() {
        TestTables.unpackWithFileTimes("v6_mor_trips", lake.folder("zone_six"));
        assertThat(history("zone_six", "completed_at")).isNotEmpty().doesNotContainNull();
        assertThat(history(lake.table("v6_mor_trips"), "completed_at")).containsOnlyNulls();
        assertThat(history("v6_mor_trips", "requested_at")).isEqualTo(history("zone_six", "requested_at"));
    }

    private void assertInLosAngeles(String table) {
        assertThat(count(table, "05:25:48.861")).isEqualTo(2);
        assertThat(count(table, "05:25:48.862")).isEqualTo(4);
        assertTrinoExceptionThrownBy(() -> count(table, "05:25:28")).hasMessageContaining("no commit that early");
        assertThat(history(table, "completed_at"))
                .containsExactly("2026-12-30T05:25:47.727Z", "2026-12-30T05:25:57.747Z");
    }

    private long count(String table, String utcTime) {
        return (long) lake.query("SELECT count(*) FROM %s FOR TIMESTAMP AS OF TIMESTAMP '2026-12-30 %s UTC'"
                        .formatted(table, utcTime))
                .getOnlyValue();
    }

    private List<String> history(String table, String column) {
        return lake.query("SELECT to_iso8601(%s) FROM \"%s$history\" ORDER BY 1".formatted(column, table))
                .getOnlyColumn()
                .map(String.class::cast)
                .toList();
    }

    private Path copyAt(String name, String moment) throws IOException {
        Path folder = lake.copy(TABLE, name);
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.toList()) {
                Files.setLastModifiedTime(file, FileTime.from(Instant.parse(moment)));
            }
        }
        return folder;
    }

    private static void editProperties(Path table, UnaryOperator<String> edit) throws IOException {
        Path file = table.resolve(TableProperties.PATH);
        Files.writeString(file, edit.apply(Files.readString(file)));
    }
}
