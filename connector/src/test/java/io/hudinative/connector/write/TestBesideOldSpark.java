/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.hudinative.format.HudiErrorCode.HUDI_UNSAFE_WRITE;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.hudinative.connector.testing.Warehouse;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.writer.table.TableOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Trino shares tables of version 6 with Hudi 0.15, whose merge and whose ALTER TABLE differ from those of Hudi 1.2. */
@Tag("slow")
final class TestBesideOldSpark {
    @AutoClose
    private static SparkShop spark;

    private static FaultyDisk disk;
    private static Warehouse shop;

    @BeforeAll
    static void start() throws Exception {
        spark = new SparkShop("0.15.0");
        disk = new FaultyDisk("old_spark");
        shop = disk.shop();
    }

    /** Key 1 begins with the ordering value 5, and each change is an upsert or a delete with another. */
    @ParameterizedTest
    @CsvSource({
        "late_log, OverwriteWithLatestAvroPayload, upsert 9; upsert 7",
        "late_delete, DefaultHoodieRecordPayload, delete 3",
        "late_return, DefaultHoodieRecordPayload, delete 9; upsert 7"
    })
    void rowsOfHudi0SurviveOurWrites(String table, String payload, String changes) {
        Path folder = create(table, "mor", payload, changes.split("; "));
        List<String> rows = spark.rows(folder);
        assertThat(shop.rows("TABLE " + table)).isNotEqualTo(rows);

        shop.run(
                "INSERT INTO %s VALUES (3, 1, false, 'oslo')".formatted(table),
                "UPDATE %s SET ts = 6 WHERE id = 2".formatted(table));
        Stream.of(
                        "UPDATE %s SET ts = 0 WHERE id = 2",
                        "ALTER TABLE %s EXECUTE optimize", "ALTER TABLE %s EXECUTE compact")
                .forEach(sql -> shop.refuses(sql.formatted(table), NOT_SUPPORTED, "Hudi 0.x merges"));
        List<String> expected = Stream.concat(
                        rows.stream().filter(row -> row.startsWith("1 ")),
                        Stream.of("2 6 false oslo", "3 1 false oslo"))
                .toList();
        assertThat(spark.rows(folder)).isEqualTo(expected);

        spark.execute("RUN COMPACTION ON " + table);
        shop.run("ALTER TABLE %s EXECUTE optimize".formatted(table));
        assertThat(spark.rows(folder)).isEqualTo(expected).isEqualTo(shop.rows("TABLE " + table));
    }

    @ParameterizedTest
    @CsvSource({
        "overwritten, OverwriteWithLatestAvroPayload, upsert 3; upsert 4",
        "ordered, DefaultHoodieRecordPayload, upsert 9; upsert 7; delete 8"
    })
    void lateChangesThatAllReleasesMergeAlikeAreCompacted(String table, String payload, String changes) {
        Path folder = create(table, "mor", payload, changes.split("; "));
        List<String> rows = spark.rows(folder);
        shop.run("ALTER TABLE %s EXECUTE compact".formatted(table));
        assertThat(spark.rows(folder)).isEqualTo(rows);
    }

