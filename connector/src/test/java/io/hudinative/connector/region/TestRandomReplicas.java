/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.region;

import static io.airlift.slice.Slices.wrappedBuffer;
import static io.hudinative.connector.region.SimulatedNode.FAILOVER;
import static io.hudinative.format.HudiErrorCode.HUDI_MISSING_FILE;
import static io.hudinative.format.HudiErrorCode.HUDI_REGION_UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.airlift.slice.Slice;
import io.hudinative.connector.testing.Answers;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.region.RegionPolicy;
import io.trino.spi.TrinoException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Replicas in random states. With the primary up, every answer is the primary's. With it down, every answer is a
 * snapshot that the primary once had, and none older than one served before or than {@link ReplicaDuty} allows. Only a
 * copy that owes none may give an error, which names the regions.
 * -Dreplica.states and -Dreplica.seed ask for more states per table, and for others.
 */
final class TestRandomReplicas {
    private static final int STATES_PER_TABLE = Integer.getInteger("replica.states", 90);
    private static final long SEED = Long.getLong("replica.seed", 1);
    private static final List<String> TABLES = List.of(
            "v6_cow_archived",
            "v6_mor_compaction",
            "v6_mor_inflight",
            "v6_mor_by_1x",
            "v8_mor_no_metadata",
            "v8_mor_restore",
            "v8_mor_trips",
            "v9_cow_replace",
            "v9_mor_archived",
            "v9_mor_compaction",
            "v9_mor_inflight",
            "v9_mor_overlapping_writes");

    private enum Outcome {
        NEWEST,
        EARLIER,
        REFUSED,
        /** It left out a commit of which the replica has no file at all, and which was never served. */
        UNDETECTABLE
    }

    private record SliceKey(TableDefinition definition, FileSlice slice) {}

    static Stream<String> readableTables() {
        return TestTables.names().stream()
                .filter(name -> Answers.of(name).refusal().isEmpty());
    }

    @ParameterizedTest
    @MethodSource("readableTables")
    void aReplicaInSyncStandsInUnlessNothingListsItsArchivedFiles(String name) {
        TableFiles table = TableFiles.of(name);
        SimulatedRegion east = new SimulatedRegion("east");
        try (SimulatedNode node = new SimulatedNode(east, new SimulatedRegion("west").hold(table));
                SimulatedNode alone = new SimulatedNode(new SimulatedRegion("east").hold(table))) {
            Set<String> paths = table.contents().keySet();
            // A replica cannot tell an unfinished upgrade from an unfinished copy.
            if (name.equals("v6_mor_upgrade_died")) {
                assertThatThrownBy(() -> node.snapshot(FAILOVER)).hasMessageContaining("is not complete there");
                return;
            }
            // This one's metadata table was last compacted before its oldest active commit.
            if (name.equals("v6_mor_doubled_counts")
                    || (paths.stream().anyMatch(path -> path.matches("\\.hoodie/(archived|timeline/history)/.+"))
                            && paths.stream().noneMatch(path -> path.startsWith(".hoodie/metadata/files/")))) {
                assertThatThrownBy(() -> node.snapshot(FAILOVER)).hasMessageContaining("no compacted metadata table");
                return;
            }
            Snapshot replica = node.snapshot(FAILOVER);
            Snapshot primary = alone.snapshot(FAILOVER);
            assertThat(replica.timeline().newest()).isEqualTo(primary.timeline().newest());
            assertThat(SnapshotRows.slices(replica).map(FileSlice::firstFile).map(StoredFile::path))
                    .containsExactlyInAnyOrderElementsOf(SnapshotRows.slices(primary)
                            .map(FileSlice::firstFile)
                            .map(StoredFile::path)
                            .toList());
        }
    }

    @Test
    void everyAnswerIsOneThatThePrimaryHad() {
        Map<ArrivalOrder, Multiset<Outcome>> outcomes =
                Maps.toMap(List.of(ArrivalOrder.values()), _ -> EnumMultiset.create(Outcome.class));
        Multiset<Outcome> confirmed = EnumMultiset.create(Outcome.class);
        List<String> faults = new ArrayList<>();
        for (String name : TABLES) {
            Trial trial = new Trial(name);
            Multiset<Outcome> ofTable = EnumMultiset.create(Outcome.class);
            for (int state = 0; state < STATES_PER_TABLE; state++) {
                ArrivalOrder order = ArrivalOrder.values()[state % 3];
                try {
                    Random random = new Random(new Random(Objects.hash(SEED, name, state)).nextLong());
                    TableFiles copy = order.interrupt(trial.table, trial.writers, random);
                    Outcome outcome = trial.run(copy, random);
                    confirmed.add(trial.runConfirmed(copy, random));
                    outcomes.get(order).add(outcome);
                    ofTable.add(outcome);
                } catch (AssertionError | RuntimeException e) {
                    faults.add("%s, state %s, %s: %s".formatted(name, state, order, e));
                }
            }
            System.out.println(name + ": " + ofTable);
        }
        System.out.println(outcomes + ", confirmed only: " + confirmed);
        assertThat(faults).isEmpty();
        assertThat(confirmed).doesNotContain(Outcome.UNDETECTABLE);
        outcomes.forEach((order, counts) ->
                assertThat(counts).as("%s", order).contains(Outcome.NEWEST, Outcome.EARLIER, Outcome.REFUSED));
    }

