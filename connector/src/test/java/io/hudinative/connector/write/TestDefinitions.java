/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.hudinative.format.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;
import static io.trino.spi.StandardErrorCode.COLUMN_NOT_FOUND;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.SCHEMA_NOT_EMPTY;
import static io.trino.spi.StandardErrorCode.TABLE_ALREADY_EXISTS;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudinative.connector.testing.TestLake;
import io.hudinative.connector.testing.Warehouse;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.metadata.testing.TestTables;
import io.trino.spi.StandardErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements that define schemas, tables and columns, in a directory and in a metastore. */
final class TestDefinitions {
    private static final Warehouse SHOP = Warehouse.of("defined", Map.of());
    private static final Warehouse METASTORE = metastore();

    private static Warehouse metastore() {
        TestLake lake = TestLake.shared();
        lake.runner()
                .createCatalog(
                        "defined_in_metastore",
                        "hudi_native",
                        Map.of(
                                "fs.local.enabled",
                                "true",
                                "local.location",
                                lake.root().toString(),
                                "hive.metastore",
                                "file",
                                "hive.metastore.catalog.dir",
                                "local:///entries",
                                "hudi.writes.enabled",
                                "true",
                                "hudi.register-table-procedure.enabled",
                                "true",
                                "hudi.facts.max-size",
                                "0B"));
        Warehouse warehouse = new Warehouse(
                lake.runner(),
                TestLake.session()
                        .setCatalog("defined_in_metastore")
                        .setSchema("shop")
                        .build(),
                lake.root().resolve("owned"));
        warehouse.run("CREATE SCHEMA shop WITH (location = 'local:///owned')");
        return warehouse;
    }

    static Stream<Warehouse> catalogs() {
        return Stream.of(SHOP, METASTORE);
    }

    @ParameterizedTest
    @MethodSource("catalogs")
    void columnsChangeAndRowsStay(Warehouse shop) {
        shop.run(
                "CREATE TABLE altered (city varchar, id int NOT NULL, a int COMMENT 'first', b varchar, r row(x real, y int)) COMMENT ' two\nlines ' "
                        + Warehouse.properties("primary_key = ARRAY[' ID '], partitioned_by = ARRAY['city']"),
                "INSERT INTO altered VALUES ('oslo', 1, 10, 'old', ROW(0.5, 1)), ('oslo', 2, 20, 'old', NULL)",
                "UPDATE altered SET a = 11 WHERE id = 1");
        String before = shop.lastCommit("altered");
        shop.run(
                "ALTER TABLE altered RENAME COLUMN a TO amount",
                "ALTER TABLE altered ALTER COLUMN amount SET DATA TYPE bigint",
                "ALTER TABLE altered DROP COLUMN b",
                "ALTER TABLE altered ADD COLUMN b date",
                "ALTER TABLE altered ADD COLUMN a int AFTER city",
                "ALTER TABLE altered RENAME COLUMN r.y TO z",
                "ALTER TABLE altered ALTER COLUMN r.x SET DATA TYPE double",
                "COMMENT ON COLUMN altered.amount IS NULL",
                "COMMENT ON COLUMN altered.b IS 'a day'",
                "INSERT INTO altered VALUES ('lima', 7, 3, 3000000000, ROW(1.5, 2), DATE '2026-01-02')");
        shop.holds(
                "altered",
                "oslo null 1 11 [0.5, 1] null",
                "oslo null 2 20 null null",
                "lima 7 3 3000000000 [1.5, 2] 2026-01-02");
        assertThat(shop.rows("SELECT id, a, b FROM altered FOR VERSION AS OF '%s'".formatted(before)))
                .containsExactly("1 11 old", "2 20 old");
        assertThat(shop.rows("SELECT id FROM altered WHERE amount = 11 AND b IS NULL AND r.z = 1"))
                .containsExactly("1");
        assertThat(shop.value("SHOW CREATE TABLE altered"))
                .contains("id integer NOT NULL", "amount bigint,", "b date COMMENT 'a day'", " two\nlines ");
        shop.refuses("INSERT INTO altered (city) VALUES 'x'", CONSTRAINT_VIOLATION, "id");
        shop.refuses("ALTER TABLE altered DROP COLUMN id", NOT_SUPPORTED, "part of the primary key");
        shop.refuses("ALTER TABLE altered RENAME COLUMN city TO town", NOT_SUPPORTED, "a partition column");
        shop.refuses("ALTER TABLE altered ALTER COLUMN amount SET DATA TYPE integer", NOT_SUPPORTED, "only a widening");
    }

