/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.writers;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.schema.MicrosLabel;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files whose timestamps say microseconds, in a table that says milliseconds. */
final class TestTimestampLabels {
    private static final String TABLE = "v6_cow_early_micros";

    private final TestLake lake = TestLake.shared();

    @Test
    void labelIsBelievedInATableOfSparks() {
        assertThat(years(lake.table(TABLE))).containsExactly(1975L, 1965L, 1970L, 1975L, 1990L);
    }

    @Test
    void numbersAreMillisecondsInATableOfStreamers() throws IOException {
        EditedCommits commits = new EditedCommits(lake.copy(TABLE, "streamed"));
        commits.extraMetadata(0).put("deltastreamer.checkpoint.key", "topic,0:3");
        commits.save();

        // The second file has a time that is too large for milliseconds, which vouches for its other one.
        assertThat(years("streamed")).containsExactly(7421L, -2940L, 1970L, 1975L, 1990L);
    }

    @ParameterizedTest
    @CsvSource({
        "2023-11-14T22:13:20Z, true",
        "1901-01-01T00:00:00Z, true",
        "9999-12-31T23:59:59.999Z, true",
        "0001-01-01T00:00:00Z, true",
        "7421-03-05T00:00:00Z, false",
        "2500-01-01T00:00:00Z, false"
    })
    void unknownWritersLabelYieldsOnlyToEverydayTimes(Instant asMillis, boolean taken) {
        assertThat(MicrosLabel.DOUBTFUL.isMillis(asMillis.toEpochMilli())).isEqualTo(taken);
    }

    private List<Long> years(String table) {
        return lake.query("SELECT year(born) FROM %s WHERE id < 9 ORDER BY id".formatted(table))
                .getOnlyColumn()
                .map(Long.class::cast)
                .toList();
    }
}
