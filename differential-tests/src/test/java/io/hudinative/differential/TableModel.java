/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.hudinative.writer.Batch;
import io.hudinative.writer.Column;
import io.hudinative.writer.Row;
import io.hudinative.writer.TableLayout;
import io.hudinative.writer.ValueType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The rows that a table must have. Each key has a base row and a log, because the merge is not associative: the log is
 * folded first, so a compaction can change the outcome of later writes.
 */
final class TableModel {
    private final TableLayout layout;
    private final Map<Key, Versions> keys = new LinkedHashMap<>();

    private record Key(int id, Optional<Integer> partition) {
        static Key of(Row row) {
            return new Key(row.id(), row.get(Column.PART));
        }
    }

    private enum Kind {
        RECORD,
        VALUED_DELETE,
        PLAIN_DELETE
    }

    private record Entry(Kind kind, Row row) {}

    private static final class Versions {
        private Optional<Row> base = Optional.empty();
        private final List<Entry> log = new ArrayList<>();
        // How much of the log the pending compaction covers.
        private int planned;
    }

    TableModel(TableLayout layout) {
        this.layout = layout;
    }

    void apply(Batch batch) {
        for (Batch.Change change : batch.changes()) {
            Versions versions = keys.computeIfAbsent(Key.of(change.row()), _ -> new Versions());
            Entry entry = new Entry(kind(batch, change), change.row());
            if (layout.storage() != TableLayout.Storage.LOG_BUCKETS && versions.base.isEmpty()) {
                // The writer looks for keys in base files only, so it writes this key afresh to another file group.
                versions.log.clear();
                versions.planned = 0;
                versions.base = merge(Optional.empty(), List.of(entry));
            } else if (layout.hasLogs()) {
                versions.log.add(entry);
            } else {
                versions.base = merge(versions.base, List.of(entry));
            }
        }
    }

    /** Hudi cannot tell the int 0 from no ordering value. */
    private static Kind kind(Batch batch, Batch.Change change) {
        if (!change.delete()) {
            return Kind.RECORD;
        }
        boolean intZero =
                batch.columns().type(Column.TS) == ValueType.INT && change.row().ordering() == ValueType.ZERO;
        return batch.operation() == Batch.Operation.DELETE || intZero ? Kind.PLAIN_DELETE : Kind.VALUED_DELETE;
    }

    void planCompaction() {
        keys.values().forEach(versions -> versions.planned = versions.log.size());
    }

    void compact() {
        for (Versions versions : keys.values()) {
            List<Entry> planned = versions.log.subList(0, versions.planned);
            versions.base = merge(versions.base, planned);
            planned.clear();
            versions.planned = 0;
        }
    }

    List<Row> snapshot() {
        return keys.values().stream()
                .flatMap(versions -> merge(versions.base, versions.log).stream())
                .toList();
    }

    List<Row> baseRows() {
        return keys.values().stream()
                .flatMap(versions -> versions.base.stream())
                .toList();
    }

    /**
     * The ids that a write would duplicate. A key that was written again while the compaction of its delete was
     * pending lives in a log alone, where the writer does not look for it.
     */
    Set<Integer> idsHiddenFromWriter() {
        return keys.entrySet().stream()
                .filter(key -> layout.storage() == TableLayout.Storage.MERGE_ON_READ
                        && key.getValue().base.isEmpty()
                        && merge(Optional.empty(), key.getValue().log).isPresent())
                .map(key -> key.getKey().id())
                .collect(toImmutableSet());
    }

    private Optional<Row> merge(Optional<Row> base, List<Entry> log) {
        Optional<Entry> folded = log.stream().reduce(this::combine);
        return Stream.concat(base.map(row -> new Entry(Kind.RECORD, row)).stream(), folded.stream())
                .reduce(this::combine)
                .filter(entry -> entry.kind() == Kind.RECORD)
                .map(Entry::row);
    }

    private Entry combine(Entry older, Entry newer) {
        boolean newerWins = newerWins(older, newer);
        Entry winner = newerWins ? newer : older;
        Entry loser = newerWins ? older : newer;
        return layout.merge().fillsNulls() && winner.kind() == Kind.RECORD && loser.kind() == Kind.RECORD
                ? new Entry(Kind.RECORD, winner.row().filledFrom(loser.row()))
                : winner;
    }

    private boolean newerWins(Entry older, Entry newer) {
        if (!layout.merge().ordered() || newer.kind() == Kind.PLAIN_DELETE) {
            return true;
        }
        // Before table version 9 a payload class does the partial update, and it ignores the ordering of deletes.
        if (layout.merge().fillsNulls()
                && layout.version() < 9
                && (older.kind() != Kind.RECORD || newer.kind() != Kind.RECORD)) {
            return true;
        }
        if (older.kind() == Kind.PLAIN_DELETE) {
            return newer.kind() == Kind.RECORD;
        }
        return newer.row().ordering() >= older.row().ordering();
    }
}
