/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.system;

import static java.util.Comparator.comparing;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.history.Cursors;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.predicate.TupleDomain;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * {@code "t$timeline"}: the active timeline's commits. The rows and the first three columns are the bundled
 * connector's.
 */
final class TimelineTable extends TableReport {
    static final String SUFFIX = "timeline";

    private static final Set<Action> ACTIONS =
            Set.of(Action.COMMIT, Action.DELTACOMMIT, Action.REPLACECOMMIT, Action.CLUSTERING);

    private final Snapshot snapshot;

    TimelineTable(PinnedTables.PinnedTable table) {
        super(
                table.entry().name(),
                SUFFIX,
                texts("timestamp", "action", "state", "operation", "completion_timestamp", "cursor"));
        this.snapshot = table.snapshot();
    }

    @Override
    Stream<List<?>> rows(TupleDomain<Integer> constraint, Set<Integer> requiredColumns) {
        Map<InstantTime, Commit> commits = Maps.uniqueIndex(snapshot.commits(), Commit::time);
        Set<TimelineInstant> settled = Set.copyOf(new Cursors(snapshot).settled());
        return snapshot.timeline().instants().stream()
                .sorted(comparing((TimelineInstant instant) -> !settled.contains(instant))
                        .thenComparing(TimelineInstant::cursor))
                .filter(instant -> ACTIONS.contains(instant.action())
                        && (!instant.completed() || commits.containsKey(instant.time())))
                .map(instant -> Arrays.asList(
                        instant.time().text(),
                        instant.action().label(),
                        instant.state().name(),
                        instant.completed()
                                ? Strings.emptyToNull(
                                        commits.get(instant.time()).metadata().operation())
                                : null,
                        instant.completionTime().map(InstantTime::text).orElse(null),
                        settled.contains(instant) ? instant.cursor().toString() : null));
    }
}