    @ParameterizedTest
    @MethodSource("catalogs")
    void tablesAreReplacedRenamedAndDropped(Warehouse shop) {
        String quick = Warehouse.properties("primary_key = ARRAY['id']");
        shop.run("CREATE TABLE first %s AS SELECT 1 AS id, 'a' AS note".formatted(quick));
        String before = shop.lastCommit("first");
        shop.run("CREATE OR REPLACE TABLE first %s AS SELECT id + 1 AS id, 5 AS note FROM first".formatted(quick));
        shop.holds("first", "2 5");
        assertThat(shop.rows("SELECT * FROM first FOR VERSION AS OF '%s'".formatted(before)))
                .containsExactly("1 a");
        shop.refuses(
                "CREATE OR REPLACE TABLE first AS SELECT 1 / (id - 2) AS other FROM first",
                StandardErrorCode.DIVISION_BY_ZERO,
                "");
        shop.run(
                "CREATE OR REPLACE TABLE first %s AS SELECT note, id AS part FROM first"
                        .formatted(Warehouse.properties("partitioned_by = ARRAY['part']")),
                "ALTER TABLE first RENAME TO second",
                "INSERT INTO second VALUES (6, 3)",
                "CREATE TABLE first %s AS SELECT 9 AS id".formatted(quick));
        shop.holds("second", "5 2", "6 3");
        shop.holds("first", "9");
        shop.run("DROP TABLE first", "DROP TABLE second");
        assertThat(shop.files("")).noneMatch(path -> path.matches("(first|second|\\.new|\\.old).*"));
    }

    @ParameterizedTest
    @MethodSource("catalogs")
    void viewsAreStoredAndRenamed(Warehouse shop) {
        shop.run(
                "CREATE SCHEMA viewed",
                "CREATE VIEW viewed.one COMMENT 'text' AS SELECT 1 AS n",
                "CREATE OR REPLACE VIEW viewed.one AS SELECT 2 AS n",
                "ALTER VIEW viewed.one RENAME TO viewed.two",
                "COMMENT ON COLUMN viewed.two.n IS 'a number'");
        assertThat(shop.rows("TABLE viewed.two")).containsExactly("2");
        assertThat(shop.rows(
                        "SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = 'viewed'"))
                .containsExactly("two VIEW");
        assertThat(shop.value("DESCRIBE viewed.two")).contains("a number");
        assertThatThrownBy(() -> shop.run("CREATE TABLE viewed.two (n int)")).hasMessageContaining("already exists");
        shop.refuses("DROP SCHEMA viewed", SCHEMA_NOT_EMPTY, "viewed");
        shop.run("CREATE TABLE viewed.three (n int) " + Warehouse.properties(""), "DROP SCHEMA viewed CASCADE");
        assertThat(shop.rows("SHOW SCHEMAS")).doesNotContain("viewed");
    }

    @Test
    void dropKeepsTheFilesOfATableThatTheMetastoreDoesNotOwn() {
        METASTORE.run(
                "CREATE TABLE external %s AS SELECT 1 AS n"
                        .formatted(Warehouse.properties("location = 'local:///owned/external/'")),
                "DROP TABLE external");
        METASTORE.refuses(
                "CREATE TABLE again (n int) WITH (location = 'local:///owned/external')",
                TABLE_ALREADY_EXISTS,
                "not empty");
        METASTORE.refuses(
                "CREATE TABLE inside (n int) WITH (location = 'local:///owned/external/inner')",
                INVALID_TABLE_PROPERTY,
                "inside another table");
        METASTORE.run("CALL system.register_table('shop', 'external', 'local:///owned/external')");
        METASTORE.holds("external", "1");
    }

