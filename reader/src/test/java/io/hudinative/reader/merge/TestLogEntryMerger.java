/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.trino.spi.type.BigintType.BIGINT;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.metadata.table.MergeRules.Fill;
import io.hudinative.metadata.table.MergeRules.Ordering;
import io.trino.spi.block.Block;
import io.trino.spi.type.TypeUtils;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares the fold's chains of entries with a merge of whole rows, two at a time, as Hudi does it. */
final class TestLogEntryMerger {
    private static final ColumnReference ORDERING =
            ColumnReference.of(HudiField.of("ts", HudiType.of(HudiType.Kind.LONG)));
    private static final int KEYS = 12;
    private static final int FIELDS = 3;

    /** @param fields the fields that the row has a value for. Each value is the number of the version that wrote it */
    private record Version(int key, EntryKind kind, long ordering, Map<Integer, Integer> fields) {}

    private enum Gaps {
        NONE,
        PARTIAL_BLOCKS,
        NULLS_FILLED
    }

    private record Mode(boolean ordered, Ordering ordering, Gaps gaps) {
        Fill fill() {
            return gaps == Gaps.NULLS_FILLED ? Fill.NULLS : Fill.NONE;
        }
    }

    static Stream<Mode> modes() {
        return Stream.of(Gaps.values())
                .flatMap(gaps -> Stream.of(
                        new Mode(false, Ordering.VALUES, gaps),
                        new Mode(true, Ordering.VALUES, gaps),
                        new Mode(true, Ordering.VALUES_EXCEPT_DELETES, gaps),
                        new Mode(true, Ordering.VALUES_EXCEPT_DELETE_BLOCKS, gaps),
                        new Mode(true, Ordering.OLD_VALUES, gaps),
                        new Mode(true, Ordering.OLD_VALUES_AMONG_LOGS, gaps)))
                // Only merge modes, and no payload class, are given partial blocks.
                .filter(mode -> mode.gaps() != Gaps.PARTIAL_BLOCKS || mode.ordering() == Ordering.VALUES);
    }

    @ParameterizedTest
    @MethodSource("modes")
    void agreesWithPairwiseMerging(Mode mode) {
        for (int seed = 0; seed < 400; seed++) {
            Random random = new Random(seed);
            List<Version> base = IntStream.range(0, KEYS)
                    .filter(_ -> random.nextInt(4) > 0)
                    .mapToObj(key -> version(random, mode, key, EntryKind.RECORD, -1 - key))
                    .toList();
            List<Version> log = IntStream.range(0, random.nextInt(50))
                    .mapToObj(number -> version(random, mode, random.nextInt(KEYS), kind(random, mode), number))
                    .toList();
            assertThat(fold(mode, base, log)).as("seed %s", seed).isEqualTo(mergePairwise(mode, base, log));
        }
    }

    private static EntryKind kind(Random random, Mode mode) {
        return switch (random.nextInt(10)) {
            case 0 -> EntryKind.PLAIN_DELETE;
            case 1 -> EntryKind.VALUED_DELETE;
            case 2 -> EntryKind.MARKED_DELETE;
            case 3, 4 -> EntryKind.RECORD;
            default -> mode.gaps() == Gaps.PARTIAL_BLOCKS ? EntryKind.PARTIAL_RECORD : EntryKind.RECORD;
        };
    }

    private static Version version(Random random, Mode mode, int key, EntryKind kind, int number) {
        boolean gaps = kind == EntryKind.PARTIAL_RECORD || mode.gaps() == Gaps.NULLS_FILLED;
        Map<Integer, Integer> fields = IntStream.range(0, FIELDS)
                .filter(_ -> !gaps || random.nextBoolean())
                .boxed()
                .collect(toImmutableMap(field -> field, _ -> number));
        return new Version(key, kind, random.nextInt(4), fields);
    }

    private static Map<Integer, Map<Integer, Integer>> mergePairwise(Mode mode, List<Version> base, List<Version> log) {
        Map<Integer, Version> folded = new HashMap<>();
        log.forEach(version -> folded.merge(
                version.key(), version, (older, newer) -> merge(mode, older, newer, newerWins(mode, older, newer))));
        base.forEach(row -> folded.merge(
                row.key(), row, (newer, older) -> merge(mode, older, newer, beatsBase(mode, older, newer))));
        return Maps.transformValues(
                Maps.filterValues(folded, version -> !version.kind().delete()), Version::fields);
    }

