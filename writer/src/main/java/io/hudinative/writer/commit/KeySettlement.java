/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.commit;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.airlift.slice.Slice;
import io.hudinative.commit.index.IndexUpdate;
import io.hudinative.commit.index.MetadataRecords;
import io.hudinative.commit.index.ShardLog;
import io.hudinative.format.hfile.HFileWriter;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.snapshot.SnapshotLoader;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.writer.file.RowLayout;
import io.hudinative.writer.group.KeySearch;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.key.KeyEvent;
import io.hudinative.writer.key.KeyJournal;
import io.hudinative.writer.key.KeyRun;
import io.hudinative.writer.key.KeyViolations;
import io.hudinative.writer.plan.KeyIndex;
import io.hudinative.writer.plan.WritePlan;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Merges the {@link KeyEvent}s of all tasks. It finds the keys that have two rows, and works out the changes to the indexes. */
final class KeySettlement {
    private static final int CHECKED_AT_ONCE = 10_000;

    private final WriteTask task;
    private final WritePlan plan;
    private final TableStorage storage;
    private final AtomicBoolean sortsAlike = new AtomicBoolean(true);

    KeySettlement(WriteTask task) {
        this.task = task;
        this.plan = task.plan();
        this.storage = task.context().table().storage();
    }

    /**
     * Adds the record index's changes to the update.
     *
     * @param place gives the group in which the rows that were written to a group lie now
     * @param losers takes each written row that another version of it beats
     */
    void settleKeys(
            List<KeyRun> runs,
            UnaryOperator<RecordIndex.FileGroup> place,
            Consumer<KeyEvent> losers,
            IndexUpdate update) {
        forEachShard(KeyJournal.keyIndex(plan), shard -> {
            Optional<ShardLog> log = plan.recordIndex().map(index -> update.log(index.name(), shard, plan.time()));
            Map<RecordIndex.FileGroup, Slice> locations = new HashMap<>();
            List<List<KeyEvent>> removals = new ArrayList<>();
            merge(runs, RecordIndex.PARTITION, shard, events -> {
                Optional<KeyEvent> winner = settle(events, losers);
                if (winner.isEmpty()) {
                    removals.add(List.copyOf(events));
                } else if (winner.get().kind() == KeyEvent.Kind.ADDED && log.isPresent()) {
                    Slice key = winner.get().key();
                    log.get()
                            .put(
                                    key,
                                    locations.computeIfAbsent(
                                            winner.get().group(),
                                            group -> MetadataRecords.location(place.apply(group), plan.time())));
                    if (!HFileWriter.sortsAlikeEverywhere(key)) {
                        sortsAlike.set(false);
                    }
                }
                if (removals.size() == CHECKED_AT_ONCE) {
                    delete(removals, log);
                }
            });
            delete(removals, log);
            log.ifPresent(ShardLog::flush);
        });
    }

    /** Whether a compaction of the record index by any of Hudi's writers would keep all new keys in order. */
    boolean sortsAlike() {
        return sortsAlike.get();
    }

    /** Returns the written row that stays, if any was written. */
    private Optional<KeyEvent> settle(List<KeyEvent> events, Consumer<KeyEvent> losers) {
        if (events.size() == 1 && events.getFirst().wroteRow()) {
            return Optional.of(events.getFirst());
        }
        Map<String, KeyEvent> winners = new HashMap<>();
        for (KeyEvent event : events) {
            if (event.kind() == KeyEvent.Kind.MET
                    && !events.contains(KeyEvent.of(event.key(), KeyEvent.Kind.REMOVED, event.group()))) {
                throw KeyViolations.known(event.key());
            }
            if (event.wroteRow()) {
                winners.merge(plan.globalKeys() ? "" : event.group().partition(), event, (earlier, later) -> {
                    if (plan.action() == Action.CLUSTERING) {
                        return later;
                    }
                    KeyViolations.checkScope(
                            plan,
                            later.key(),
                            earlier.group().partition(),
                            later.group().partition());
                    if (!plan.combinesRows()) {
                        throw KeyViolations.repeated(later.key());
                    }
                    boolean laterWins = later.ordering().compareTo(earlier.ordering()) >= 0;
                    losers.accept(laterWins ? earlier : later);
                    return laterWins ? later : earlier;
                });
            }
        }
        return winners.values().stream().findFirst();
    }

