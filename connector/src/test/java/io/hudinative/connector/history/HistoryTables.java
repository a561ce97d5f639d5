/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.history;

import static java.util.Comparator.comparing;

import io.hudinative.connector.testing.Answers;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.util.List;
import java.util.stream.Stream;

final class HistoryTables {
    // One of each way in which history can go wrong.
    private static final List<String> USUAL = List.of(
            "v6_cow_cdc_before",
            "v6_cow_schema_on_read",
            "v6_mor_compaction",
            "v8_cow_cdc_key_only",
            "v8_mor_restore",
            "v9_cow_cdc_before_after",
            "v9_cow_replace",
            "v9_mor_cdc_before",
            "v9_mor_nbcc_refilled",
            "v9_mor_no_meta_fields",
            "v9_mor_overlapping_writes",
            "v9_mor_partial_merge",
            "v9_mor_upgraded");

    private HistoryTables() {}

    /** {@code -Dhistory.all=true} takes every table. */
    static Stream<String> chosen() {
        return Boolean.getBoolean("history.all")
                ? TestTables.names().stream()
                        .filter(name -> Answers.of(name).refusal().isEmpty())
                : USUAL.stream();
    }

    /** In the order in which they completed. */
    static List<String> commits(String table) {
        return UnpackedTables.latest(table).timeline().writes().stream()
                .sorted(comparing(TimelineInstant::cursor))
                .map(write -> write.time().text())
                .toList();
    }

    static String call(String function, String table, String... instants) {
        return "TABLE(system.%s('lake', '%s', '%s'))".formatted(function, table, String.join("', '", instants));
    }
}