    @Test
    void replaceSaysThatItTookEffectIfOnlyTheMetastoreFails() {
        String declaration = Warehouse.properties("location = 'local:///owned/unlisted'");
        METASTORE.run("CREATE TABLE unlisted %s AS SELECT 1 AS n".formatted(declaration));
        Overtaking.next(METASTORE, () -> METASTORE.run("DROP TABLE unlisted"));
        METASTORE.refuses(
                "CREATE OR REPLACE TABLE unlisted %s AS SELECT overtaken(2) AS n".formatted(declaration),
                HUDI_WRITE_FAILED,
                "has its new rows and columns");
        METASTORE.run("CALL system.register_table('shop', 'unlisted', 'local:///owned/unlisted')");
        METASTORE.holds("unlisted", "2");
    }

    @Test
    void replaceWithAnotherMergeRuleTakesThatRule() {
        SHOP.run(
                "CREATE TABLE partly (id bigint, note varchar) "
                        + Warehouse.properties(
                                "primary_key = ARRAY['id']", "('hoodie.table.partial.update.mode', 'IGNORE_DEFAULTS')"),
                "CREATE OR REPLACE TABLE partly (id bigint, note varchar) "
                        + Warehouse.properties("primary_key = ARRAY['id']"),
                "INSERT INTO partly VALUES (1, 'a')",
                "INSERT INTO partly VALUES (1, NULL)");
        SHOP.holds("partly", "1 null");
    }

    @Test
    void replaceKeepsAnOptionThatDiffersFromTheDefault() {
        SHOP.run(
                "CREATE TABLE unkept %s AS SELECT 1 id"
                        .formatted(Warehouse.properties("", "('trino.upkeep', 'false')")),
                "CREATE OR REPLACE TABLE unkept AS SELECT 2 id");
        assertThat(SHOP.value("SHOW CREATE TABLE unkept")).contains("trino.upkeep=false");
    }

