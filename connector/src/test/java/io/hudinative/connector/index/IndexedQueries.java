/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.index;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.split.request.Index;
import io.trino.Session;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;

/** Runs a query with one index on and trusted, and holds its rows against the same query with every index off. */
final class IndexedQueries {
    private IndexedQueries() {}

    static Session.SessionBuilder only(Index... enabled) {
        Session.SessionBuilder session = TestLake.trustingSession();
        for (Index index : Index.values()) {
            session.setCatalogSessionProperty(
                    "hudi",
                    index.label() + "_enabled",
                    Boolean.toString(
                            index == Index.FILES_INDEX || List.of(enabled).contains(index)));
        }
        return session;
    }

    static QueryTrace traceWith(String sql, Index... enabled) {
        QueryTrace trace =
                QueryTrace.of(TestLake.shared().runner(), only(enabled).build(), sql);
        assertThat(trace.rows())
                .as(sql)
                .containsExactlyInAnyOrderElementsOf(TestLake.shared().query(only().build(), sql));
        assertThat(trace.count("plan.indexFallbacks")).isZero();
        return trace;
    }

    /** A copy of a test table that records its writer's bucket options. */
    static String withBuckets(String table, String copy, String... options) {
        try {
            Files.write(
                    TestLake.shared().copy(table, copy).resolve(TableProperties.PATH),
                    Stream.concat(Stream.of("hoodie.index.type=BUCKET"), Stream.of(options))
                            .toList(),
                    StandardOpenOption.APPEND);
            return copy;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
