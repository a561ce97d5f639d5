/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static io.airlift.configuration.testing.ConfigAssertions.assertFullMapping;
import static io.airlift.configuration.testing.ConfigAssertions.assertRecordedDefaults;
import static io.airlift.configuration.testing.ConfigAssertions.recordDefaults;
import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;
import static io.trino.spi.StandardErrorCode.QUERY_REJECTED;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudinative.connector.config.BundledConfig;
import io.hudinative.connector.testing.Answers;
import io.hudinative.connector.testing.TestLake;
import io.trino.Session;
import io.trino.spi.StandardErrorCode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TestBundledProperties {
    private final TestLake lake = TestLake.shared();
    private final String table = lake.table("v9_mor_event_time");

    @Test
    void catalogProperties() {
        assertRecordedDefaults(recordDefaults(BundledConfig.class)
                .setColumnsToHide(List.of())
                .setQueryPartitionFilterRequired(false)
                .setMaxSplitsPerSecond(Integer.MAX_VALUE)
                .setMaxOutstandingSplits(1000)
                .setPerTransactionMetastoreCacheMaximumSize(2000));
        assertFullMapping(
                Map.of(
                        "hudi.columns-to-hide",
                        " _Hoodie_Record_Key , ts,",
                        "hudi.query-partition-filter-required",
                        "true",
                        "hudi.max-splits-per-second",
                        "5",
                        "hudi.max-outstanding-splits",
                        "6",
                        "hudi.per-transaction-metastore-cache-maximum-size",
                        "7"),
                new BundledConfig()
                        .setColumnsToHide(List.of("_hoodie_record_key", "ts"))
                        .setQueryPartitionFilterRequired(true)
                        .setMaxSplitsPerSecond(5)
                        .setMaxOutstandingSplits(6)
                        .setPerTransactionMetastoreCacheMaximumSize(7));
    }

    @Test
    void propertiesThatMeanNothingHereAreAccepted() {
        lake.addCatalog(
                "bundled_names",
                Map.of(
                        "hudi.parquet.use-column-names",
                        "false",
                        "hudi.split-generator-parallelism",
                        "8",
                        "hudi.split-loader-parallelism",
                        "9",
                        "hudi.ignore-absent-partitions",
                        "true",
                        "parquet.writer.page-size",
                        "2MB"));
        assertThat(lake.query("TABLE bundled_names.lake." + table))
                .containsExactlyInAnyOrderElementsOf(lake.query("TABLE " + table));
        assertThatThrownBy(() -> lake.addCatalog("misspelled", Map.of("hudi.split-loader-paralelism", "9")))
                .hasMessageContaining("hudi.split-loader-paralelism");
    }

    @Test
    void hiddenColumnsAreGoneButStillMerge() {
        Session session = TestLake.session()
                .setCatalogSessionProperty("hudi", "columns_to_hide", "[\"TS\", \"_hoodie_record_key\"]")
                .build();
        assertThat(lake.query(session, "TABLE " + table).getColumnNames())
                .contains("id")
                .doesNotContain("ts", "_hoodie_record_key");
        assertThat(lake.query(
                                session,
                                "SELECT column_name FROM information_schema.columns WHERE table_name = '%s'"
                                        .formatted(table))
                        .getOnlyColumn())
                .contains("id")
                .doesNotContain("ts");
        assertTrinoExceptionThrownBy(() -> lake.query(session, "SELECT ts FROM " + table))
                .hasErrorCode(StandardErrorCode.COLUMN_NOT_FOUND);
        Answers.of(table).snapshot().project("id", "name").assertReadFrom(session, table);
    }

    @Test
    void aPartitionFilterCanBeRequired() {
        Session session = with("query_partition_filter_required", "true");
        assertTrinoExceptionThrownBy(() -> lake.query(session, "SELECT name FROM %s WHERE id = 4".formatted(table)))
                .hasErrorCode(QUERY_REJECTED)
                .hasMessageEndingWith("partition columns: region");
        assertThat(lake.query(session, "SELECT name FROM %s WHERE id = 4 AND region = 'east'".formatted(table)))
                .hasSize(1);
        assertThat(lake.query(session, "SELECT count(*) FROM " + lake.table("v9_mor_many_pages"))
                        .getOnlyValue())
                .isEqualTo(3862L);
    }

    @ParameterizedTest
    @CsvSource({
        "max_outstanding_splits, 1",
        "max_splits_per_second, 10",
        "parquet_max_read_block_row_count, 128",
        "parquet_small_file_threshold, 0B",
        "parquet_vectorized_decoding_enabled, false",
        "use_parquet_column_names, false"
    })
    void tuningChangesNoRow(String property, String value) {
        Answers.of(table).snapshot().assertReadFrom(with(property, value), table);
    }

    @ParameterizedTest
    @CsvSource({
        "max_outstanding_splits, 0",
        "minimum_assigned_split_weight, NaN",
        "parquet_max_read_block_row_count, 5",
        "standard_split_weight_size, 0B"
    })
    void aValueOutOfBoundsIsRefused(String property, String value) {
        assertTrinoExceptionThrownBy(() -> lake.query(with(property, value), "TABLE " + table))
                .hasErrorCode(INVALID_SESSION_PROPERTY)
                .hasMessageContaining(property);
    }

    private static Session with(String property, String value) {
        return TestLake.session()
                .setCatalogSessionProperty("hudi", property, value)
                .build();
    }

    @Test
    void aFunctionOfAPartitionColumnIsARequiredFilter() {
        Session session = TestLake.session()
                .setCatalogSessionProperty("hudi", "query_partition_filter_required", "true")
                .build();
        String count = "SELECT count(*) FROM %s WHERE ".formatted(lake.table("v9_cow_trips"));
        assertThat(lake.query(session, count + "upper(city) = 'CHENNAI'").getOnlyValue())
                .isEqualTo(1000L);
        assertThatThrownBy(() -> lake.query(session, count + "upper(city) = rider"))
                .hasMessageContaining("Filter required");
    }
}