    @Test
    void replaceKeepsTheHistoryAndTheListOfStatistics() {
        SHOP.run("CREATE TABLE listed %s AS SELECT 1 id, 2 n"
                .formatted(Warehouse.properties("", "('hoodie.metadata.index.column.stats.column.list', 'id')")));
        String before = SHOP.lastCommit("listed");
        SHOP.run("CREATE OR REPLACE TABLE listed AS SELECT 1 id, 3 n");
        assertThat(SHOP.rows("SELECT n FROM listed FOR VERSION AS OF '%s'".formatted(before)))
                .containsExactly("2");
        assertThat(SHOP.statisticsColumns("listed")).contains("id").doesNotContain("n");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void feedAcrossAReplaceHasTheOldValuesOrIsRefused(boolean withIds) {
        String table = "fed_" + withIds;
        String create = "CREATE OR REPLACE TABLE %s %s AS SELECT "
                .formatted(table, Warehouse.properties("primary_key = ARRAY['id']"));
        String feed = "SELECT _change_type, id, day, pair FROM TABLE(system.table_changes('shop', '%s', '%s'))";
        SHOP.run(create + "1 id, 20260301 day, CAST(ROW(7) AS row(x integer)) pair, 0 spare");
        if (withIds) {
            SHOP.run("ALTER TABLE %s DROP COLUMN spare".formatted(table));
        }
        String first = SHOP.lastCommit(table);
        SHOP.run(create + "2 id, 20260302 day, CAST(ROW(8) AS row(x integer)) pair");
        assertThat(SHOP.rows(feed.formatted(table, first)))
                .containsExactly("delete 1 20260301 [7]", "insert 2 20260302 [8]");
        SHOP.run(create + "3 id, DATE '2026-03-03' day, CAST(ROW(9) AS row(x integer)) pair");
        SHOP.refuses(feed.formatted(table, first), HUDI_INSTANT_UNAVAILABLE, "must reload");
    }

    @Test
    void feedAcrossAReplaceConvertsWhatItCan() {
        String create = "CREATE OR REPLACE TABLE cast_anew %s AS SELECT ".formatted(Warehouse.properties(""));
        SHOP.run(create + "5 fare, DATE '2026-03-01' day", create + "CAST(6 AS decimal(12, 2)) fare, 'today' day");
        assertThat(SHOP.rows(
                        "SELECT _change_type, fare, day FROM TABLE(system.table_changes('shop', 'cast_anew', '0'))"))
                .containsExactly("delete 5.00 2026-03-01", "insert 5.00 2026-03-01", "insert 6.00 today");
    }

    @ParameterizedTest
    @MethodSource("catalogs")
    void replaceWithAnotherLayoutLosesNoWriteThatOvertakesIt(Warehouse shop) {
        String create = "CREATE TABLE live %s AS SELECT 1 id, 'oslo' city".formatted(Warehouse.properties(""));
        String replace =
                "CREATE OR REPLACE TABLE live WITH (partitioned_by = ARRAY['city']) AS SELECT overtaken(id) id, city FROM live";
        shop.run(create);
        Overtaking.next(shop, () -> shop.run("INSERT INTO live VALUES (2, 'lima')"));
        shop.refuses(replace, TRANSACTION_CONFLICT, "replace");
        shop.holds("live", "1 oslo", "2 lima");

        Overtaking.next(shop, () -> shop.run("ALTER TABLE live RENAME TO live_backup", create));
        shop.refuses(
                "CREATE OR REPLACE TABLE live WITH (partitioned_by = ARRAY['city']) AS SELECT overtaken(7) id, 'rome' city",
                TRANSACTION_CONFLICT,
                "replace");
        shop.holds("live", "1 oslo");
        shop.holds("live_backup", "1 oslo", "2 lima");
    }

    /** The version of a time travel is worked out while the statement is analyzed, and so before its write begins. */
    @Test
    void writeDoesNotBeginInTheFolderOfAReplacedTable() {
        METASTORE.run(
                "CREATE TABLE left_behind WITH (location = 'local:///owned/left_behind') AS SELECT 1 id, 'oslo' city",
                "CREATE TABLE one_row %s AS SELECT 1 n".formatted(Warehouse.properties("")));
        String version = "'%s' || substr('', overtaken(1))".formatted(METASTORE.lastCommit("one_row"));
        Overtaking.next(
                METASTORE,
                () -> METASTORE.run(
                        "CREATE OR REPLACE TABLE left_behind WITH (partitioned_by = ARRAY['city']) AS TABLE left_behind"));
        METASTORE.refuses(
                "INSERT INTO left_behind SELECT id + 1, city FROM left_behind, one_row FOR VERSION AS OF " + version,
                TRANSACTION_CONFLICT,
                "replaced");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "partitioned_by = ARRAY['id'], "})
    void replaceLeavesTheEntryOfANewerTableAlone(String layout) {
        String table = "taken_" + layout.length();
        String location = "location = 'local:///owned/%s'".formatted(table);
        METASTORE.run("CREATE TABLE %s WITH (%s) AS SELECT 1 id".formatted(table, location));
        Overtaking.next(
                METASTORE,
                () -> METASTORE.run(
                        "ALTER TABLE %1$s RENAME TO %1$s_backup".formatted(table),
                        "CREATE TABLE %s AS SELECT 'new' text".formatted(table)));
        METASTORE.refuses(
                "CREATE OR REPLACE TABLE %s WITH (%s%s) AS SELECT overtaken(2) id, 3 extra"
                        .formatted(table, layout, location),
                layout.isEmpty() ? HUDI_WRITE_FAILED : TRANSACTION_CONFLICT,
                "renamed");
        METASTORE.holds(table, "new");
        assertThat(entryOf(table)).content().doesNotContain("extra");
    }

    @Test
    void writeToADroppedTableLeavesItsNameFree() throws IOException {
        String create = "CREATE TABLE vanished (id integer) " + Warehouse.properties("");
        SHOP.run(create);
        Overtaking.next(SHOP, () -> SHOP.run("DROP TABLE vanished"));
        SHOP.refuses("INSERT INTO vanished SELECT overtaken(1)", TRANSACTION_CONFLICT, "");
        // This is what a beat after the drop leaves if the coordinator then dies.
        Path heartbeat = SHOP.folder().resolve("vanished/.hoodie/.heartbeat/20260301120000000");
        Files.createDirectories(heartbeat.getParent());
        Files.createFile(heartbeat);
        SHOP.run(create);
        SHOP.holds("vanished");
    }

