/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.metadata.timeline.CommittedInstants;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole slices of the test tables, against what Spark read from them. */
final class TestMergedRows {
    @Test
    void mergesByPositionWhereLogsHaveThem() {
        TableReader reader = assertReadsAsSpark("v8_mor_trips");
        assertThat(reader.count("slicesMergedByPosition")).isPositive();
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_mor_trips", "v9_mor_trips_no_positions"})
    void mergesByKeyElsewhere(String table) {
        TableReader reader = assertReadsAsSpark(table);
        assertThat(reader.count("slicesMergedByKey")).isPositive();
        assertThat(reader.count("slicesMergedByPosition")).isZero();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "v6_mor_event_time",
                "v9_mor_event_time",
                "v8_mor_commit_time",
                "v9_mor_multi_ordering",
                "v9_mor_order_by_string",
                "v9_mor_order_by_decimal",
                "v9_mor_order_by_nested",
                "v9_mor_bucket_log_only",
                "v9_mor_dms"
            })
    void ordersUpdatesAndDeletes(String table) {
        assertReadsAsSpark(table);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "v9_mor_partial_merge",
                "v6_mor_partial_payload",
                "v9_mor_partial_payload",
                "v9_mor_partial_deletes",
                "v8_mor_non_defaults",
                "v9_mor_non_defaults"
            })
    void fillsInPartialUpdates(String table) {
        assertReadsAsSpark(table);
    }

    @ParameterizedTest
    @ValueSource(strings = {"v9_mor_evolve", "v9_mor_schema_on_read", "v9_mor_type_changes"})
    void readsOldFilesInTheNewestSchema(String table) {
        assertReadsAsSpark(table);
    }

    @ParameterizedTest
    @ValueSource(strings = {"v9_mor_event_time", "v9_mor_partial_merge", "v9_mor_schema_on_read"})
    void mergesOnColumnsThatAreNotAskedFor(String table) {
        SparkAnswer spark = SparkAnswer.of(table);
        for (String column : spark.columns()) {
            List<String> twice = List.of(column, column);
            spark.select(twice).assertSameAs(TableReader.of(table).select(twice).rows());
        }
        assertThat(TableReader.of(table).select(List.of()).rows()).hasSameSizeAs(spark.rows());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "v9_mor_many_pages",
                "v6_mor_event_time",
                "v9_mor_trips_no_positions",
                "v9_mor_partial_merge",
                "v9_mor_bucket_log_only"
            })
    void takesMorePassesOnASmallBudget(String table) {
        TableReader tight = TableReader.of(table).withMergeBytes(1024);
        SparkAnswer.of(table).assertSameAs(tight.rows());
        assertThat(tight.count("mergePasses"))
                .isGreaterThan(assertReadsAsSpark(table).count("mergePasses"));
    }

    @Test
    void mergesOnceWithTheCache() {
        TableReader reader = TableReader.of("v9_mor_trips").withMergeCache();
        SparkAnswer spark = SparkAnswer.of("v9_mor_trips");
        spark.assertSameAs(reader.rows());
        long merged = reader.count("logBytesMerged");
        spark.assertSameAs(reader.rows());
        assertThat(reader.count("logBytesMerged")).isPositive().isEqualTo(merged);
    }

    @Test
    void cachedMergeSurvivesArchival() {
        TableReader reader = TableReader.of("v9_mor_many_pages").withMergeCache();
        FileSlice slice = UnpackedTables.slices(reader.snapshot()).getFirst();
        CommittedInstants allArchived = new CommittedInstants(InstantTime.of("99991231235959999"), Set.of(), Set.of());
        FileSlice archived =
                new FileSlice(slice.partition(), slice.base(), slice.logs(), allArchived, slice.logsNamedForCommits());
        List<List<String>> rows = reader.rowsOf(slice);
        long merged = reader.count("logBytesMerged");

        assertThat(reader.rowsOf(archived)).isEqualTo(rows);
        assertThat(reader.count("slicesExtended")).isZero();
        assertThat(reader.count("logBytesMerged")).isPositive().isEqualTo(merged);
    }

    private static TableReader assertReadsAsSpark(String table) {
        TableReader reader = TableReader.of(table);
        SparkAnswer.of(table).assertSameAs(reader.rows());
        return reader;
    }
}
