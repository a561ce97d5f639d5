/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import io.hudinative.connector.testing.Warehouse;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs a {@link StatementSweep} of each kind of statement. A run tries a few calls of each. {@code -Dsweep.calls=1000}
 * tries them all, and {@code -Dsweep.statements} takes a regular expression that picks statements.
 */
@Tag("slow")
final class TestFaultSweep {
    private static final String SMALL_INDEX = "('hoodie.metadata.record.index.min.filegroup.count', '2')";

    @TestFactory
    Stream<DynamicTest> onLocalDisk() throws Exception {
        FaultyDisk disk = new FaultyDisk("swept");
        SparkShop spark = new SparkShop();
        return sweeps(disk, Optional.of(spark)).onClose(spark::close);
    }

    @TestFactory
    Stream<DynamicTest> onS3() throws Exception {
        FaultyBucket bucket = new FaultyBucket();
        return sweeps(bucket, Optional.empty()).onClose(bucket::close);
    }

    private static Stream<DynamicTest> sweeps(FaultyLake lake, Optional<SparkShop> spark) {
        Warehouse shop = lake.shop();
        shop.orders(
                "swept",
                "MERGE_ON_READ",
                "('trino.upkeep', 'false')",
                SMALL_INDEX,
                "('hoodie.keep.min.commits', '2')",
                "('hoodie.keep.max.commits', '3')",
                "('hoodie.metadata.compact.max.delta.commits', '1')");
        shop.run(
                "INSERT INTO swept VALUES (1, 1, 'a', 'oslo'), (2, 2, 'b', 'lima')",
                "INSERT INTO swept VALUES (3, 4, 'c', 'oslo')",
                "UPDATE swept SET ts = 8 WHERE id = 1",
                "DELETE FROM swept WHERE id = 3");
        // The states between this table's savepoint and its last commit lack files.
        shop.orders("saved", "COPY_ON_WRITE", "('trino.upkeep', 'false')", SMALL_INDEX);
        shop.run(
                "INSERT INTO saved VALUES (1, 1, 'a', 'oslo'), (2, 2, 'b', 'lima')",
                "ALTER TABLE saved EXECUTE savepoint");
        String savepoint = shop.lastCommit("saved");
        shop.run(
                "UPDATE saved SET ts = 3",
                "UPDATE saved SET ts = 4 WHERE id = 1",
                "UPDATE saved SET ts = 5 WHERE id = 1",
                "UPDATE saved SET ts = 6 WHERE id = 1",
                "ALTER TABLE saved EXECUTE clean(retained_commits => 1)");

        return DynamicTest.stream(
                statements(savepoint).filter(sql -> sql.matches(System.getProperty("sweep.statements", ".*"))),
                sql -> sql,
                sql -> new StatementSweep(
                                lake,
                                spark,
                                Stream.of("fresh", "saved", "swept")
                                        .filter(sql::contains)
                                        .findFirst()
                                        .orElseThrow(),
                                sql)
                        .run());
    }

    private static Stream<String> statements(String savepoint) {
        String created = Warehouse.properties(
                "primary_key = ARRAY['id'], ordering_fields = ARRAY['ts'], partitioned_by = ARRAY['city']",
                SMALL_INDEX);
        return Stream.of(
                "CREATE TABLE fresh %s AS TABLE swept".formatted(created),
                "CREATE OR REPLACE TABLE swept %s AS SELECT id, ts, note AS remark, city FROM swept WHERE id = 2"
                        .formatted(created),
                "INSERT INTO swept VALUES (1, 9, 'moved', 'lima'), (4, 1, 'new', 'pune')",
                "UPDATE swept SET note = 'updated'",
                "DELETE FROM swept WHERE id = 2",
                "MERGE INTO swept t USING (VALUES 1, 5) s (id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET ts = 0 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 1, 'new', 'lima')",
                "TRUNCATE TABLE swept",
                "ALTER TABLE swept RENAME COLUMN note TO remark",
                "DROP TABLE swept",
                "ALTER TABLE swept EXECUTE compact",
                "ALTER TABLE swept EXECUTE optimize",
                "ALTER TABLE swept EXECUTE clean(retained_commits => 1)",
                "ALTER TABLE swept EXECUTE purge_history",
                "ALTER TABLE swept EXECUTE savepoint",
                "ALTER TABLE saved EXECUTE drop_savepoint('%s')".formatted(savepoint),
                "ALTER TABLE saved EXECUTE rollback_to_instant('%s')".formatted(savepoint),
                "ALTER TABLE swept EXECUTE create_index('record_index')",
                "ALTER TABLE swept EXECUTE drop_index('column_stats')",
                "ALTER TABLE swept EXECUTE enable_writes");
    }
}