    @Test
    void noTableIsCreatedInsideAnUnfinishedOne() {
        Overtaking.next(
                METASTORE,
                () -> METASTORE.refuses(
                        "CREATE TABLE inner_one (n int) WITH (location = 'local:///owned/outer/inner')",
                        INVALID_TABLE_PROPERTY,
                        "inside another table"));
        METASTORE.run("CREATE TABLE outer_one WITH (location = 'local:///owned/outer') AS SELECT overtaken(1) n");
        METASTORE.holds("outer_one", "1");
    }

    @Test
    void fieldsAreRecordedInTheirOwnLetterCase() {
        SHOP.run("CREATE TABLE cased (id bigint, meta row(\"updatedAt\" bigint)) "
                + Warehouse.properties("primary_key = ARRAY['id'], ordering_fields = ARRAY['meta.updatedAt']"));
        assertThat(SHOP.snapshot("cased").properties().get("hoodie.table.ordering.fields"))
                .contains("meta.updatedAt");
    }

    @Test
    void columnDoesNotBecomeTheMarkOfDeletedRows() {
        SHOP.run("CREATE TABLE flagged (id bigint, gone boolean) " + Warehouse.properties("primary_key = ARRAY['id']"));
        SHOP.refuses(
                "ALTER TABLE flagged RENAME COLUMN gone TO _hoodie_is_deleted",
                NOT_SUPPORTED,
                "marks a row as deleted");
    }

    @Test
    void readOptimizedNameIsNotReplaced() throws IOException {
        METASTORE.run(
                "CREATE TABLE stale %s AS SELECT 1 id".formatted(Warehouse.properties("")), "UPDATE stale SET id = 2");
        Path entry = entryOf("stale");
        Files.writeString(entry, Files.readString(entry).replace("ro.table\" : \"false", "ro.table\" : \"true"));
        METASTORE.refuses("CREATE OR REPLACE TABLE stale AS TABLE stale", NOT_SUPPORTED, "read-optimized");
    }

    @Test
    void replaceInTheSameFolderGivesTheEntryItsNewPartitions() {
        String create =
                "CREATE OR REPLACE TABLE regrouped WITH (location = 'local:///owned/regrouped', %s) AS SELECT 1 id, %s";
        METASTORE.run(
                create.formatted("partitioned_by = ARRAY['city']", "'oslo' city, 'mon' day"),
                create.formatted(
                        "partitioned_by = ARRAY['day', 'id'], table_type = 'COPY_ON_WRITE'", "'mon' day, 2 n"));
        METASTORE.refuses("SELECT city FROM regrouped", COLUMN_NOT_FOUND, "city");
        assertThat(entryOf("regrouped")).content().doesNotContain("city", "Realtime");
    }

    @Test
    void commentsThatOnlyTheMetastoreHasOutliveChangesOfColumns() throws IOException {
        METASTORE.run("CREATE TABLE described (a int, b int, c int) " + Warehouse.properties(""));
        Path entry = entryOf("described");
        Files.writeString(
                entry, Files.readString(entry).replaceAll("\"name\" : \"([abc])\",", "$0 \"comment\" : \"about $1\","));
        METASTORE.run(
                "ALTER TABLE described RENAME COLUMN b TO d",
                "COMMENT ON COLUMN described.c IS 'new'",
                "ALTER TABLE described ADD COLUMN b int");
        assertThat(METASTORE.rows("DESCRIBE described"))
                .containsExactly("a integer  about a", "b integer  ", "c integer  new", "d integer  about b");
    }

    @Test
    void rollbackBringsTheEntrysColumnsBack() {
        METASTORE.run("CREATE TABLE reverted %s AS SELECT 1 id, 2 amount".formatted(Warehouse.properties("")));
        String before = METASTORE.lastCommit("reverted");
        METASTORE.run(
                "ALTER TABLE reverted RENAME COLUMN amount TO total",
                "ALTER TABLE reverted EXECUTE rollback_to_instant('%s')".formatted(before));
        assertThat(entryOf("reverted")).content().contains("amount").doesNotContain("total");
    }

