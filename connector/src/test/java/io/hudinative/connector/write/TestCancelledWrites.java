/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static com.google.common.collect.MoreCollectors.toOptional;
import static io.trino.testing.assertions.Assert.assertEventually;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.hudinative.connector.testing.Warehouse;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.QueryId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A statement that is cancelled while it waits for the table's lock must not take effect once the lock is free. */
final class TestCancelledWrites {
    private static final Warehouse SHOP = Warehouse.of("cancelled", Map.of());

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            updated  | UPDATE updated SET ts = overtaken(CAST(ts AS integer)) + 1
            inserted | INSERT INTO inserted SELECT overtaken(2), 1, note, city FROM inserted
            renamed  | ALTER TABLE renamed RENAME COLUMN note TO remark
            dropped  | DROP TABLE dropped
            moved    | ALTER TABLE moved RENAME TO away
            noted    | COMMENT ON TABLE noted IS 'new'
            emptied  | TRUNCATE TABLE emptied
            stripped | ALTER TABLE stripped EXECUTE drop_index('files')
            """)
    void changesNothing(String table, String sql) throws IOException, InterruptedException {
        SHOP.run("INSERT INTO %s VALUES (1, 1, 'a', 'oslo')".formatted(SHOP.orders(table, "COPY_ON_WRITE")));
        List<String> before = state(table);
        Path lock = SHOP.folder().resolve(table).resolve(".hoodie/lock");
        Runnable takeLock = () -> assertEventually(
                () -> assertThatCode(() -> Files.createFile(lock)).doesNotThrowAnyException());
        if (sql.contains("overtaken")) {
            Overtaking.next(SHOP, takeLock);
        } else {
            takeLock.run();
        }
        CompletableFuture<Void> statement = CompletableFuture.runAsync(() -> SHOP.run(sql), Thread::startVirtualThread);
        assertEventually(() -> assertThat(anyThreadIsIn("HeldLock.acquire")).isTrue());

        Thread cancel = Thread.ofPlatform()
                .start(() -> SHOP.runner()
                        .getCoordinator()
                        .getDispatchManager()
                        .cancelQuery(running(sql).orElseThrow()));
        assertEventually(() ->
                assertThat(!cancel.isAlive() || anyThreadIsIn("Write.abort")).isTrue());
        Files.delete(lock);
        cancel.join();

        assertThat(statement).failsWithin(1, MINUTES).withThrowableThat().withMessageContaining("canceled");
        assertEventually(() -> assertThat(anyThreadIsIn("io.hudinative.commit.") || Files.exists(lock))
                .isFalse());
        assertThat(SHOP.snapshot(table).timeline().instants()).allMatch(TimelineInstant::completed);
        assertThat(state(table)).isEqualTo(before);
    }

    private static List<String> state(String table) {
        return List.of(
                SHOP.rows("TABLE " + table).toString(),
                SHOP.value("SHOW CREATE TABLE " + table),
                SHOP.files(table).stream()
                        .filter(path -> !path.startsWith(".hoodie"))
                        .toList()
                        .toString());
    }

    private static Optional<QueryId> running(String sql) {
        return SHOP.runner().getCoordinator().getDispatchManager().getQueries().stream()
                .filter(query -> query.getQuery().equals(sql))
                .map(query -> query.getQueryId())
                .collect(toOptional());
    }

    static boolean anyThreadIsIn(String method) {
        return Thread.getAllStackTraces().values().stream()
                .flatMap(Arrays::stream)
                .anyMatch(frame -> frame.toString().contains(method));
    }
}