    /** Hudi 0.x compares a delete with a log's record only if both hold the ordering value in the same Java class. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bigint       | %s
            double       | %s
            string       | '%s'
            date         | DATE '2024-01-0%s'
            decimal(9,2) | %s
            timestamp    | TIMESTAMP '2024-01-0%s'
            """)
    void lateDeleteAfterAnUpdateIsCompactedOnlyIfItsRowStays(String type, String value) {
        String table = "by_" + type.replaceAll("\\W", "");
        Path folder = shop.folder().resolve(table);
        String insert = "INSERT INTO %s VALUES (1, %s, %%s, 'oslo')".formatted(table, value);
        spark.execute(
                declaration(table, type, "mor", "DefaultHoodieRecordPayload"),
                insert.formatted(1, false),
                insert.formatted(5, false),
                insert.formatted(3, true));
        shop.run("ALTER TABLE %s EXECUTE enable_writes".formatted(table));
        List<String> rows = spark.query(folder, "SELECT id FROM snapshot");
        String compact = "ALTER TABLE %s EXECUTE compact".formatted(table);
        if (rows.equals(shop.rows("SELECT id FROM " + table))) {
            shop.run(compact);
        } else {
            shop.refuses(compact, NOT_SUPPORTED, "Hudi 0.x merges");
        }
        assertThat(spark.query(folder, "SELECT id FROM snapshot")).isEqualTo(rows);
    }

    /** The first case is before the commit's last look at the timeline, and the second is after it. */
    @ParameterizedTest
    @CsvSource({"early, .*/metadata/.*deltacommit.requested.*", "late, rename.*/late/.hoodie/[0-9]+.commit.*"})
    void writeThatAnAlterTableWithoutTheLockUndoesIsNotAcknowledged(String table, String call) {
        Path folder = create(table, "cow", "DefaultHoodieRecordPayload");
        disk.before(call, () -> spark.execute("ALTER TABLE %s ADD COLUMNS (extra int)".formatted(table)));
        shop.refuses(
                "UPDATE %s SET ts = 6 WHERE id = 1".formatted(table), TRANSACTION_CONFLICT, "rolled this write back");
        assertThat(spark.query(folder, "SELECT ts FROM snapshot")).containsExactly("5", "5");
        shop.run("UPDATE %s SET ts = 7 WHERE id = 1".formatted(table));
        assertThat(spark.query(folder, "SELECT ts FROM snapshot")).containsExactlyInAnyOrder("5", "7");
        shop.isValid(table);
    }

    /** These are the options that enable_writes puts into a metastore's entry. */
    @Test
    void alterTableSparesOurWriteIfItsEntryNamesTheLock() {
        Path folder = create("named", "cow", "DefaultHoodieRecordPayload");
        String options = TableOptions.sharing(
                        shop.snapshot("named").properties().values())
                .entrySet()
                .stream()
                .map(option -> "'%s' = '%s'".formatted(option.getKey(), option.getValue()))
                .collect(Collectors.joining(", "));
        shop.run("ALTER TABLE named SET PROPERTIES extra_properties = MAP(ARRAY['trino.global-keys'], ARRAY['true'])");
        spark.execute(
                "DROP TABLE named",
                "CREATE TABLE named USING hudi TBLPROPERTIES (%s) LOCATION '%s'".formatted(options, folder));
        // Hudi 0.x writes hoodie.properties anew when it declares a table, without the options that it does not know.
        shop.refuses("DELETE FROM named", HUDI_UNSAFE_WRITE, "names no lock");
        shop.run("ALTER TABLE named EXECUTE enable_writes");
        assertThat(shop.snapshot("named").properties().values()).containsEntry("trino.global-keys", "true");
        Overtaking.next(shop, () -> {
            spark.execute("ALTER TABLE named ADD COLUMNS (extra int)");
            assertThat(shop.snapshot("named").timeline().instants()).anyMatch(TimelineInstant::pendingWrite);
        });
        shop.refuses("UPDATE named SET ts = overtaken(6) WHERE id = 1", TRANSACTION_CONFLICT, "columns have changed");
    }

    private static Path create(String table, String type, String payload, String... changes) {
        spark.execute(
                declaration(table, "bigint", type, payload),
                "INSERT INTO %s VALUES (1, 5, false, 'oslo'), (2, 5, false, 'oslo')".formatted(table));
        shop.run("ALTER TABLE %s EXECUTE enable_writes".formatted(table));
        Stream.of(changes).forEach(change -> write(table, change));
        return shop.folder().resolve(table);
    }

    private static String declaration(String table, String orderingType, String type, String payload) {
        return """
                CREATE TABLE %s (id bigint, ts %s, _hoodie_is_deleted boolean, city string) USING hudi \
                PARTITIONED BY (city) TBLPROPERTIES (type = '%s', primaryKey = 'id', preCombineField = 'ts', \
                payloadClass = 'org.apache.hudi.common.model.%s') LOCATION '%s'""".formatted(table, orderingType, type, payload, shop.folder().resolve(table));
    }

    private static void write(String table, String change) {
        List<String> words = Splitter.on(' ').splitToList(change);
        spark.execute("INSERT INTO %s VALUES (1, %s, %s, 'oslo')"
                .formatted(table, words.getLast(), words.getFirst().equals("delete")));
    }
}
