/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.scan;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.WithheldCommit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table's commits land one by one, and each query extends what the last one resolved. */
final class TestExtendedSlices {
    private final TestLake lake = TestLake.shared();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "v9_mor_many_pages",
                "v9_mor_event_time",
                "v6_mor_event_time",
                "v9_mor_trips_no_positions",
                "v9_mor_partial_deletes",
                "v9_mor_bucket_log_only"
            })
    void givesTheRowsOfAFreshMerge(String source) throws IOException {
        String table = "extended_" + source;
        Path folder = lake.copy(source, table);
        Deque<WithheldCommit> commits = new ArrayDeque<>();
        while (TestTables.latest(TestTables.access(folder)).timeline().writes().size() > 1) {
            commits.push(WithheldCommit.newestOf(folder));
        }
        long extended = 0;
        for (WithheldCommit commit : commits) {
            commit.complete();
            QueryTrace cached = scan(table, true);
            assertThat(HashMultiset.create(cached.rows()))
                    .isNotEmpty()
                    .isEqualTo(HashMultiset.create(scan(table, false).rows()));
            extended += cached.count("read.slicesExtended");
        }
        assertThat(extended).isPositive();
    }

    private QueryTrace scan(String table, boolean cache) {
        return QueryTrace.of(
                lake.runner(),
                TestLake.session()
                        .setCatalogSessionProperty("hudi", "merge_cache_enabled", String.valueOf(cache))
                        .build(),
                "SELECT * FROM " + table);
    }
}
