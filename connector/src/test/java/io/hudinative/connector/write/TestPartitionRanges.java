/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.commit.index.IndexBuilder;
import io.hudinative.connector.testing.Warehouse;
import io.hudinative.metadata.index.MetadataKeys;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.index.PartitionStatsIndex;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark skips partitions by their statistics unless it is told not to, so those must stay right through every statement. */
final class TestPartitionRanges {
    private static final Warehouse SHOP = Warehouse.of("ranged", Map.of()).with("partition_stats_enabled", "true");
    private static final String LAYOUT = Warehouse.properties(
            "table_type = 'COPY_ON_WRITE', primary_key = ARRAY['id'], partitioned_by = ARRAY['city']",
            "('hoodie.metadata.compact.max.delta.commits', '100')");

    private static void create(String table) {
        SHOP.run(
                "CREATE TABLE %s %s AS SELECT * FROM (VALUES (1, 10, 'oslo'), (2, 100, 'oslo'), (3, 0, 'lima')) t (id, amount, city)"
                        .formatted(table, LAYOUT));
    }

    @Test
    void rollbackAfterACleanBringsTheRangeBack() {
        create("cleaned");
        SHOP.run("UPDATE cleaned SET amount = 11 WHERE id = 1");
        String before = SHOP.lastCommit("cleaned");
        SHOP.run(
                "DELETE FROM cleaned WHERE id = 2",
                "ALTER TABLE cleaned EXECUTE clean(retained_commits => 1)",
                "ALTER TABLE cleaned EXECUTE rollback_to_instant('%s')".formatted(before));
        assertThat(SHOP.rows("SELECT id FROM cleaned WHERE amount = 100")).containsExactly("2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DROP COLUMN amount", "RENAME COLUMN amount TO total"})
    void columnThatARollbackBringsBackIsIndexedAgain(String change) {
        String table = "undone_" + change.length();
        create(table);
        String before = SHOP.lastCommit(table);
        SHOP.run(
                "ALTER TABLE %s %s".formatted(table, change),
                "ALTER TABLE %s EXECUTE rollback_to_instant('%s')".formatted(table, before),
                "UPDATE %s SET amount = 1000 WHERE id = 1".formatted(table));
        assertThat(SHOP.rows("SELECT id FROM %s WHERE amount = 1000".formatted(table)))
                .containsExactly("1");
        assertThat(SHOP.statisticsColumns(table)).contains("amount").doesNotContain("total");
        SHOP.isValid(table);
    }

    @Test
    void addedColumnDoesNotInheritTheRangeOfAReplacedOne() {
        create("replaced");
        SHOP.run(
                "CREATE OR REPLACE TABLE replaced %s AS SELECT id, city FROM replaced".formatted(LAYOUT),
                "ALTER TABLE replaced ADD COLUMN amount integer");
        assertThat(SHOP.rows("SELECT id FROM replaced WHERE amount IS NULL")).containsExactly("1", "2", "3");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ADD COLUMN total bigint",
                "RENAME COLUMN amount TO total",
                "ALTER COLUMN amount SET DATA TYPE bigint"
            })
    void columnThatChangesWithoutARewriteHasARangeInEveryPartition(String change) {
        String table = "changed_" + change.length();
        create(table);
        SHOP.run(
                "ALTER TABLE %s SET PROPERTIES extra_properties = MAP(ARRAY['hoodie.schema.on.read.enable'], ARRAY['true'])"
                        .formatted(table),
                "ALTER TABLE %s %s".formatted(table, change));
        String column = change.contains("total") ? "total" : "amount";
        assertThat(partitionsWithRanges(table, column)).isEqualTo(2);
        SHOP.run("INSERT INTO %s (id, %s, city) VALUES (4, 5, 'lima')".formatted(table, column));
        assertThat(SHOP.rows("SELECT id FROM %s WHERE %s = 5".formatted(table, column)))
                .containsExactly("4");
        SHOP.isValid(table);
    }

    /** Spark's rollback of a DROP COLUMN brings the column's ranges back, but does not list the column again. */
    @Test
    void rangesOfAnUnlistedColumnAreKeptUp() throws IOException {
        create("unlisted");
        Path list = SHOP.folder().resolve("unlisted").resolve(IndexBuilder.DEFINITIONS);
        Files.writeString(list, Files.readString(list).replace(",\"amount\"", ""));
        SHOP.run("INSERT INTO unlisted VALUES (4, 7, 'rome')");
        assertThat(partitionsWithRanges("unlisted", "amount")).isEqualTo(3);
    }

    /** Once any partition has a range of a filtered column, Spark skips those that have none. */
    private static int partitionsWithRanges(String table, String column) {
        MetadataTable metadata =
                SHOP.snapshot(table).index(PartitionStatsIndex.PARTITION).orElseThrow();
        return metadata.<Boolean>scan(
                        metadata.shards(PartitionStatsIndex.PARTITION),
                        List.of(MetadataKeys.column(column)),
                        (_, record) -> true)
                .size();
    }
}
