/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential.live;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Joiner;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import io.hudinative.connector.testing.TestLake;
import io.trino.testing.QueryFailedException;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Clients query a table while Hudi writes it. The property live.minutes makes it a long run, and live.seed another one.
 */
final class TestLiveWriter {
    private static final int CLIENTS = 16;
    private static final int FEWEST_BATCHES = 7;
    private static final long SEED = Long.getLong("live.seed", 1);
    private static final int MINUTES_TO_RUN = Integer.getInteger("live.minutes", 0);
    // The writer needs some of the machine too.
    private static final int MAX_PAUSE_MILLIS = 4000;

    private final TestLake lake = TestLake.shared();
    private final LiveBatches batches = new LiveBatches(SEED);
    private final Multiset<String> outcomes = ConcurrentHashMultiset.create();
    private final AtomicLong newestSeen = new AtomicLong();
    private volatile boolean stopped;

    @Test
    void everyAnswerIsACommittedSnapshotAndNoneGoesBack() throws IOException, InterruptedException, ExecutionException {
        try (WriterSupervisor writer = new WriterSupervisor(lake.folder("written"), SEED);
                ExecutorService threads = Executors.newFixedThreadPool(CLIENTS)) {
            while (writer.committed() == 0) {
                writer.next();
            }
            List<Future<Long>> clients = IntStream.range(0, CLIENTS)
                    .mapToObj(client -> threads.submit(() -> query(writer, new Random(SEED + client))))
                    .toList();
            try {
                write(writer, () -> clients.stream().anyMatch(Future::isDone));
            } finally {
                stopped = true;
            }
            for (Future<Long> client : clients) {
                assertThat(client.get()).isGreaterThan(1);
            }
            System.out.println("Writer: " + writer.events() + "\nClients: " + outcomes);
            assertThat(writer.events())
                    .contains("compacting", "clustering", "cleaning", "archiving", "killed committing");
        }
    }

    private void write(WriterSupervisor writer, BooleanSupplier clientFailed) throws IOException, InterruptedException {
        Instant end = Instant.now().plusSeconds(60L * MINUTES_TO_RUN);
        Random random = new Random(SEED);
        while ((writer.committed() < FEWEST_BATCHES || Instant.now().isBefore(end)) && !clientFailed.getAsBoolean()) {
            boolean committing = writer.next() == LiveWriter.Step.COMMITTING;
            boolean firstKill =
                    committing && writer.committed() > 1 && !writer.events().contains("killed committing");
            if (firstKill || (writer.committed() > FEWEST_BATCHES && random.nextInt(committing ? 10 : 60) == 0)) {
                writer.killDuringThisStep();
                assertThat(newestSeen.get())
                        .as("the newest batch seen, against what Hudi finds after the kill")
                        .isLessThanOrEqualTo(writer.committed());
            }
        }
    }

    /** Queries the table until the test stops, and returns the last batch that a query showed. */
    private long query(WriterSupervisor writer, Random random) throws InterruptedException {
        long last = 0;
        while (!stopped) {
            long least = Math.max(last, writer.committed());
            Question question = Question.random(random, least);
            int cleansBefore = writer.cleans().ended();
            try {
                List<LiveBatches.Item> items = lake
                        .query("SELECT id, ts, quantity FROM written WHERE %s ORDER BY id".formatted(question.sql()))
                        .getMaterializedRows()
                        .stream()
                        .map(row -> new LiveBatches.Item(
                                (long) row.getField(0), (long) row.getField(1), (int) row.getField(2)))
                        .toList();
                assertThat(items).as(question.sql()).isNotEmpty();
                last = items.getFirst().batch();
                assertThat(items)
                        .as(question.sql())
                        .isEqualTo(batches.itemsAfter(last).stream()
                                .filter(question.test())
                                .toList());
                assertThat(last).isBetween(least, (long) writer.begunToCommit());
                newestSeen.accumulateAndGet(last, Math::max);
                outcomes.add("right");
            } catch (QueryFailedException e) {
                // The only excuse is a file that a clean removed while this query ran.
                assertThat(e).hasMessageContaining("run the query again");
                assertThat(writer.cleans().removedAfter(cleansBefore))
                        .as("files cleaned during a query that failed with: %s", e.getMessage())
                        .anyMatch(e.getMessage()::contains);
                outcomes.add("cleaned mid-query");
            }
            Thread.sleep(random.nextInt(MAX_PAUSE_MILLIS));
        }
        return last;
    }

    /** Each keeps the row of id 0, which says what snapshot the answer is of. */
    private record Question(String sql, Predicate<LiveBatches.Item> test) {
        static Question random(Random random, long committed) {
            Set<Long> ids = LongStream.concat(LongStream.of(0), random.longs(4, 1, LiveBatches.IDS))
                    .boxed()
                    .collect(toImmutableSet());
            return switch (random.nextInt(3)) {
                case 0 -> new Question("true", _ -> true);
                case 1 -> new Question("ts >= " + committed, item -> item.batch() >= committed);
                default ->
                    new Question("id IN (%s)".formatted(Joiner.on(", ").join(ids)), item -> ids.contains(item.id()));
            };
        }
    }
}
