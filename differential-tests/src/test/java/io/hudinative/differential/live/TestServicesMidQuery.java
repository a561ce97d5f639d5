/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential.live;

import static io.airlift.slice.Slices.utf8Slice;
import static io.hudinative.format.HudiErrorCode.HUDI_MISSING_FILE;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import io.airlift.units.DataSize;
import io.hudinative.connector.region.SnapshotRows;
import io.hudinative.format.Counters;
import io.hudinative.format.Parallel;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.metadata.snapshot.SnapshotLoader;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.writer.HudiWriter;
import io.hudinative.writer.TableLayout;
import io.hudinative.writer.TableLayout.Feature;
import io.trino.spi.TrinoException;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Hudi archives or cleans between any two storage calls of a query. Beside a live writer, such moments are too rare to
 * count on.
 */
@Tag("slow")
final class TestServicesMidQuery {
    private static final LiveBatches BATCHES = new LiveBatches(1);
    private static final List<String> CLEANED = List.of("cleaned mid-query");

    @TempDir
    private Path root;

    @ParameterizedTest
    @CsvSource({"9, true", "6, true", "8, false"})
    void archivalIsRetriedAndCleaningIsAClearError(int version, boolean indexed) throws IOException {
        Set<Feature> features = indexed
                ? Set.of(Feature.SHORT_TIMELINE, Feature.METADATA_TABLE, Feature.RECORD_INDEX)
                : Set.of(Feature.SHORT_TIMELINE);
        Path table = root.resolve("written/table");
        HudiWriter writer = new HudiWriter(
                table,
                new TableLayout(version, TableLayout.Storage.MERGE_ON_READ, TableLayout.Merge.EVENT_TIME, features),
                LiveBatches.COLUMNS);
        write(writer, 1, 8);
        Path unarchived = copy(table, "unarchived");
        writer.archive();
        Path archived = copy(table, "archived");
        write(writer, 9, 13);
        writer.archive();

        assertThat(commits(archived)).isLessThan(commits(unarchived));
        assertThat(rows(storage(archived), false)).hasSameSizeAs(BATCHES.itemsAfter(8));
        assertThat(rows(storage(table), false)).hasSameSizeAs(BATCHES.itemsAfter(13));
        for (boolean lookup : List.of(false, true)) {
            List<String> earlier = rows(storage(archived), lookup);
            assertThat(answers(unarchived, archived, lookup)).containsExactly(earlier);
            assertThat(answers(archived, table, lookup))
                    .containsExactlyInAnyOrder(earlier, rows(storage(table), lookup), CLEANED);
        }
    }

    private static void write(HudiWriter writer, int firstBatch, int lastBatch) {
        for (int number = firstBatch; number <= lastBatch; number++) {
            writer.write(BATCHES.batch(number));
            if (number % 3 == 0) {
                writer.scheduleCompaction().ifPresent(writer::compact);
            }
        }
        writer.clean();
    }

    /**
     * Runs the query repeatedly while the table switches from one state to the other, each time at a later storage
     * call, and returns the distinct answers.
     */
    private static Set<List<String>> answers(Path before, Path after, boolean lookup) {
        Set<List<String>> answers = new HashSet<>();
        for (int turn = 0; ; turn++) {
            AtomicInteger callsLeft = new AtomicInteger(turn);
            try {
                answers.add(rows(turning(storage(before), storage(after), callsLeft), lookup));
            } catch (TrinoException e) {
                assertThat(e.getErrorCode()).as(e.getMessage()).isEqualTo(HUDI_MISSING_FILE.toErrorCode());
                assertThat(e).hasMessageContaining("run the query again");
                answers.add(CLEANED);
            }
            if (callsLeft.get() >= 0) {
                return answers;
            }
        }
    }

    private static TableStorage turning(TableStorage before, TableStorage after, AtomicInteger callsLeft) {
        return Reflection.newProxy(TableStorage.class, (self, method, arguments) -> {
            try {
                return switch (method.getName()) {
                    case "countedBy" -> self;
                    case "location", "cacheScope" -> method.invoke(before);
                    default -> method.invoke(callsLeft.getAndDecrement() > 0 ? before : after, arguments);
                };
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    private static List<String> rows(TableStorage storage, boolean lookup) {
        TableAccess table = new TableAccess(
                storage,
                new SharedCache(16 << 20),
                Parallel.SERIAL,
                new Counters(),
                DataSize.of(15, DataSize.Unit.MEGABYTE));
        Domain firstKey = Domain.singleValue(VARCHAR, utf8Slice("0"));
        return SnapshotRows.planned(
                SnapshotLoader.latest(table).orElseThrow(),
                lookup ? TupleDomain.withColumnDomains(Map.of(RecordKeyColumn.STORED, firstKey)) : TupleDomain.all());
    }

    private static TableStorage storage(Path table) {
        return TestTables.access(table).storage();
    }

    private static int commits(Path table) {
        return TestTables.latest(TestTables.access(table)).commits().size();
    }

    private Path copy(Path table, String state) throws IOException {
        Path copy = Files.createDirectory(root.resolve(state)).resolve(table.getFileName());
        try (Stream<Path> files = Files.walk(table)) {
            for (Path file : files.toList()) {
                Files.copy(file, copy.resolve(table.relativize(file)), COPY_ATTRIBUTES);
            }
        }
        return copy;
    }
}
