/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import static io.hudinative.format.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.util.Comparator.naturalOrder;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Comparators;
import com.google.common.collect.ListMultimap;
import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.writer.Batch;
import io.hudinative.writer.Column;
import io.hudinative.writer.Columns;
import io.hudinative.writer.HudiWriter;
import io.hudinative.writer.Row;
import io.hudinative.writer.TableLayout;
import io.hudinative.writer.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Consumers that keep a cursor, while Hudi writes. */
final class TestPipelines {
    private static final Columns COLUMNS =
            new Columns(Map.of(Column.ID, ValueType.INT, Column.PART, ValueType.INT, Column.TS, ValueType.LONG));
    private static final List<String> FUNCTIONS = List.of("incremental", "table_changes");

    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @ValueSource(ints = {6, 9})
    void overlappingWritersCommitsAreEachSeenOnce(int version) {
        String table = "overlapping_" + version;
        HudiWriter writer = writer(table, version);
        Random random = new Random(version);
        List<HudiWriter.PendingWrite> open = new ArrayList<>();
        List<String> completed = new ArrayList<>(List.of(writer.write(batch(0, 0))));
        ListMultimap<String, String> seen = ArrayListMultimap.create();
        String cursor = "0";
        for (int next = 1; next < 7 || !open.isEmpty(); ) {
            while (next < 7 && open.size() < 3) {
                open.add(writer.begin(batch(next, next)));
                next++;
            }
            HudiWriter.PendingWrite write = open.remove(open.size() == 1 ? 0 : 1 + random.nextInt(open.size() - 1));
            writer.commit(write);
            completed.add(write.instant());

            String newest = (String) lake.query("SELECT max(cursor) FROM \"%s$timeline\"".formatted(table))
                    .getOnlyValue();
            for (String function : FUNCTIONS) {
                lake.query("SELECT _hoodie_commit_time FROM TABLE(system.%s('lake', '%s', '%s', '%s'))"
                                .formatted(function, table, cursor, newest))
                        .forEach(row -> seen.put(function, (String) row.getField(0)));
            }
            cursor = newest;
            if (version == 6 && !open.isEmpty()) {
                assertThat(seen.get("incremental"))
                        .allMatch(instant -> instant.compareTo(open.getFirst().instant()) < 0);
                assertTrinoExceptionThrownBy(
                                () -> lake.query("SELECT * FROM TABLE(system.incremental('lake', '%s', '0', '%s'))"
                                        .formatted(table, write.instant())))
                        .hasErrorCode(HUDI_INSTANT_UNAVAILABLE)
                        .hasMessageContaining(open.getFirst().instant() + " in that range is still pending");
            } else {
                assertThat(seen.get("incremental")).containsExactlyInAnyOrderElementsOf(completed);
            }
        }
        assertThat(Comparators.isInOrder(completed, naturalOrder())).isFalse();
        FUNCTIONS.forEach(function -> assertThat(seen.get(function)).containsExactlyInAnyOrderElementsOf(completed));
    }

    @Test
    void aCommitToOneOfAHundredGroupsOpensThatGroupAlone() {
        HudiWriter writer = writer("hundred_groups", 9);
        String first = writer.write(batch(0, 99));
        writer.write(batch(42, 42));
        assertThat(lake.query("SELECT count(DISTINCT file_id) FROM \"hundred_groups$files\"")
                        .getOnlyValue())
                .isEqualTo(100L);
        for (String function : FUNCTIONS) {
            lake.query("CALL system.flush_caches()");
            QueryTrace trace = QueryTrace.of(
                    lake.runner(),
                    TestLake.session().build(),
                    "SELECT DISTINCT id FROM TABLE(system.%s('lake', 'hundred_groups', '%s'))"
                            .formatted(function, first));
            assertThat(trace.rows()).extracting(row -> row.getField(0)).containsExactly(42);
            assertThat(trace.dataFiles()).hasSize(2).allMatch(path -> path.startsWith("42/"));
        }
    }

    private HudiWriter writer(String table, int version) {
        TableLayout layout = new TableLayout(
                version,
                TableLayout.Storage.MERGE_ON_READ,
                TableLayout.Merge.COMMIT_TIME,
                Set.of(TableLayout.Feature.LAZY_ROLLBACK));
        return new HudiWriter(lake.folder(table), layout, COLUMNS);
    }

    /** Each row has a partition, and so a file group, of its own. */
    private static Batch batch(int firstId, int lastId) {
        return Batch.upsert(
                COLUMNS,
                IntStream.rangeClosed(firstId, lastId)
                        .mapToObj(id -> new Row(Map.of(
                                Column.ID,
                                ValueType.ZERO + id,
                                Column.PART,
                                ValueType.ZERO + id,
                                Column.TS,
                                ValueType.ZERO)))
                        .toList());
    }
}
