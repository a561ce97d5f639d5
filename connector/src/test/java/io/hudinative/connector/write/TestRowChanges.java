/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.StandardErrorCode.INVALID_ARGUMENTS;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.Warehouse;
import io.hudinative.format.log.OpenLogFile;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** INSERT, UPDATE, DELETE and MERGE do exactly what they say. */
final class TestRowChanges {
    private static final Warehouse SHOP = Warehouse.of("rows", Map.of());

    // With so small a buffer, every pile goes to disk, and the versions of a key meet only on the coordinator.
    private static final Warehouse CLUSTER =
            Warehouse.onCluster("rows_cluster", Map.of("hudi.writes.buffer-size", "20kB"));

    @ParameterizedTest
    @ValueSource(strings = {"COPY_ON_WRITE", "MERGE_ON_READ"})
    void insertUpsertsByTheOrderingField(String type) {
        String table = SHOP.orders("upserted_" + type.toLowerCase(ENGLISH), type);
        SHOP.run(
                "INSERT INTO %s VALUES (1, 5, 'a', 'oslo'), (2, 5, 'b', 'oslo'), (3, 5, 'c', 'lima'), (3, 4, 'older', 'pune'), (4, 5, 'd', 'lima')"
                        .formatted(table),
                "INSERT INTO %s VALUES (1, 4, 'late', 'oslo'), (2, 5, 'tie', 'oslo'), (3, 6, 'moved', 'oslo'), (4, 1, 'late', 'pune'), (5, 1, 'new', 'pune')"
                        .formatted(table));
        SHOP.holds(table, "1 5 a oslo", "2 5 tie oslo", "3 6 moved oslo", "4 5 d lima", "5 1 new pune");

        SHOP.run(
                "DELETE FROM %s WHERE id = 4".formatted(table),
                "INSERT INTO %s VALUES (4, 0, 'back', 'lima')".formatted(table));
        assertThat(SHOP.rows("SELECT note FROM %s WHERE id = 4".formatted(table)))
                .containsExactly("back");
        SHOP.isValid(table);
    }

    @Test
    void strictInsertRefusesKnownAndRepeatedKeys() {
        SHOP.run("INSERT INTO %s VALUES (1, 1, 'a', 'oslo')".formatted(SHOP.orders("strict", "MERGE_ON_READ")));
        Warehouse strict = SHOP.with("insert_mode", " strict");
        List<String> files = dataFiles("strict");
        strict.refuses(
                "INSERT INTO strict VALUES (2, 1, 'b', 'oslo'), (1, 9, 'x', 'lima')",
                CONSTRAINT_VIOLATION,
                "already has a row with the record key '1'");
        strict.refuses(
                "INSERT INTO strict VALUES (2, 1, 'b', 'oslo'), (2, 2, 'x', 'lima')",
                CONSTRAINT_VIOLATION,
                "More than one row");
        SHOP.refuses("INSERT INTO strict VALUES (NULL, 1, 'b', 'oslo')", CONSTRAINT_VIOLATION, "record key");
        SHOP.refuses("INSERT INTO strict VALUES (7, NULL, 'b', 'oslo')", CONSTRAINT_VIOLATION, "ordering field ts");
        assertThat(dataFiles("strict")).isEqualTo(files);
        strict.run("INSERT INTO strict VALUES (2, 1, 'b', 'oslo')");
        SHOP.holds("strict", "1 1 a oslo", "2 1 b oslo");
    }

    @Test
    void overwriteReplacesThePartitionsThatItWrites() {
        SHOP.run(
                "INSERT INTO %s VALUES (1, 5, 'a', 'oslo'), (2, 5, 'b', 'oslo'), (3, 5, 'c', 'lima'), (4, 5, 'd', 'pune')"
                        .formatted(SHOP.orders("overwritten", "MERGE_ON_READ")));
        Warehouse overwriting = SHOP.with("insert_mode", "OVERWRITE");
        overwriting.refuses("INSERT INTO overwritten VALUES (4, 9, 'x', 'oslo')", CONSTRAINT_VIOLATION, "'4'");
        overwriting.run("INSERT INTO overwritten VALUES (1, 0, 'lower', 'oslo'), (2, 0, 'moved', 'lima')");
        SHOP.holds("overwritten", "1 0 lower oslo", "2 0 moved lima", "4 5 d pune");
        SHOP.run("TRUNCATE TABLE overwritten", "INSERT INTO overwritten VALUES (4, 0, 'again', 'oslo')");
        SHOP.holds("overwritten", "4 0 again oslo");
    }