    private static Path entryOf(String table) {
        return TestLake.shared().root().resolve("entries/shop").resolve(table).resolve(".trinoSchema");
    }

    @Test
    void dropOfALinkKeepsItsTargetUnderTheSchemeOfHadoop() throws IOException {
        Warehouse shop = Warehouse.of("by_file", Map.of("hudi.catalog.warehouse", "file:///by_file"));
        shop.run("CREATE TABLE original %s AS SELECT 1 n".formatted(Warehouse.properties("")));
        Path link = Files.createSymbolicLink(
                shop.folder().resolve("link"), shop.folder().resolve("original"));
        shop.run("DROP TABLE link");
        assertThat(link).doesNotExist();
        shop.holds("original", "1");
    }

    @Test
    void foldersOfOtherFilesAreNeverTaken() throws IOException {
        Path notes = Files.writeString(
                Files.createDirectories(SHOP.folder().resolveSibling("kept/notes"))
                        .resolve("todo.txt"),
                "mine");
        SHOP.refuses("CREATE TABLE kept.notes (n int)", TABLE_ALREADY_EXISTS, "not empty");
        SHOP.refuses("DROP SCHEMA kept CASCADE", SCHEMA_NOT_EMPTY, "notes");
        assertThat(notes).hasContent("mine");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            (t time)                                                        | NOT_SUPPORTED          | Unsupported type for column t
            (m map(int, int))                                               | NOT_SUPPORTED          | keys of a Hudi map
            ("a b" int)                                                     | NOT_SUPPORTED          | 'a b'
            (n int) WITH (primary_key = ARRAY['m'])                         | INVALID_TABLE_PROPERTY | not a column
            (n int, d double) WITH (partitioned_by = ARRAY['d'])            | INVALID_TABLE_PROPERTY | must be varchar
            (n int) WITH (bucket_count = 4)                                 | INVALID_TABLE_PROPERTY | needs a primary_key
            (n int) WITH (table_type = 'mor')                               | INVALID_TABLE_PROPERTY | MERGE_ON_READ or COPY_ON_WRITE
            (n int) WITH (indexes = ARRAY['btree'])                         | INVALID_TABLE_PROPERTY | no index 'btree'
            (n int) WITH (location = 'local:///elsewhere')                  | NOT_SUPPORTED          | can only be
            (n int) WITH (extra_properties = MAP(ARRAY['hoodie.table.version'], ARRAY['6']))             | INVALID_TABLE_PROPERTY | cannot set
            (n int) WITH (extra_properties = MAP(ARRAY['hoodie.parquet.max.file.size'], ARRAY['1GB']))   | INVALID_TABLE_PROPERTY | whole number
            """)
    void badDeclarationIsRefusedAndLeavesNothing(String declaration, StandardErrorCode code, String message) {
        SHOP.refuses("CREATE TABLE refused " + declaration, code, message);
        assertThat(SHOP.files("refused")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "v6_mor_trips",
                "v9_mor_trips",
                "v6_mor_partial_payload",
                "v9_cow_cdc_before_after",
                "v9_mor_composite_key",
                "v9_mor_nested",
                "v9_mor_auto_keys",
                "v9_mor_dms"
            })
    void showCreateTableRecreatesATable(String name) {
        TestTables.unpack(name, SHOP.folder().resolve(name));
        String statement = SHOP.value("SHOW CREATE TABLE " + name);
        TableDefinition original = SHOP.snapshot(name).definition();
        SHOP.run("ALTER TABLE %s EXECUTE enable_writes".formatted(name), "DROP TABLE " + name, statement);
        // Trino prints the names of fields without quotes, and then reads them in lower case.
        assertThat(SHOP.value("SHOW CREATE TABLE " + name)).isEqualToIgnoringCase(statement);
        MergeRules merge = SHOP.snapshot(name).definition().merge();
        assertThat(merge).hasToString(original.merge().toString());
    }
}
