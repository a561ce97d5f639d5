/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.history;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.slice.Slices.utf8Slice;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import com.google.common.collect.Maps;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.time.Cursor;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.ArchivedTimeline;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.CommitMetadata;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * How far a table has consumed the changes of others. Each of Trino's commits repeats all of it, so it goes back with a
 * rollback, and is in the archive only after a long run of other engines' commits.
 *
 * @param cursors the last consumed commit of each source, by the source's name
 */
public record ConsumedChanges(int version, Map<String, String> cursors) {
    public static final ConsumedChanges NONE = new ConsumedChanges(1, Map.of());

    /** Marks a table that has ever been a consumer, so that no other pays for a search of its archive. */
    public static final String CONSUMER = "trino.consumer";

    public static boolean isConsumer(Snapshot table) {
        return table.properties().flag(CONSUMER).orElse(false);
    }

    /** Returns empty if the record was in a part of the archive that has been deleted. */
    public static Optional<ConsumedChanges> of(Snapshot table) {
        if (!isConsumer(table)) {
            return Optional.of(NONE);
        }
        Optional<String> json = table.commits().stream()
                .filter(commit -> commit.metadata().extraMetadata().containsKey(CommitMetadata.CHECKPOINTS))
                // Each commit repeats the one that completed before it.
                .max(comparing((Commit commit) ->
                                commit.instant().completionTime().orElse(InstantTime.BEGINNING))
                        .thenComparingLong(commit -> commit.instant().file().modifiedMillis()))
                .map(commit -> commit.metadata().extraMetadata().get(CommitMetadata.CHECKPOINTS))
                .or(() -> new ArchivedTimeline(table.table(), table.properties().historyFolder()).lastCheckpoints());
        return json.map(text -> parse(table, text))
                .or(() -> Optional.of(NONE).filter(_ -> !new Cursors(table).anyArchived()));
    }

    private static ConsumedChanges parse(Snapshot table, String json) {
        ConsumedChanges stored = table.table()
                .parse(CommitMetadata.CHECKPOINTS, () -> Json.parse(utf8Slice(json), ConsumedChanges.class));
        if (stored.version() != NONE.version()) {
            throw TableProperties.unsupported(
                    table.table().location(),
                    "checkpoints of version %s, which a later release has written".formatted(stored.version()));
        }
        return stored;
    }

    /**
     * Finds the entry of a source. One that has been renamed is known by the commit that the entry names.
     *
     * @param exists tells a copy of a table, which has the same commits, from the table under a new name
     */
    public Optional<String> entryOf(String source, Snapshot table, Predicate<String> exists) {
        Set<String> own = table.timeline().writes().stream()
                .map(write -> write.cursor().toString())
                .collect(toImmutableSet());
        return Optional.of(source)
                .filter(cursors::containsKey)
                .or(() -> Maps.filterValues(cursors, own::contains).keySet().stream()
                        .filter(not(exists))
                        .findFirst());
    }

    public ConsumedChanges with(Optional<String> oldEntry, String source, Cursor cursor) {
        Map<String, String> changed = new TreeMap<>(cursors);
        oldEntry.ifPresent(changed::remove);
        changed.put(source, cursor.toString());
        return new ConsumedChanges(version, changed);
    }

    public Map<String, String> asExtraMetadata() {
        return Map.of(CommitMetadata.CHECKPOINTS, new String(Json.write(this), UTF_8));
    }
}