    @ParameterizedTest
    @ValueSource(strings = {"COPY_ON_WRITE", "MERGE_ON_READ"})
    void updateChangesOrderingKeyAndPartition(String type) {
        String table = SHOP.orders("updated_" + type.toLowerCase(ENGLISH), type);
        SHOP.run(
                "INSERT INTO %s VALUES (1, 5, 'a', 'oslo'), (2, 5, 'b', 'oslo'), (3, 5, 'c', 'lima')".formatted(table),
                "UPDATE %s SET ts = 1 WHERE id = 1".formatted(table),
                "UPDATE %s SET city = 'rome' WHERE id = 2".formatted(table),
                "UPDATE %s SET id = id + 1".formatted(table));
        SHOP.holds(table, "2 1 a oslo", "3 5 b rome", "4 5 c lima");
        SHOP.refuses("UPDATE %s SET id = 4 WHERE id = 2".formatted(table), CONSTRAINT_VIOLATION, "'4'");
        SHOP.refuses("UPDATE %s SET id = 9".formatted(table), CONSTRAINT_VIOLATION, "'9'");
        SHOP.refuses(
                "MERGE INTO %s t USING (VALUES 'none') s (note) ON t.note = s.note WHEN NOT MATCHED THEN INSERT VALUES (3, 9, 'x', 'oslo')"
                        .formatted(table),
                CONSTRAINT_VIOLATION,
                "'3'");
        SHOP.run("""
                MERGE INTO %s t USING (VALUES 'a', 'b', 'new') s (note) ON t.note = s.note WHEN MATCHED AND s.note = 'a' THEN DELETE
                WHEN MATCHED THEN UPDATE SET note = 'merged' WHEN NOT MATCHED THEN INSERT VALUES (2, 0, s.note, 'oslo')""".formatted(table));
        SHOP.holds(table, "2 0 new oslo", "3 5 merged rome", "4 5 c lima");
    }

    @Test
    void changeOfOneKeyWritesALogWithPositionsAndReadsOneGroup() {
        SHOP.run(
                "INSERT INTO %s SELECT n, 1, 'a', 'city' || CAST(n %% 5 AS varchar) FROM UNNEST(sequence(1, 500)) t (n)"
                        .formatted(SHOP.orders("logged", "MERGE_ON_READ")));
        for (String sql : List.of(
                "UPDATE logged SET note = 'b' WHERE id = 7",
                "DELETE FROM logged WHERE id = 12",
                "INSERT INTO logged VALUES (17, 2, 'c', 'city2')")) {
            assertThat(QueryTrace.of(SHOP.runner(), SHOP.session(), sql).dataFiles())
                    .filteredOn(path -> path.contains("city="))
                    .isNotEmpty()
                    .allMatch(path -> path.contains("city=city2/"));
        }
        Snapshot snapshot = SHOP.snapshot("logged");
        FileSlice slice = Iterables.getOnlyElement(snapshot.slices("city=city2").slices());
        assertThat(slice.logs()).hasSize(3).allSatisfy(log -> {
            try (OpenLogFile file = new OpenLogFile(snapshot.table(), slice.partition(), log, 0)) {
                assertThat(file.blocks())
                        .isNotEmpty()
                        .allMatch(block -> block.positions().isPresent());
            }
        });
        assertThat(SHOP.rows("SELECT id, note FROM logged WHERE id IN (2, 7, 12, 17)"))
                .containsExactly("17 c", "2 a", "7 b");
    }