    /** Deletes the entries of removed keys. Where a key may have a second row, an entry that leads to that one stays. */
    private void delete(List<List<KeyEvent>> removals, Optional<ShardLog> log) {
        if (log.isPresent() && !removals.isEmpty()) {
            List<String> keys =
                    Lists.transform(removals, events -> events.getFirst().key().toStringUtf8());
            // The metadata table's own services may have deleted the files that a long statement found when it began.
            Map<String, RecordIndex.FileGroup> indexed = plan.exactKeys()
                            || plan.base().isEmpty()
                    ? Map.of()
                    : StorageErrors.whenReadable(() -> lookup(task.base().get(), keys))
                            .orElseGet(() ->
                                    lookup(SnapshotLoader.latest(task.context().table()), keys));
            for (List<KeyEvent> events : removals) {
                RecordIndex.FileGroup group =
                        indexed.get(events.getFirst().key().toStringUtf8());
                if (group == null
                        || events.stream().anyMatch(event -> event.group().equals(group))
                        || task.slice(group).isEmpty()) {
                    log.get().delete(events.getFirst().key().copy());
                }
            }
        }
        removals.clear();
    }

    private static Map<String, RecordIndex.FileGroup> lookup(Optional<Snapshot> table, List<String> keys) {
        return table.flatMap(snapshot -> snapshot.index(RecordIndex.PARTITION))
                .map(metadata -> new RecordIndex(metadata).lookup(keys))
                .orElse(Map.of());
    }

    /** Adds the secondary indexes' changes. An entry stays as it is if as many rows with it were written as removed. */
    void settleValues(List<KeyRun> runs, IndexUpdate update) {
        Slice entry = MetadataRecords.secondaryEntry();
        plan.secondaryIndexes()
                .forEach(index -> forEachShard(index, shard -> {
                    ShardLog log = update.log(index.name(), shard, plan.time());
                    merge(runs, index.name(), shard, events -> {
                        int balance = events.stream()
                                .mapToInt(event -> event.wroteRow() ? 1 : -1)
                                .sum();
                        if (balance > 0) {
                            log.put(events.getFirst().key(), entry);
                        } else if (balance < 0) {
                            log.delete(events.getFirst().key().copy());
                        }
                    });
                    log.flush();
                }));
    }

    /** Fails if a commit that completed meanwhile has stored one of the keys that this write adds. */
    void checkRivals(List<KeyRun> runs, List<FileSlice> changed, Supplier<TrinoException> conflict) {
        if (!plan.keyed() || changed.isEmpty()) {
            return;
        }
        Map<String, List<Slice>> added = new HashMap<>();
        AtomicLong bytes = new AtomicLong();
        Runnable check = () -> {
            Map<String, KeyTable> keys = Map.copyOf(Maps.transformValues(added, KeyTable::of));
            task.threads().forEach(changed, slice -> {
                KeyTable own = keys.get(plan.globalKeys() ? "" : slice.partition());
                if (own != null && KeySearch.mayHoldAny(task, slice, own)) {
                    KeySearch.find(
                            task, slice, own, List.of(task.layout().columns().get(RowLayout.KEY)), (_, _) -> {
                                throw conflict.get();
                            });
                }
            });
            added.clear();
            bytes.set(0);
        };
        for (int shard = 0; shard < KeyJournal.keyIndex(plan).shards(); shard++) {
            merge(
                    runs,
                    RecordIndex.PARTITION,
                    shard,
                    events -> events.stream()
                            .filter(event -> event.kind() == KeyEvent.Kind.ADDED)
                            .forEach(event -> {
                                added.computeIfAbsent(
                                                plan.globalKeys()
                                                        ? ""
                                                        : event.group().partition(),
                                                _ -> new ArrayList<>())
                                        .add(event.key().copy());
                                if (bytes.addAndGet(event.key().length() + 64) > task.bufferBytes()) {
                                    check.run();
                                }
                            }));
        }
        check.run();
    }

    private void forEachShard(KeyIndex index, IntConsumer action) {
        task.threads().forEach(IntStream.range(0, index.shards()).boxed().toList(), action::accept);
    }

    private void merge(List<KeyRun> runs, String index, int shard, Consumer<List<KeyEvent>> action) {
        KeyRun.merge(
                storage, runs.stream().filter(run -> run.index().equals(index)).toList(), shard, action);
    }
}
