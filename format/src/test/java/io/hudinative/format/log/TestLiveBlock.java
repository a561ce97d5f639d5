/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.format.time.InstantTime;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class TestLiveBlock {
    /** Instants before 20 are archived, and 45 is pending. */
    private static final Predicate<InstantTime> COMMITTED = instant -> instant.isBefore(InstantTime.of("20"))
            || times("20", "30", "40", "50", "60").contains(instant);

    @Test
    void skipsUncommittedBlocksAndChangeData() {
        assertThat(choose(data("10"), data("45"), block(LogBlock.Type.CHANGES, "20", Optional.empty()), data("50")))
                .containsExactly("10", "50");
    }

    @Test
    void groupsBlocksByTheFirstAppearanceOfTheirInstant() {
        LogBlock delete = block(LogBlock.Type.DELETE, "30", Optional.empty());

        assertThat(LiveBlock.choose(List.of(List.of(data("30"), data("20")), List.of(delete)), COMMITTED))
                .containsExactly(new LiveBlock(0, data("30")), new LiveBlock(1, delete), new LiveBlock(0, data("20")));
    }

    @Test
    void rollbackRemovesATargetThatPassesForArchived() {
        assertThat(choose(data("10"), data("15"), rollback("45", "10"))).containsExactly("15");
    }

    @Test
    void rollbackSparesALaterAttemptOfItsTarget() {
        assertThat(choose(data("20"), data("30"), rollback("45", "20"), data("20")))
                .containsExactly("30", "20");
    }

    @Test
    void logCompactionStandsWhereTheLastOfItsInstantsStood() {
        assertThat(choose(data("20"), data("30"), data("50"), data("40", "20", "30")))
                .containsExactly("40", "50");
    }

    @Test
    void logCompactionsNest() {
        assertThat(choose(
                        data("10"), data("20"), data("30", "10", "20"), data("40"), data("60"), data("50", "30", "40")))
                .containsExactly("50", "60");
    }

    @Test
    void failedLogCompactionLeavesTheOriginals() {
        assertThat(choose(data("20"), data("30"), data("45", "20", "30"))).containsExactly("20", "30");
        assertThat(choose(data("10"), data("15", "10"), rollback("20", "15"))).containsExactly("10");
    }

    @Test
    void logCompactionCountsWithoutItsOriginals() {
        assertThat(choose(data("40", "20", "30"), data("50"))).containsExactly("40", "50");
    }

    /** Each block is in a file of its own. */
    private static List<String> choose(LogBlock... blocks) {
        return LiveBlock.choose(Stream.of(blocks).map(List::of).toList(), COMMITTED).stream()
                .map(live -> live.block().instant().text())
                .toList();
    }

    private static LogBlock data(String instant, String... compacted) {
        return block(LogBlock.Type.AVRO, instant, Optional.empty(), compacted);
    }

    private static LogBlock rollback(String instant, String target) {
        return block(LogBlock.Type.COMMAND, instant, Optional.of(target));
    }

    private static LogBlock block(LogBlock.Type type, String instant, Optional<String> target, String... compacted) {
        return new LogBlock(
                type,
                InstantTime.of(instant),
                Optional.empty(),
                false,
                target.map(InstantTime::of),
                times(compacted),
                Optional.empty(),
                0,
                0);
    }

    private static List<InstantTime> times(String... texts) {
        return Stream.of(texts).map(InstantTime::of).toList();
    }
}