    @Test
    void insertsFillSmallFilesAndKeepOldCommitTimes() {
        SHOP.run("CREATE TABLE events %s AS SELECT 0 AS n".formatted(Warehouse.properties("")));
        IntStream.of(1, 1, 2).forEach(n -> SHOP.run("INSERT INTO events VALUES " + n));
        assertThat(
                        SHOP.value(
                                "SELECT count(DISTINCT \"$path\"), count(DISTINCT _hoodie_commit_time), count(DISTINCT _hoodie_record_key) FROM events"))
                .isEqualTo("1 4 4");
        SHOP.run("UPDATE events SET n = 7 WHERE n = 1", "DELETE FROM events WHERE n = 0");
        SHOP.holds("events", "2", "7", "7");
    }

    @Test
    void bucketsKeepOneGroupEach() {
        SHOP.run(
                "CREATE TABLE bucketed %s AS SELECT n AS id, 'a' AS note FROM UNNEST(sequence(1, 100)) t (n)"
                        .formatted(Warehouse.properties("primary_key = ARRAY['id'], bucket_count = 4")),
                "INSERT INTO bucketed SELECT n, 'b' FROM UNNEST(sequence(91, 120)) t (n)",
                "UPDATE bucketed SET id = id + 1000 WHERE id < 10");
        assertThat(SHOP.value("SELECT count(*), count_if(note = 'b'), count(DISTINCT \"$path\") FROM bucketed"))
                .isEqualTo("120 30 4");
        assertThat(SHOP.rows("SELECT DISTINCT substr(file_id, 1, 8) FROM \"bucketed$slices\""))
                .containsExactly("00000000", "00000001", "00000002", "00000003");
        assertThat(SHOP.with("trust_key_columns", "true").rows("SELECT id FROM bucketed WHERE id IN (1005, 115)"))
                .containsExactly("1005", "115");
        SHOP.isValid("bucketed");
    }

