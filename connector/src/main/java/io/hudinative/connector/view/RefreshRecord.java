/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.view;

import static io.airlift.slice.Slices.utf8Slice;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;

import com.google.common.hash.Hashing;
import io.hudinative.connector.catalog.StoredView;
import io.hudinative.format.encoding.Json;
import io.hudinative.metadata.snapshot.Snapshot;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the rows of a materialized view were computed from. Each refresh records it in its commit.
 *
 * @param definition the view's {@link StoredView#fingerprint}
 * @param views a hash of each ordinary view that the query used
 * @param complete whether the rows depend on nothing else, such as on another catalog or on the time
 */
public record RefreshRecord(
        int version, long millis, String definition, List<Source> sources, List<UsedView> views, boolean complete) {
    static final int VERSION = 1;

    private static final String KEY = "trino.refresh";

    /** @param cursor the last commit that was read */
    public record Source(String schema, String table, String location, String cursor) {
        SchemaTableName name() {
            return new SchemaTableName(schema, table);
        }
    }

    public record UsedView(String schema, String view, String hash) {
        public static UsedView of(SchemaTableName name, ConnectorViewDefinition view) {
            return new UsedView(
                    name.getSchemaName(),
                    name.getTableName(),
                    Hashing.murmur3_128()
                            .hashString(
                                    List.of(view.getOriginalSql(), view.getCatalog(), view.getSchema())
                                            .toString(),
                                    UTF_8)
                            .toString());
        }
    }

    /** Returns empty if the view has not been refreshed since it was defined, or if anything else has changed its rows. */
    public static Optional<RefreshRecord> of(Snapshot storage) {
        return storage.commits().stream()
                .filter(commit -> !commit.metadata().tableService())
                .max(comparing(commit -> commit.instant().cursor()))
                .map(commit -> commit.metadata().extraMetadata().get(KEY))
                .map(json -> storage.table().parse(KEY, () -> Json.parse(utf8Slice(json), RefreshRecord.class)))
                .filter(record -> record.version() == VERSION
                        && StoredView.of(storage)
                                .map(StoredView::fingerprint)
                                .equals(Optional.of(record.definition())));
    }

    Map<String, String> asExtraMetadata() {
        return Map.of(KEY, new String(Json.write(this), UTF_8));
    }
}
