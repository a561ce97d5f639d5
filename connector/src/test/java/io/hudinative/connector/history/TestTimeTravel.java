/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.history;

import static io.hudinative.format.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import io.hudinative.connector.testing.Answers;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.Session;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.type.TimeZoneKey;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

final class TestTimeTravel {
    private static final String TABLE = "v9_mor_compaction";

    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @MethodSource("io.hudinative.connector.history.HistoryTables#chosen")
    void givesWhatSparkRead(String table) {
        Answers answers = Answers.of(table);
        for (JsonNode past : answers.entries("as_of")) {
            answers.rows(past)
                    .assertReadFrom(
                            TestLake.session().build(),
                            "%s FOR VERSION AS OF '%s'"
                                    .formatted(
                                            lake.table(table),
                                            past.get("instant").asText()));
        }
    }

    @Test
    void aMomentMayBeGivenInAnyForm() {
        Answers answers = Answers.of(lake.table(TABLE));
        JsonNode past = answers.entries("as_of").get(1);
        String instant = past.get("instant").asText();
        ZonedDateTime moment =
                InstantTime.of(instant).toInstant(UTC).orElseThrow().atZone(ZoneId.of("Asia/Tokyo"));
        Session tokyo = TestLake.session()
                .setTimeZoneKey(TimeZoneKey.getTimeZoneKey("Asia/Tokyo"))
                .build();
        String local = moment.format(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS"));
        for (String version : List.of(
                "VERSION AS OF " + instant,
                "TIMESTAMP AS OF TIMESTAMP '%s'".formatted(local),
                "TIMESTAMP AS OF TIMESTAMP '%s999999'".formatted(local),
                "TIMESTAMP AS OF TIMESTAMP '%s +09:00'".formatted(local),
                "TIMESTAMP AS OF TIMESTAMP '%s001 Asia/Tokyo'".formatted(local))) {
            answers.rows(past).assertReadFrom(tokyo, TABLE + " FOR " + version);
        }
        assertThat(plan(tokyo, "TIMESTAMP AS OF TIMESTAMP '%s' - INTERVAL '0.001' SECOND".formatted(local)))
                .contains("as of 2")
                .doesNotContain(instant);
        assertTrinoExceptionThrownBy(() -> plan(tokyo, "TIMESTAMP AS OF DATE '2020-02-02'"))
                .hasMessageContaining("as of 2020-02-01T15:00:00Z");
    }

    private String plan(Session session, String version) {
        return (String) lake.query(session, "EXPLAIN SELECT id FROM %s FOR %s".formatted(TABLE, version))
                .getOnlyValue();
    }

    @Test
    void pastVersionHasAKeyThatTheRecordIndexNoLongerHas() {
        String from = "%s FOR VERSION AS OF '%s'"
                .formatted(
                        lake.table("v9_cow_trips"),
                        HistoryTables.commits("v9_cow_trips").get(2));
        assertThat(lake.query(
                        TestLake.trustingSession().build(),
                        "SELECT fare FROM %s WHERE uuid = 'trip-02011'".formatted(from)))
                .hasSize(1);
    }

    @Test
    void oneQueryJoinsTwoTimes() {
        List<JsonNode> past = Answers.of(lake.table(TABLE)).entries("as_of");
        assertThat(lake.query(
                                "SELECT (SELECT count(*) FROM %1$s FOR VERSION AS OF '%2$s') - (SELECT count(*) FROM %1$s)"
                                        .formatted(
                                                TABLE,
                                                past.getFirst().get("instant").asText()))
                        .getOnlyValue())
                .isEqualTo((long) past.getFirst().get("rows").size()
                        - Answers.of(TABLE).snapshot().rows().size());
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_cow_savepoint_hole", "v9_cow_savepoint_hole"})
    void aSavepointOutlivesTheCleanerButWhatFollowsItDoesNot(String table) {
        String savepoint = Iterables.getOnlyElement(
                        UnpackedTables.latest(table).timeline().savepoints())
                .text();
        assertThat(lake.query("SELECT max(_hoodie_commit_time) FROM %s FOR VERSION AS OF '%s'"
                                .formatted(lake.table(table), savepoint))
                        .getOnlyValue())
                .isEqualTo(savepoint);
        assertUnavailable(
                table,
                "TIMESTAMP AS OF from_iso8601_timestamp('%s')"
                        .formatted(InstantTime.of(savepoint)
                                .toInstant(UTC)
                                .orElseThrow()
                                .plusMillis(1)),
                "cleaned");
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_cow_archived", "v9_mor_archived"})
    void everyCommitIsReadWholeOrNamesTheEarliestThatIs(String table) {
        List<String> commits = HistoryTables.commits(table);
        String earliest = assertUnavailable(table, "VERSION AS OF '20200101000000000'", "no such commit");
        for (String commit : commits) {
            if (commit.compareTo(earliest) < 0) {
                assertThat(assertUnavailable(table, "VERSION AS OF '%s'".formatted(commit), "cleaned"))
                        .isEqualTo(earliest);
            } else {
                assertThat(lake.query("SELECT * FROM %s FOR VERSION AS OF '%s'".formatted(table, commit)))
                        .isNotEmpty();
            }
        }
        assertThat(commits).contains(earliest);
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_mor_inflight", "v9_mor_inflight"})
    void aPendingCommitIsNoVersion(String table) {
        TimelineInstant pending = Iterables.find(
                UnpackedTables.latest(table).timeline().instants(), instant -> instant.write() && !instant.completed());
        assertUnavailable(table, "VERSION AS OF '%s'".formatted(pending.time()), "still pending");
        assertUnavailable(table, "TIMESTAMP AS OF current_timestamp - INTERVAL '1' SECOND", "still pending");
    }

    @Test
    void aVersionOfAnotherTypeIsRefused() {
        assertTrinoExceptionThrownBy(
                        () -> lake.query("SELECT * FROM %s FOR VERSION AS OF 1.5".formatted(lake.table(TABLE))))
                .hasErrorCode(StandardErrorCode.TYPE_MISMATCH);
    }

    /** Returns the earliest usable instant that the message names. */
    private String assertUnavailable(String table, String version, String cause) {
        String message = assertTrinoExceptionThrownBy(
                        () -> lake.query("SELECT * FROM %s FOR %s".formatted(lake.table(table), version)))
                .hasErrorCode(HUDI_INSTANT_UNAVAILABLE)
                .hasMessageContainingAll(cause, "The earliest usable instant is ")
                .actual()
                .getMessage();
        return message.substring(message.lastIndexOf(' ') + 1);
    }
}