    @Test
    void partitionValueStaysInsideTheTable() {
        SHOP.orders("odd", "MERGE_ON_READ");
        List<String> cities = List.of("../../up", "a/b", "/root", "%41", "a=b", "ü 😀", " ", ".hoodie", "x\\y", "#?:*");
        SHOP.run(
                "INSERT INTO odd VALUES "
                        + IntStream.range(0, cities.size())
                                .mapToObj(id -> "(%s, 1, 'n', '%s')".formatted(id, cities.get(id)))
                                .collect(joining(", "))
                        + ", (98, 1, 'n', ''), (99, 1, 'n', NULL)",
                "UPDATE odd SET note = 'm'");
        assertThat(SHOP.rows("SELECT city FROM odd WHERE note = 'm'"))
                .containsExactlyInAnyOrderElementsOf(Iterables.concat(cities, List.of("", "null")));
        assertThat(dataFiles("odd")).allMatch(path -> path.matches("city=[^/]+/[^/]+"));
        SHOP.isValid("odd");

        SHOP.run("CREATE TABLE bare (id int, city varchar) "
                + Warehouse.properties(
                        "partitioned_by = ARRAY['city']",
                        "('hoodie.datasource.write.hive_style_partitioning', 'false')",
                        "('hoodie.datasource.write.partitionpath.urlencode', 'false')"));
        Stream.of("../up", "/root", ".hoodie", "a//b")
                .forEach(city -> SHOP.refuses(
                        "INSERT INTO bare VALUES (1, '%s')".formatted(city), INVALID_ARGUMENTS, "partition columns"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"false", "true"})
    void valuesSurviveBaseFilesLogsAndTheSpool(String zoned) {
        Warehouse shop = Warehouse.of(
                "types_" + zoned, Map.of("hudi.zoned-timestamps", zoned, "hudi.writes.buffer-size", "1kB"));
        String instant = "TIMESTAMP '1969-12-31 23:59:59.999999%s'".formatted(zoned.equals("true") ? " UTC" : "");
        String values = """
                SELECT 1 id, true b, -2147483648 i, BIGINT '-9223372036854775808' l, REAL '-0.0' r, nan() d, DECIMAL '-1.05' s, DECIMAL '99999999999999999999999999999999999.999' w,
                    VARCHAR 'é😀' v, X'00ff' x, DATE '0001-01-01' day, TIMESTAMP '9999-12-31 00:00:00.000001' t, %1$s z, ARRAY[ARRAY[1, NULL], NULL] a,
                    MAP(ARRAY[VARCHAR 'k'], ARRAY[CAST(ROW(%1$s) AS ROW(at timestamp(6)%2$s))]) m, rpad(VARCHAR '', 9000, 'ж') long_text
                UNION ALL SELECT 2, %3$s""".formatted(
                        instant,
                        zoned.equals("true") ? " with time zone" : "",
                        String.join(", ", Collections.nCopies(15, "NULL")));
        shop.run("CREATE TABLE kinds %s AS %s".formatted(Warehouse.properties("primary_key = ARRAY['id']"), values));
        for (String step : List.of("SELECT 1", "UPDATE kinds SET id = id", "ALTER TABLE kinds EXECUTE compact")) {
            shop.run(step);
            assertThat(shop.rows("(TABLE kinds EXCEPT (%1$s)) UNION ALL ((%1$s) EXCEPT TABLE kinds)".formatted(values)))
                    .as(step)
                    .isEmpty();
            assertThat(
                            shop.rows(
                                    "SELECT id FROM kinds WHERE is_nan(d) AND long_text > 'ж' AND day < DATE '0002-01-01' AND w > 0"))
                    .containsExactly("1");
            shop.isValid("kinds");
        }
    }

    @Test
    void workersSettleRepeatedAndMovedKeys() {
        CLUSTER.run("CREATE TABLE large %s AS %s"
                .formatted(
                        Warehouse.properties(
                                "primary_key = ARRAY['id'], ordering_fields = ARRAY['ts'], partitioned_by = ARRAY['city'], indexes = ARRAY['record_index', 'column_stats', 'bloom_filters', 'secondary_index_note']",
                                "('hoodie.parquet.max.file.size', '30000')"),
                        versions(1, 9000)));
        CLUSTER.run("INSERT INTO large " + versions(9001, 9900), "INSERT INTO large " + versions(9901, 30000));
        String newest = "SELECT id, max(ts), max_by(note, ts), max_by(city, ts) FROM (%s) GROUP BY id"
                .formatted(versions(1, 30000));
        assertThat(CLUSTER.rows("TABLE large")).hasSize(5003).isEqualTo(CLUSTER.rows(newest));
        CLUSTER.isValid("large");

        CLUSTER.run(
                "UPDATE large SET id = 5002 - id, city = 'c' || CAST(id % 3 AS varchar) WHERE id < 2000 OR id > 3002");
        assertThat(CLUSTER.value("SELECT count(*), count(DISTINCT id) FROM large"))
                .isEqualTo("5003 5003");
        CLUSTER.isValid("large");
    }

    private static String versions(int first, int last) {
        return """
                SELECT n %% 5003 AS id, n * 7919 %% 30011 AS ts, 'note' || CAST(n %% 50 AS varchar) AS note, 'c' || CAST(n %% 7 AS varchar) AS city
                FROM TABLE(sequence(%s, %s)) t (n)""".formatted(first, last);
    }

    @Test
    void rowGroupsThatNothingTouchesAreCopied() {
        SHOP.run(
                "CREATE TABLE copied %s AS SELECT n AS id, n * 0.5E0 AS half, rpad(CAST(n AS varchar), 1500, '.') AS note FROM TABLE(sequence(1, 75000)) t (n)"
                        .formatted(Warehouse.properties("primary_key = ARRAY['id']")));
        String totals =
                "SELECT count(*), sum(id), sum(half), to_hex(checksum(note)), count(DISTINCT _hoodie_file_name) = count(DISTINCT \"$path\") FROM copied WHERE id <> 5";
        List<String> before = SHOP.rows(totals);
        SHOP.run("UPDATE copied SET note = 'changed' WHERE id = 5", "ALTER TABLE copied EXECUTE compact");
        assertThat(SHOP.rows(totals)).isEqualTo(before);
        assertThat(SHOP.rows("SELECT count(*) FROM copied WHERE \"$path\" NOT LIKE '%' || _hoodie_file_name"))
                .containsExactly("0");
        assertThat(SHOP.rows("SELECT note FROM copied WHERE id = 5")).containsExactly("changed");
        SHOP.isValid("copied");
    }

    @Test
    void partialViewsOfATableAreRefused() {
        SHOP.orders("partial", "MERGE_ON_READ");
        SHOP.with("read_optimized", "true").refuses("DELETE FROM partial", NOT_SUPPORTED, "read-optimized");
        SHOP.with("columns_to_hide", "[\"note\"]")
                .refuses("UPDATE partial SET ts = 1", NOT_SUPPORTED, "columns_to_hide");
    }

    private static List<String> dataFiles(String table) {
        return SHOP.files(table).stream()
                .filter(path -> !path.startsWith(".hoodie/"))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"1MB", "64MB"})
    void largePagesSurviveTheSpool(String buffer) {
        Warehouse shop =
                Warehouse.of("pages_" + buffer.toLowerCase(ENGLISH), Map.of("hudi.writes.buffer-size", buffer));
        String rows = """
        SELECT format('key-%s', n) AS id, n, CAST(n AS integer) AS small, nullif(n % 3, 0) AS gaps, 'same' AS constant,
            IF(n % 5 > 0, format('%s', n)) AS text, n / 7e0 AS ratio, ARRAY[n, NULL] AS list, n / 9000 + n % 2 AS part
        FROM (SELECT sequential_number AS n FROM TABLE(sequence(start => 1, stop => 40000)))""";
        shop.run("CREATE TABLE pages %s AS %s"
                .formatted(Warehouse.properties("primary_key = ARRAY['id'], partitioned_by = ARRAY['part']"), rows));

        String digest =
                "SELECT count(*), to_hex(checksum(ROW(id, n, small, gaps, constant, text, ratio, list, part))) FROM ";
        assertThat(
                        shop.rows(
                                digest
                                        + "pages WHERE _hoodie_record_key = id AND _hoodie_partition_path = format('part=%s', part) AND \"$path\" LIKE '%/' || _hoodie_file_name"))
                .isEqualTo(shop.rows(digest + "(" + rows + ")"));
        shop.isValid("pages");
    }

