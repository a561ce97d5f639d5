/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.system;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.TimestampWithTimeZoneType.TIMESTAMP_TZ_MILLIS;
import static java.time.ZoneOffset.UTC;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import io.hudinative.connector.handle.HudiColumnHandle;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.time.Moment;
import io.hudinative.metadata.history.Cursors;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.CommitMetadata;
import io.hudinative.metadata.timeline.TimelineClock;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.metadata.timeline.WriteStat;
import io.hudinative.services.Upkeep;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.TimeZoneKey;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** {@code "t$history"}: every action of the active timeline, with its times and what it wrote. */
final class HistoryTable extends TableReport {
    static final String SUFFIX = "history";

    private final Snapshot snapshot;
    private final TimelineClock clock;

    HistoryTable(PinnedTables.PinnedTable table, TimelineClock clock) {
        super(
                table.entry().name(),
                SUFFIX,
                Stream.of(
                                texts("instant", "action", "state", "operation"),
                                columns(TIMESTAMP_TZ_MILLIS, "requested_at", "completed_at"),
                                columns(
                                        BIGINT,
                                        "rows_inserted",
                                        "rows_updated",
                                        "rows_deleted",
                                        "bytes_written",
                                        "files_written",
                                        "partitions_written"),
                                texts("cursor", "error"))
                        .flatMap(List::stream)
                        .toList());
        this.snapshot = table.snapshot();
        this.clock = clock;
    }

    /** Refuses the counts to a user with a row filter, because they cover the rows that the filter hides too. */
    @Override
    Optional<List<HudiColumnHandle>> revealedColumns(Set<Integer> requiredColumns) {
        boolean counts = requiredColumns.stream()
                .anyMatch(column ->
                        getTableMetadata().getColumns().get(column).getType().equals(BIGINT));
        return counts ? Optional.of(List.of()) : Optional.empty();
    }

    @Override
    Stream<List<?>> rows(TupleDomain<Integer> constraint, Set<Integer> requiredColumns) {
        Map<InstantTime, Commit> commits = Maps.uniqueIndex(snapshot.commits(), Commit::time);
        Set<TimelineInstant> settled = Set.copyOf(new Cursors(snapshot).settled());
        Stream<List<?>> actions = snapshot.timeline().instants().stream()
                .filter(instant -> !instant.write() || !instant.completed() || commits.containsKey(instant.time()))
                .map(instant -> row(
                        instant,
                        Optional.ofNullable(commits.get(instant.time()))
                                .filter(_ -> instant.write())
                                .map(Commit::metadata),
                        settled.contains(instant)));
        return Stream.concat(
                actions, Upkeep.lastFailure(snapshot.table()).stream().map(HistoryTable::row));
    }

    private static List<?> row(Upkeep.Failure failure) {
        Instant time = Instant.ofEpochMilli(failure.millis());
        return Arrays.asList(
                InstantTime.of(time, UTC).text(),
                "upkeep",
                "FAILED",
                failure.service(),
                packed(time),
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                failure.error());
    }

    private List<?> row(TimelineInstant instant, Optional<CommitMetadata> body, boolean settled) {
        Function<ToLongFunction<WriteStat>, Long> total = count ->
                body.map(commit -> commit.allWrites().mapToLong(count).sum()).orElse(null);
        return Arrays.asList(
                instant.time().text(),
                instant.action().label(),
                instant.state().name(),
                body.map(CommitMetadata::operation).map(Strings::emptyToNull).orElse(null),
                clock.requested(instant)
                        .flatMap(Moment::exact)
                        .map(HistoryTable::packed)
                        .orElse(null),
                clock.completed(instant)
                        .flatMap(Moment::exact)
                        .map(HistoryTable::packed)
                        .orElse(null),
                total.apply(WriteStat::inserts),
                total.apply(WriteStat::updates),
                total.apply(WriteStat::deletes),
                total.apply(WriteStat::bytes),
                total.apply(_ -> 1),
                body.map(commit -> (long) commit.partitions().size()).orElse(null),
                settled ? instant.cursor().toString() : null,
                null);
    }

    static long packed(Instant time) {
        return DateTimeEncoding.packDateTimeWithZone(time.toEpochMilli(), TimeZoneKey.UTC_KEY);
    }
}
