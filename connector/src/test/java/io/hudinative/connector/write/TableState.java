/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.Warehouse;
import io.hudinative.metadata.schema.MetaColumns;
import io.trino.testing.MaterializedResult;
import io.trino.testing.QueryFailedException;
import java.util.List;
import java.util.stream.Stream;

/** What a query of a table gives. A table that does not exist has no columns. */
record TableState(List<String> columns, List<String> rows) {
    static final TableState ABSENT = new TableState(List.of(), List.of());

    static TableState of(Warehouse shop, String table) {
        try {
            MaterializedResult result = shop.runner().execute(shop.session(), "SELECT * FROM " + table);
            List<String> names = result.getColumnNames();
            List<String> columns =
                    names.stream().filter(not(MetaColumns::contains)).toList();
            return new TableState(
                    columns,
                    result.getMaterializedRows().stream()
                            .map(row -> columns.stream()
                                    .map(column -> String.valueOf(row.getField(names.indexOf(column))))
                                    .collect(joining(" ")))
                            .sorted()
                            .toList());
        } catch (QueryFailedException e) {
            assertThat(e).hasMessageContaining("does not exist");
            return ABSENT;
        }
    }

    String[] rowsAnd(String row) {
        return Stream.concat(rows.stream(), Stream.of(row)).toArray(String[]::new);
    }
}