    private static final class Trial {
        private final TableFiles table;
        private final List<TimelineInstant> commits;
        private final Map<String, String> writers;
        /** After each commit; empty where the cleaner has since removed that state's files. */
        private final List<Optional<List<String>>> history = new ArrayList<>();

        private final ReplicaDuty duty;
        private final Map<SliceKey, List<String>> decoded = new HashMap<>();

        Trial(String name) {
            table = TableFiles.of(name);
            commits = table.commits();
            writers = Maps.toMap(table.contents().keySet(), table::writer);
            duty = new ReplicaDuty(table);
            for (int count = 1; count <= commits.size(); count++) {
                try {
                    history.add(Optional.of(SnapshotRows.of(table.after(count))));
                } catch (TrinoException e) {
                    assertThat(HUDI_MISSING_FILE.matches(e)).as("%s", e).isTrue();
                    history.add(Optional.empty());
                }
            }
            assertThat(history.getLast().orElseThrow())
                    .hasSameSizeAs(Answers.of(name).snapshot().rows());
        }

        Outcome run(TableFiles copy, Random random) {
            SimulatedRegion east = new SimulatedRegion("east").hold(table);
            SimulatedRegion west = new SimulatedRegion("west").hold(copy);
            try (SimulatedNode node = new SimulatedNode(east, west)) {
                assertThat(rows(node.snapshot(FAILOVER))
                                .equals(history.getLast().orElseThrow()))
                        .as("the primary's rows")
                        .isTrue();
            }

            return failOver(copy, FAILOVER, random.nextBoolean() ? 0 : 1 + random.nextInt(commits.size()), random);
        }

        Outcome runConfirmed(TableFiles copy, Random random) {
            return failOver(copy, SimulatedNode.confirmedOnly("0s"), 1 + random.nextInt(commits.size()), random);
        }

        /** @param served how many commits the primary has shown before it goes down */
        private Outcome failOver(TableFiles copy, RegionPolicy policy, int served, Random random) {
            SimulatedRegion east = new SimulatedRegion("east");
            SimulatedRegion west = new SimulatedRegion("west").hold(copy);
            try (SimulatedNode node = new SimulatedNode(east, west)) {
                if (served > 0) {
                    east.hold(table.after(served));
                    node.snapshot(FAILOVER);
                }
                if (random.nextBoolean()) {
                    east.goDown();
                } else {
                    east.loseRoot();
                }
                int owed = duty.newestOwed(copy, served, policy.equals(FAILOVER) ? commits.size() : served);
                Snapshot snapshot;
                try {
                    snapshot = node.snapshot(policy);
                } catch (TrinoException e) {
                    assertThat(HUDI_REGION_UNAVAILABLE.matches(e)).as("%s", e).isTrue();
                    assertThat(e).hasMessageContainingAll("Region east is down", "can stand in: west ");
                    assertThat(owed)
                            .as("commits owed, with %s served, but: %s", served, e)
                            .isZero();
                    return Outcome.REFUSED;
                }
                return judge(snapshot, copy, served, owed);
            }
        }

        private Outcome judge(Snapshot snapshot, TableFiles copy, int served, int owed) {
            int state = history.lastIndexOf(Optional.of(rows(snapshot))) + 1;
            if (state >= Math.max(1, served)) {
                assertThat(state)
                        .as("commits in the answer, with %s served", served)
                        .isGreaterThanOrEqualTo(owed);
                return state == commits.size() ? Outcome.NEWEST : Outcome.EARLIER;
            }
            List<String> shown = Lists.transform(
                    snapshot.timeline().writes(), write -> write.time().text());
            List<String> all = Lists.transform(commits, write -> write.time().text());
            List<String> skipped = all
                    .subList(0, shown.stream().mapToInt(all::indexOf).max().orElseThrow())
                    .stream()
                    .filter(time -> !shown.contains(time))
                    .toList();
            assertThat(skipped)
                    .as("commits left out of %s, after %s were served", shown, served)
                    .anyMatch(time -> all.indexOf(time) >= served
                            && copy.contents().entrySet().stream()
                                    .noneMatch(file -> isTrace(file.getKey(), file.getValue(), time)));
            return Outcome.UNDETECTABLE;
        }

        private boolean isTrace(String path, byte[] content, String instant) {
            return path.contains(instant)
                    || (writers.get(path).equals(instant)
                            && content.length == table.contents().get(path).length);
        }

        /** Each state's files are read through the regions, and a slice whose bytes are right is decoded only once. */
        private List<String> rows(Snapshot snapshot) {
            return SnapshotRows.slices(snapshot)
                    .flatMap(slice -> {
                        for (StoredFile file : slice.files()) {
                            Slice bytes = snapshot.table().storage().readFully(file, Integer.MAX_VALUE);
                            assertThat(bytes.equals(
                                            wrappedBuffer(table.contents().get(file.path()))))
                                    .as(file.path())
                                    .isTrue();
                        }
                        return decoded
                                .computeIfAbsent(
                                        new SliceKey(snapshot.definition(), slice),
                                        _ -> SnapshotRows.of(snapshot, slice))
                                .stream();
                    })
                    .sorted()
                    .toList();
        }
    }
}
