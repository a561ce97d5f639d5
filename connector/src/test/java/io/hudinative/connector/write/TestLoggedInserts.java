/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.hudinative.format.HudiErrorCode.HUDI_UNSAFE_WRITE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.Warehouse;
import io.hudinative.metadata.testing.TestTables;
import io.trino.testing.QueryFailedException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** New rows go into logs where Hudi's own writers put them there: in buckets, and in the tables of Flink. */
final class TestLoggedInserts {
    private static final Warehouse SHOP = Warehouse.of("logged", Map.of());

    /** A deleted row with a greater ordering value would beat the new one, so that takes a base file. */
    @ParameterizedTest
    @CsvSource({"5, 3", "4, 0"})
    void deletedKeyReturnsToItsBucket(int ts, int logs) {
        String table = "returned_" + ts;
        SHOP.run(
                "CREATE TABLE %s %s AS SELECT * FROM (VALUES (1, 5), (2, 5)) t (id, ts)"
                        .formatted(
                                table,
                                Warehouse.properties(
                                        "primary_key = ARRAY['id'], ordering_fields = ARRAY['ts'], bucket_count = 1")),
                "DELETE FROM %s WHERE id = 1".formatted(table));
        String before = SHOP.lastCommit(table);
        SHOP.run(
                "INSERT INTO %s VALUES (2, 6), (3, 1)".formatted(table),
                "INSERT INTO %s VALUES (1, %s)".formatted(table, ts));
        assertThat(SHOP.number("SELECT sum(log_files) FROM \"%s$slices\"".formatted(table)))
                .isEqualTo(logs);
        SHOP.holds(table, "1 " + ts, "2 6", "3 1");
        assertThat(SHOP.rows("SELECT _change_type, id FROM TABLE(system.table_changes('shop', '%s', '%s'))"
                        .formatted(table, before)))
                .containsExactly("insert 1", "insert 3", "update_postimage 2", "update_preimage 2");
        assertThat(SHOP.rows("SELECT count(*), min(ts) FROM " + table)).containsExactly("3 1");
        assertThat(SHOP.rows("SELECT ts FROM %s WHERE id = 3".formatted(table))).containsExactly("1");
        SHOP.run("ALTER TABLE %s EXECUTE compact".formatted(table));
        SHOP.holds(table, "1 " + ts, "2 6", "3 1");
    }

    @Test
    void tableOfFlinksGetsOnlyLogs() {
        TestTables.unpack("v6_mor_flink_planned", SHOP.folder().resolve("followed"));
        SHOP.run(
                "ALTER TABLE followed EXECUTE enable_writes(sole_writer => true)",
                "ALTER TABLE followed EXECUTE compact",
                "ALTER TABLE followed EXECUTE create_index('record_index')");
        List<String> bases = baseFiles("followed");
        String insert = "INSERT INTO followed (id, region, ts) SELECT *, TIMESTAMP '2025-01-01' FROM (VALUES %s)";
        SHOP.run(
                insert.formatted("(5, 'west'), (6, 'west'), (7, 'south')"),
                insert.formatted("(8, 'south')"),
                "UPDATE followed SET region = 'far' WHERE id = 7",
                "DELETE FROM followed WHERE id < 5");
        String lower = "UPDATE followed SET ts = TIMESTAMP '2000-01-01' WHERE id = 5";
        SHOP.refuses(lower, NOT_SUPPORTED, "set trino.logs-only to false");
        assertThat(baseFiles("followed")).isEqualTo(bases);
        assertThat(SHOP.rows("SELECT id, region FROM followed"))
                .containsExactly("5 west", "6 west", "7 far", "8 south");
        assertThat(SHOP.rows("SELECT region FROM followed WHERE id = 8")).containsExactly("south");
        SHOP.isValid("followed");

        SHOP.run(logsOnly("followed", false), lower);
        assertThat(SHOP.rows("SELECT id FROM followed WHERE year(ts) = 2000")).containsExactly("5");
    }

    @Test
    void tableIsNotSharedWhileItsLogsTakeNewKeys() {
        SHOP.run(
                "ALTER TABLE %s EXECUTE enable_writes(sole_writer => true)"
                        .formatted(SHOP.orders("own", "MERGE_ON_READ")),
                logsOnly("own", true),
                "INSERT INTO own VALUES (1, 1, 'a', 'oslo'), (2, 1, 'b', 'oslo')",
                "INSERT INTO own VALUES (1, 2, 'moved', 'lima'), (3, 1, 'c', 'oslo')");
        assertThat(baseFiles("own")).isEmpty();
        SHOP.holds("own", "1 2 moved lima", "2 1 b oslo", "3 1 c oslo");
        assertThat(SHOP.rows("SELECT count(*), max(ts) FROM own")).containsExactly("3 2");
        assertThat(SHOP.rows("SELECT note FROM own WHERE id = 3")).containsExactly("c");
        SHOP.run(logsOnly("own", false));
        SHOP.refuses("ALTER TABLE own EXECUTE enable_writes", HUDI_UNSAFE_WRITE, "Run compact first");
        SHOP.run("ALTER TABLE own EXECUTE compact", "ALTER TABLE own EXECUTE enable_writes");
    }