    @Test
    void valuesThatWouldShareARecordKeyAreRefused() {
        SHOP.run("CREATE TABLE paired (a varchar, b varchar) " + Warehouse.properties("primary_key = ARRAY['a', 'b']"));
        SHOP.run("INSERT INTO paired VALUES ('1', '2,b:3'), ('x,y:z', NULL), ('x,y:z', '')");
        for (String row : List.of("('1,b:2', '3')", "('x,y:z', '__null__')", "('x,y:z', '__empty__')")) {
            SHOP.refuses("INSERT INTO paired VALUES " + row, CONSTRAINT_VIOLATION, "same record key");
        }
        SHOP.holds("paired", "1 2,b:3", "x,y:z null", "x,y:z ");
    }

    @Test
    void recordIndexBesideBucketsFindsAKeyInEveryPartition() {
        SHOP.run(
                "CREATE TABLE twice (id bigint, city varchar) "
                        + Warehouse.properties(
                                "primary_key = ARRAY['id'], partitioned_by = ARRAY['city'], bucket_count = 2, indexes = ARRAY['record_index']"),
                "INSERT INTO twice VALUES (1, 'oslo')",
                "INSERT INTO twice VALUES (1, 'lima')");
        assertThat(SHOP.rows("SELECT city FROM twice WHERE id = 1")).containsExactly("lima", "oslo");
        SHOP.run("DELETE FROM twice WHERE id = 1");
        assertThat(SHOP.rows("TABLE twice")).isEmpty();
    }
}
