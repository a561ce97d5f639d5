/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import io.hudinative.tools.result.Rows;
import java.io.IOException;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Point lookups on one table, with another key in each round, and the rows that Spark read for them. */
record Lookups(BenchmarkTable table, List<List<String>> sample) {
    static Lookups of(BenchmarkTable table) throws IOException {
        List<List<String>> sample =
                new ArrayList<>(table.recordedBySpark("lookups").values());
        Collections.shuffle(sample, new Random(1));
        return new Lookups(table, sample);
    }

    String sql(int round) {
        return sql(key(round));
    }

    String key(int round) {
        return sample.get(round % sample.size()).getFirst();
    }

    String sql(String key) {
        return "SELECT %s FROM %s WHERE uuid = '%s'".formatted(table.columnList(), table.sqlName(), key);
    }

    Rows answer(int round) {
        return new Rows(List.of(sample.get(round % sample.size())));
    }

    Contender contender(String name, Connection connection) {
        return new JdbcContender(name, connection, this::sql, this::answer);
    }

    /** The statements after which a session believes the record index unchecked. */
    static List<String> trustKeys(String catalog) {
        return Stream.of("trust_unique_keys", "trust_key_columns")
                .map(property -> "SET SESSION %s.%s = true".formatted(catalog, property))
                .toList();
    }
}
