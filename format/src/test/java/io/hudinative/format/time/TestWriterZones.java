/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;

final class TestWriterZones {
    private static final String LOS_ANGELES =
            "#Updated at 2026-12-30T05:25:37.859373855Z\n#Tue Dec 29 21:25:37 PST 2026\n";

    @Test
    void aZoneIsFollowedIntoSummerTime() {
        assertThat(offsets(LOS_ANGELES, "2027-01-01T00:00")).containsExactly("-08:00");
        assertThat(offsets(LOS_ANGELES, "2027-07-01T00:00")).containsExactly("-07:00");
        assertThat(offsets(LOS_ANGELES, "2027-11-07T01:30")).containsExactlyInAnyOrder("-07:00", "-08:00");
        assertThat(offsets(LOS_ANGELES.replace("\n", "\r\n"), "2027-01-01T00:00"))
                .containsExactly("-08:00");
    }

    @Test
    void theTimeInUtcSettlesAnAmbiguousAbbreviation() {
        String local = "#Thu Jul 07 18:10:34 CST 2022\n";
        assertThat(offsets(local, "2022-07-08T00:00")).contains("+08:00", "-06:00");
        assertThat(offsets("#Properties saved on 2022-07-07T10:10:34.545Z\n" + local, "2022-07-08T00:00"))
                .containsExactly("+08:00");
    }

    @Test
    void aFixedOffsetIsTakenAsItIs() {
        assertThat(offsets("#Wed Dec 30 06:21:43 GMT+01:00 2026\n", "2027-07-01T00:00"))
                .containsExactly("+01:00");
        assertThat(offsets("#Wed Dec 30 06:21:43 UTC 2026\n", "2027-07-01T00:00"))
                .containsExactly("Z");
    }

    @Test
    void otherCommentsShowNothing() {
        for (String content : List.of(
                "", "#Edited by hand\n", "#Wed Dec 40 06:21:43 UTC 2026\n", "#Wed Dec 30 06:21:43 XYZ 2026\n")) {
            assertThat(offsets(content, "2027-01-01T00:00")).isEmpty();
        }
    }

    private static List<String> offsets(String properties, String time) {
        return WriterZones.ofProperties(properties).offsetsAt(LocalDateTime.parse(time)).stream()
                .map(ZoneOffset::getId)
                .toList();
    }
}
