/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.view;

import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.metadata.snapshot.Snapshot;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.MaterializedViewFreshness;
import io.trino.spi.connector.SchemaTableName;
import java.time.Instant;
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
                Optional.of(Instant.ofEpochMilli(record.get().millis())));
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