    private static Version merge(Mode mode, Version older, Version newer, boolean newerWins) {
        Version winner = newerWins ? newer : older;
        Version loser = newerWins ? older : newer;
        if (winner.kind().delete()
                || loser.kind().delete()
                || (!newerWins && mode.ordering() == Ordering.VALUES_EXCEPT_DELETE_BLOCKS)) {
            return winner;
        }
        return new Version(winner.key(), winner.kind(), winner.ordering(), firstValues(Stream.of(winner, loser)));
    }

    private static boolean beatsBase(Mode mode, Version base, Version logged) {
        return mode.ordering() == Ordering.OLD_VALUES_AMONG_LOGS
                || (mode.ordering() == Ordering.OLD_VALUES && logged.kind() == EntryKind.VALUED_DELETE)
                || newerWins(mode, base, logged);
    }

    private static boolean newerWins(Mode mode, Version older, Version newer) {
        if (mode.ordering().old() && older.kind().inDeleteBlock()) {
            return true;
        }
        Set<EntryKind> unordered = switch (mode.ordering()) {
            case VALUES, OLD_VALUES, OLD_VALUES_AMONG_LOGS -> Set.of(EntryKind.PLAIN_DELETE);
            case VALUES_EXCEPT_DELETES ->
                Set.of(EntryKind.PLAIN_DELETE, EntryKind.VALUED_DELETE, EntryKind.MARKED_DELETE);
            case VALUES_EXCEPT_DELETE_BLOCKS, BINLOG_POSITION ->
                Set.of(EntryKind.PLAIN_DELETE, EntryKind.VALUED_DELETE);
        };
        if (!mode.ordered() || unordered.contains(newer.kind())) {
            return true;
        }
        if (older.kind() == EntryKind.PLAIN_DELETE && newer.kind() == EntryKind.VALUED_DELETE) {
            return false;
        }
        return unordered.contains(older.kind()) || newer.ordering() >= older.ordering();
    }

    private static Map<Integer, Integer> firstValues(Stream<Version> versions) {
        return versions.flatMap(version -> version.fields().entrySet().stream())
                .collect(toImmutableMap(Map.Entry::getKey, Map.Entry::getValue, (first, _) -> first));
    }

    /**
     * Drives the merger as {@link SliceResolver} does, over one log block. If a key comes out twice, the collector
     * fails.
     */
    private static Map<Integer, Map<Integer, Integer>> fold(Mode mode, List<Version> base, List<Version> log) {
        MergeRules rules = new MergeRules(
                mode.ordered() ? List.of(ORDERING) : List.of(),
                mode.ordering(),
                mode.fill(),
                "",
                List.of(),
                Optional.empty(),
                Optional.empty());
        LogEntryMerger fold = new LogEntryMerger(rules, mode.fill(), 0);
        Map<Integer, Integer> numbers = new HashMap<>();
        for (int record = 0; record < log.size(); record++) {
            Version version = log.get(record);
            int key = numbers.computeIfAbsent(version.key(), _ -> fold.keyCount());
            fold.add(key, 0, record, version.kind(), orderingOf(version), 0);
        }
        ResolvedSlice.Builder builder = new ResolvedSlice.Builder(1);
        for (int row = 0; row < base.size(); row++) {
            Integer key = numbers.get(base.get(row).key());
            if (key != null && fold.settle(key, row, fold.canLose(key) && beats(rules, base.get(row), fold, key))) {
                builder.dead().set(row, true);
            }
        }
        fold.finish(builder);
        ResolvedSlice resolved = builder.build(List.of(), List.of(), false, mode.fill());

        Patches patches = resolved.patches();
        Stream<List<Version>> baseRows = IntStream.range(0, base.size())
                .filter(row -> !resolved.dead().contains(row))
                .mapToObj(row -> List.of(base.get(row)));
        Stream<List<Version>> logRows =
                resolved.live().getFirst().stream().mapToObj(record -> List.of(log.get(record)));
        Stream<List<Version>> patchedRows = IntStream.range(0, patches.count())
                .mapToObj(patch -> IntStream.range(patches.start(patch), patches.end(patch))
                        .mapToObj(source ->
                                (patches.block(source) == LogEntryMerger.BASE ? base : log).get(patches.record(source)))
                        .toList());
        return Streams.concat(baseRows, logRows, patchedRows)
                .collect(toImmutableMap(chain -> chain.getFirst().key(), chain -> firstValues(chain.stream())));
    }

    private static boolean beats(MergeRules rules, Version row, LogEntryMerger fold, int key) {
        OrderingValues value = new OrderingValues(rules);
        value.add(orderingOf(row), 0);
        return value.compare(0, fold.ordering(), fold.winner(key)) > 0;
    }

    private static Block[] orderingOf(Version version) {
        return new Block[] {TypeUtils.writeNativeValue(BIGINT, version.ordering())};
    }
}
