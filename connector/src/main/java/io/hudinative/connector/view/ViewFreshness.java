/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.view;

import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.time.Moment;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.TimelineClock;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.MaterializedViewFreshness;
import io.trino.spi.connector.SchemaTableName;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Compares a materialized view with the commits of its sources. */
public record ViewFreshness(ConnectorSession session, PinnedTables tables) {
    public MaterializedViewFreshness of(Snapshot storage) {
        Optional<RefreshRecord> record = RefreshRecord.of(storage);
        if (record.isEmpty()) {
            return new MaterializedViewFreshness(MaterializedViewFreshness.Freshness.STALE, Optional.empty());
        }
        boolean unchanged =
                usesSameViews(record.get()) && record.get().sources().stream().allMatch(this::isUnchanged);
        if (unchanged && record.get().complete()) {
            return new MaterializedViewFreshness(MaterializedViewFreshness.Freshness.FRESH, Optional.empty());
        }
        return new MaterializedViewFreshness(
                unchanged ? MaterializedViewFreshness.Freshness.UNKNOWN : MaterializedViewFreshness.Freshness.STALE,
                Optional.of(firstChange(record.get())
                        .orElse(Instant.ofEpochMilli(record.get().millis()))));
    }

    /** A grace period runs from the first commit that the view lacks. The result is empty if it is not known which that is. */
    private Optional<Instant> firstChange(RefreshRecord record) {
        List<Optional<SourceChanges>> sources =
                record.sources().stream().map(this::changes).toList();
        if (!record.complete() || !usesSameViews(record) || sources.contains(Optional.empty())) {
            return Optional.empty();
        }
        return sources.stream()
                .map(Optional::orElseThrow)
                .flatMap(source -> {
                    TimelineClock clock = tables.opener()
                            .clock(source.table().snapshot(), source.table().route());
                    return source.commits().stream()
                            .map(commit -> clock.completed(commit.instant())
                                    .flatMap(Moment::exact)
                                    .orElse(Instant.ofEpochMilli(record.millis())));
                })
                .min(Instant::compareTo);
    }

    boolean usesSameViews(RefreshRecord record) {
        return record.views().stream().allMatch(used -> {
            SchemaTableName name = new SchemaTableName(used.schema(), used.view());
            return tables.catalog()
                    .view(session, name)
                    .map(view -> RefreshRecord.UsedView.of(name, view))
                    .equals(Optional.of(used));
        });
    }

    Optional<SourceChanges> changes(RefreshRecord.Source source) {
        return tables.peek(session, source.name()).flatMap(table -> SourceChanges.since(source, table));
    }

    private boolean isUnchanged(RefreshRecord.Source source) {
        return changes(source).filter(changes -> changes.commits().isEmpty()).isPresent();
    }
}
