/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.history;

import static io.airlift.slice.Slices.utf8Slice;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;

import io.hudinative.format.encoding.Json;
import io.hudinative.format.time.Cursor;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.CommitMetadata;
import java.util.Map;
import java.util.Optional;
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

    /**
     * Marks a table that has ever been a consumer, so that no other pays for a search of its archive. Its value is the
     * table's last commit before the first checkpoint.
     */
    public static final String CONSUMER = "trino.consumer";

    public static boolean isConsumer(Snapshot table) {
        return table.properties().get(CONSUMER).isPresent();
    }

    /** Returns empty if the record was in a part of the archive that has been deleted. */
    public static Optional<ConsumedChanges> of(Snapshot table) {
        if (!isConsumer(table)) {
            return Optional.of(NONE);
        }
        Optional<Commit> active = table.commits().stream()
                .filter(commit -> commit.metadata().extraMetadata().containsKey(CommitMetadata.CHECKPOINTS))
                // Each commit repeats the one that completed before it.
                .max(comparing((Commit commit) ->
                                commit.instant().completionTime().orElse(InstantTime.BEGINNING))
                        .thenComparingLong(commit -> commit.instant().file().modifiedMillis()));
        // Archival goes by when a commit began, so it can take a long one before those that completed meanwhile.
        Optional<String> json = active.map(commit -> commit.instant().completionTime())
                .orElse(Optional.of(InstantTime.BEGINNING))
                .flatMap(table.archive()::checkpointsAfter)
                .or(() -> active.map(commit -> commit.metadata().extraMetadata().get(CommitMetadata.CHECKPOINTS)));
        return json.map(text -> parse(table, text)).or(() -> Optional.of(NONE).filter(_ -> !mayBeArchived(table)));
    }

    /** Whether the archive could hold a checkpoint. The mark alone does not say so, as the marking commit may have been undone. */
    private static boolean mayBeArchived(Snapshot table) {
        return InstantTime.of(table.properties().get(CONSUMER).orElseThrow())
                        .isBefore(table.timeline().committed().archivedBefore())
                && new Cursors(table).anyArchived();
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
        return Optional.of(source)
                .filter(cursors::containsKey)
                .or(() -> cursors.keySet().stream()
                        .filter(name -> !exists.test(name) && hasHad(table, cursors.get(name)))
                        .findFirst());
    }

    /** An archived or undone commit counts too, as a first run would otherwise add the source's rows a second time. */
    private static boolean hasHad(Snapshot table, String cursor) {
        InstantTime commit = InstantTime.of(cursor.substring(cursor.indexOf('_') + 1));
        return table.timeline().find(commit).isPresent()
                || table.archive().completionTime(commit).isPresent()
                || table.archive().rolledBack(commit);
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
