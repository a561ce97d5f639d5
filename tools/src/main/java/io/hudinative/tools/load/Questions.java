/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.load;

import static java.util.stream.Collectors.joining;

import io.hudinative.tools.benchmark.BenchmarkTable;
import io.hudinative.tools.benchmark.Scan;
import io.hudinative.tools.result.Rows;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;

/** Makes the questions that the clients ask of the copies of the benchmark's table. */
final class Questions {
    private static final int LIST_KEYS = 20_000;

    private final List<String> tables;
    private final Rows scanAnswer;
    // Always the same list: Trino keeps the compiled form of each new one, and those would fill the heap.
    private final String keyList;
    private final Rows listAnswer;

    Questions(BenchmarkTable original, List<String> tables) throws IOException {
        this.tables = List.copyOf(tables);
        this.scanAnswer = original.recordedBySpark("aggregate");
        List<List<String>> live = original.recordedBySpark("lookups").values().stream()
                .limit(LIST_KEYS / 2)
                .toList();
        Random random = new Random(1);
        this.keyList = Stream.concat(live.stream().map(List::getFirst), Stream.generate(() -> absentKey(random)))
                .limit(LIST_KEYS)
                .collect(joining("','", "'", "'"));
        // Each version of a row has another ts, so a stale one changes the sum.
        long sum = live.stream().mapToLong(row -> Long.parseLong(row.get(1))).sum();
        this.listAnswer = new Rows(List.of(List.of(Integer.toString(live.size()), Long.toString(sum))));
    }

    /**
     * Picks a question. Of every eight, three are scans, four look up an absent key, and one looks up a list of keys.
     */
    Question next(Random random) {
        int share = random.nextInt(8);
        if (share == 0) {
            return of(Question.Kind.KEY_LIST, random);
        }
        return of(share <= 3 ? Question.Kind.SCAN : Question.Kind.ABSENT_KEY, random);
    }

    Question of(Question.Kind kind, Random random) {
        String table = tables.get(random.nextInt(tables.size()));
        return switch (kind) {
            case SCAN -> new Question(kind, table, Scan.NARROW.on(table), scanAnswer);
            case ABSENT_KEY ->
                new Question(
                        kind,
                        table,
                        "SELECT * FROM %s WHERE uuid = '%s'".formatted(table, absentKey(random)),
                        new Rows(List.of()));
            case KEY_LIST ->
                new Question(
                        kind,
                        table,
                        "SELECT count(*), sum(ts) FROM %s WHERE uuid IN (%s)".formatted(table, keyList),
                        listAnswer);
        };
    }

    /** Returns an absent key that lies within the files' key ranges, so that statistics cannot rule it out. */
    private static String absentKey(Random random) {
        return new UUID(random.nextLong(), random.nextLong()).toString();
    }
}
