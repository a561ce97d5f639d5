/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.index;

import static io.hudinative.connector.index.IndexedQueries.traceWith;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.split.request.Index;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestPointLookups {
    private final TestLake lake = TestLake.shared();

    @Test
    void trustingLookupsMakeExactlyTheseRequests() {
        lake.copy("v9_cow_single_complex_key", "point_lookup");
        String sql = "SELECT name, price FROM point_lookup WHERE id = 7";
        Path table = lake.folder("point_lookup");

        QueryTrace cold =
                QueryTrace.of(lake.runner(), TestLake.trustingSession().build(), sql);
        // The second lookup in a file makes its key map.
        lake.query(TestLake.trustingSession().build(), sql);
        QueryTrace warm =
                QueryTrace.of(lake.runner(), TestLake.trustingSession().build(), sql);

        String base = QueryTrace.belowTable((String)
                lake.query("SELECT \"$path\" FROM point_lookup WHERE id = 7").getOnlyValue());
        assertThat(cold.listedFolders())
                .containsExactlyInAnyOrder(
                        ".hoodie/timeline",
                        ".hoodie/timeline",
                        // An unfinished upgrade can have left instants in the other layout's folder.
                        ".hoodie",
                        ".hoodie/.schema",
                        ".hoodie/metadata/.hoodie/timeline",
                        ".hoodie/metadata/record_index",
                        ".hoodie/metadata/files");
        assertThat(paths(cold, "newStream"))
                .containsExactlyInAnyOrder(
                        ".hoodie/hoodie.properties",
                        ".hoodie/metadata/.hoodie/hoodie.properties",
                        ".hoodie/.index_defs/index.json");
        assertThat(paths(cold, "newInput"))
                .filteredOn(path -> path.contains("timeline/"))
                .containsExactlyInAnyOrderElementsOf(Stream.of(".hoodie/timeline", ".hoodie/metadata/.hoodie/timeline")
                        .flatMap(
                                folder -> Timeline.list(TestTables.access(table).storage(), folder).writes().stream())
                        .map(write -> write.file().path())
                        .toList());
        assertThat(paths(cold, "newInput"))
                .filteredOn(path -> !path.contains("timeline/"))
                .allMatch(path ->
                        cold.dataFiles().contains(path) || path.matches(".hoodie/metadata/(files|record_index)/.*"));
        assertThat(cold.dataFiles()).containsExactly(base);

        // One page each of the key and the two columns.
        assertThat(warm.operations().stream().map(QueryTrace.FileOperation::toString))
                .containsExactlyInAnyOrder(
                        "newStream .hoodie/hoodie.properties",
                        "listFiles .hoodie/timeline",
                        "newInput " + base,
                        "readFully " + base,
                        "newInput " + base,
                        "readFully " + base,
                        "newInput " + base,
                        "readFully " + base);
        assertThat(warm.rows()).hasSize(1).isEqualTo(cold.rows());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 5, 31, 200, 3000})
    void batchesOfAnySizeFindTheirRowsAcrossPagesAndRowGroups(int count) {
        List<String> keys = new ArrayList<>(
                lake.query("SELECT _hoodie_record_key FROM %s ORDER BY 1".formatted(lake.table("v9_mor_many_pages")))
                        .getOnlyColumn()
                        .map(key -> "'" + key + "'")
                        .toList());
        Collections.shuffle(keys, new Random(count));
        String list = String.join(", ", keys.subList(0, count));

        assertThat(traceWith(
                                "SELECT * FROM v9_mor_many_pages WHERE _hoodie_record_key IN (%s, 'absent')"
                                        .formatted(list),
                                Index.RECORD_INDEX)
                        .rows())
                .hasSize(count)
                // A function of the key leaves nothing to look up, so this is a plain scan.
                .containsExactlyInAnyOrderElementsOf(lake.query(
                        "SELECT * FROM v9_mor_many_pages WHERE trim(_hoodie_record_key) IN (%s)".formatted(list)));
    }

    private static List<String> paths(QueryTrace trace, String kind) {
        return trace.operations().stream()
                .filter(operation -> operation.kind().equals(kind))
                .map(QueryTrace.FileOperation::path)
                .toList();
    }
}