    @Test
    void insertThatLosesItsSmallFileMovesToALog() {
        SHOP.run(
                "ALTER TABLE %s EXECUTE enable_writes(sole_writer => true)"
                        .formatted(SHOP.orders("raced", "MERGE_ON_READ")),
                logsOnly("raced", true),
                "INSERT INTO raced VALUES (1, 1, 'a', 'oslo')");
        Overtaking.next(SHOP, () -> SHOP.run("INSERT INTO raced VALUES (2, 1, 'b', 'oslo')"));
        SHOP.run("INSERT INTO raced VALUES (overtaken(3), 1, 'c', 'oslo')");
        assertThat(SHOP.rows("SELECT log_files FROM \"raced$slices\"")).containsExactly("1", "2");
        assertThat(baseFiles("raced")).isEmpty();
        SHOP.run("UPDATE raced SET note = 'found' WHERE id = 3");
        SHOP.holds("raced", "1 1 a oslo", "2 1 b oslo", "3 1 found oslo");
    }

    @Test
    void logsOfTheSizeOfABaseFileAreCompactedAtOnce() {
        SHOP.run(
                "ALTER TABLE %s EXECUTE enable_writes(sole_writer => true)"
                        .formatted(SHOP.orders("bulk", "MERGE_ON_READ", "('hoodie.parquet.max.file.size', '50000')")),
                logsOnly("bulk", true),
                "INSERT INTO bulk SELECT n, 1, 'a', 'oslo' FROM TABLE(sequence(1, 1000)) t (n)");
        assertThat(SHOP.with("read_optimized", "true").number("SELECT count(*) FROM bulk"))
                .isEqualTo(1000);
    }

    /** The table's latest write wins, so Trino takes the null. Hudi 0.x would fail on it in a log. */
    @Test
    void nullPrecombineValueGoesIntoABaseFile() {
        TestTables.unpack("v6_mor_types", SHOP.folder().resolve("nulls"));
        SHOP.run(
                "ALTER TABLE nulls EXECUTE enable_writes(sole_writer => true)",
                "ALTER TABLE nulls ALTER COLUMN ts DROP NOT NULL",
                "ALTER TABLE nulls EXECUTE compact",
                "CREATE TABLE one AS TABLE nulls LIMIT 1",
                "UPDATE one SET k = 'new', ts = NULL",
                "TRUNCATE TABLE nulls",
                logsOnly("nulls", true),
                "INSERT INTO nulls TABLE one");
        assertThat(SHOP.rows("SELECT log_files FROM \"nulls$slices\"")).containsExactly("0");
    }

    /** A copy-on-write twin takes each statement that the table has taken. {@code -Dlogged.steps} makes the run longer. */
    @ParameterizedTest
    @CsvSource({"bucketed, bucket_count = 2, false", "indexed, indexes = ARRAY['record_index'], true"})
    void logsGiveTheRowsThatBaseFilesDo(String table, String layout, boolean logsOnly) {
        String create = "CREATE TABLE %s (id integer, ts integer, city varchar) %s";
        String properties =
                "primary_key = ARRAY['id'], ordering_fields = ARRAY['ts'], partitioned_by = ARRAY['city'], " + layout;
        String twin = table + "_twin";
        SHOP.run(
                create.formatted(table, Warehouse.properties(properties)),
                create.formatted(twin, Warehouse.properties(properties + ", table_type = 'COPY_ON_WRITE'")),
                "ALTER TABLE %s EXECUTE enable_writes(sole_writer => true)".formatted(table),
                logsOnly(table, logsOnly));
        Random random = new Random(table.length());
        for (int step = 0; step < Integer.getInteger("logged.steps", 20); step++) {
            String sql = statement(random, step);
            try {
                SHOP.run(sql.formatted(table));
                SHOP.run(sql.formatted(twin));
            } catch (QueryFailedException e) {
                assertThat(e).hasMessageMatching(logsOnly ? ".*(logs-only|record key).*" : ".*record key.*");
            }
            SHOP.holds(table, SHOP.rows("TABLE " + twin).toArray(String[]::new));
            String lookup = "SELECT count(*), max(ts) FROM %s WHERE id = " + random.nextInt(8);
            assertThat(SHOP.rows(lookup.formatted(table))).isEqualTo(SHOP.rows(lookup.formatted(twin)));
        }
    }

    /** Ordering values mostly grow, and are sometimes late. */
    private static String statement(Random random, int step) {
        int id = random.nextInt(8);
        int ts = step + random.nextInt(8);
        String city = random.nextBoolean() ? "'oslo'" : "'lima'";
        String rows = "(%s, %s, %s), (%s, %2$s, 'oslo')".formatted(id, ts, city, (id + 3) % 8);
        return switch (random.nextInt(6)) {
            case 0, 1 -> "INSERT INTO %s VALUES " + rows;
            case 2 -> "DELETE FROM %s WHERE id IN " + "(%s, %s)".formatted(id, id + 1);
            case 3 -> "UPDATE %s SET " + "ts = %s, city = %s WHERE id = %s".formatted(ts, city, id);
            case 4 -> "UPDATE %s SET id = id + 1 WHERE id >= " + id;
            default ->
                "MERGE INTO %s t USING (VALUES " + rows + ") s (id, ts, city) ON t.id = s.id "
                        + "WHEN MATCHED AND s.city = 'lima' THEN DELETE WHEN MATCHED THEN UPDATE SET ts = s.ts "
                        + "WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.ts, s.city)";
        };
    }

    private static String logsOnly(String table, boolean value) {
        return "ALTER TABLE %s SET PROPERTIES extra_properties = MAP(ARRAY['trino.logs-only'], ARRAY['%s'])"
                .formatted(table, value);
    }

    private static List<String> baseFiles(String table) {
        return SHOP.files(table).stream()
                .filter(path -> path.endsWith(".parquet"))
                .toList();
    }
}
