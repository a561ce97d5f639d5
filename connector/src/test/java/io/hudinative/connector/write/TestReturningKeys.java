/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.testing.assertions.Assert.assertEventually;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudinative.connector.testing.Warehouse;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Spark's default index finds keys in base files alone, and writes an upsert to each file group that has the key there. So
 * a key that a log has deleted must come back to its old group.
 */
final class TestReturningKeys {
    private static final Warehouse SHOP = Warehouse.of("returning", Map.of());

    /** Makes a table that names no index, as those of Spark's do, and deletes key 1 with a log. Returns the key's group. */
    private static String deleteFromNew(String table, String smallFileLimit) throws IOException {
        SHOP.run("CREATE TABLE %s %s AS SELECT * FROM (VALUES 1, 2) t (id)"
                .formatted(
                        table,
                        Warehouse.properties(
                                "primary_key = ARRAY['id'], indexes = ARRAY['column_stats']",
                                "('hoodie.parquet.small.file.limit', '%s')".formatted(smallFileLimit))));
        Path properties = SHOP.folder().resolve(table).resolve(TableProperties.PATH);
        Files.writeString(properties, Files.readString(properties).replace("hoodie.index.type=GLOBAL_SIMPLE\n", ""));
        String group = groupOfKey(table);
        SHOP.run("DELETE FROM %s WHERE id = 1".formatted(table));
        return group;
    }

    private static String groupOfKey(String table) {
        return SHOP.value("SELECT split_part(_hoodie_file_name, '_', 1) FROM %s WHERE id = 1".formatted(table));
    }

    @Test
    void recordIndexThatSparkDoesNotUseChangesNothing() throws IOException {
        String group = deleteFromNew("indexed", "0");
        // With few keys to look up in an index of some size, a write does not turn to the files.
        SHOP.run(
                "INSERT INTO indexed SELECT CAST(n AS integer) FROM TABLE(sequence(10, 5000)) t (n)",
                "ALTER TABLE indexed EXECUTE create_index('record_index')",
                "INSERT INTO indexed VALUES 1");
        assertThat(groupOfKey("indexed")).isEqualTo(group);
        SHOP.isValid("indexed");
    }

    @Test
    void keyDoesNotLeaveAGroupThatARivalHasChanged() throws IOException {
        String group = deleteFromNew("rivalled", "1000000");
        Overtaking.next(SHOP, () -> SHOP.run("DELETE FROM rivalled WHERE id = 2"));
        SHOP.refuses("INSERT INTO rivalled SELECT overtaken(1)", TRANSACTION_CONFLICT, "same file group");
        SHOP.run("INSERT INTO rivalled VALUES 1");
        assertThat(groupOfKey("rivalled")).isEqualTo(group);
    }

    @Test
    void keyWaitsForThePlannedCompactionOfItsGroup() throws IOException {
        deleteFromNew("planned", "0");
        SHOP.scheduleCompaction("planned");
        SHOP.refuses("INSERT INTO planned VALUES 1", TRANSACTION_CONFLICT, "pending compaction");
        SHOP.run("ALTER TABLE planned EXECUTE compact", "INSERT INTO planned VALUES 1");
        SHOP.holds("planned", "1", "2");
    }

    /** Makes a table with a record index, in which key 1 stands in two base files. */
    static void storeKeyTwice(Warehouse shop, String table) {
        shop.run(
                "CREATE TABLE %s %s AS SELECT * FROM (VALUES 1, 2) t (id)"
                        .formatted(
                                table,
                                Warehouse.properties(
                                        "primary_key = ARRAY['id']", "('hoodie.parquet.small.file.limit', '0')")),
                "DELETE FROM %s WHERE id = 1".formatted(table),
                "INSERT INTO %s VALUES 1".formatted(table));
    }

    /** Leaves the table without its record index, by hiding a base file from the build. */
    static void failToRebuildRecordIndex(Warehouse shop, String table) throws IOException {
        Path base = shop.folder()
                .resolve(table)
                .resolve(shop.files(table).stream()
                        .filter(path -> path.endsWith(".parquet"))
                        .findFirst()
                        .orElseThrow());
        Path hidden = Files.move(base, base.resolveSibling("hidden"));
        assertThatThrownBy(() -> shop.run("ALTER TABLE %s EXECUTE create_index('record_index')".formatted(table)))
                .hasMessageContaining(base.getFileName().toString());
        Files.move(hidden, base);
        // The engine reports the failure before the connector has rolled the build back.
        assertEventually(
                () -> assertThat(shop.snapshot(table).timeline().instants()).allMatch(TimelineInstant::completed));
    }

    private static String indexType(String table) {
        return SHOP.snapshot(table).properties().get("hoodie.index.type").orElseThrow();
    }

    @ParameterizedTest
    @CsvSource({"drop_index, record_index", "drop_index, files", "create_index, files"})
    void losingTheRecordIndexLeavesAKeyInOneBaseFile(String procedure, String index) {
        String table = procedure + "_" + index;
        storeKeyTwice(SHOP, table);
        SHOP.run("ALTER TABLE %s EXECUTE %s('%s')".formatted(table, procedure, index));
        assertThat(SHOP.with("read_optimized", "true").rows("TABLE " + table)).containsExactly("1", "2");
        assertThat(indexType(table)).isEqualTo("GLOBAL_SIMPLE");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    compacted | ALTER TABLE %s EXECUTE compact                      | GLOBAL_SIMPLE
                    written   | INSERT INTO %s VALUES 2                             | GLOBAL_SIMPLE
                    rebuilt   | ALTER TABLE %s EXECUTE create_index('record_index') | RECORD_INDEX
                    """)
    void interruptedRemovalKeepsSparkAwayUntilKeysCanBeFound(String table, String next, String indexType)
            throws IOException {
        storeKeyTwice(SHOP, table);
        failToRebuildRecordIndex(SHOP, table);
        assertThat(indexType(table)).isEqualTo("CLOSED_UNTIL_TRINO_RUNS_COMPACT");
        SHOP.run(next.formatted(table));
        assertThat(indexType(table)).isEqualTo(indexType);
        SHOP.holds(table, "1", "2");
    }

    @Test
    void rollbackDoesNotBringAKeyBackIntoTwoBaseFiles() {
        storeKeyTwice(SHOP, "rolled_back");
        String twice = SHOP.lastCommit("rolled_back");
        SHOP.run(
                "ALTER TABLE rolled_back EXECUTE drop_index('record_index')",
                "ALTER TABLE rolled_back EXECUTE rollback_to_instant('%s')".formatted(twice));
        assertThat(SHOP.with("read_optimized", "true").rows("TABLE rolled_back"))
                .containsExactly("1", "2");
        assertThat(indexType("rolled_back")).isEqualTo("GLOBAL_SIMPLE");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void removalFinishesAPlannedCompactionAndOpensTheTable(int laterUpdates) {
        String table = "left_over_" + laterUpdates;
        storeKeyTwice(SHOP, table);
        SHOP.scheduleCompaction(table);
        SHOP.run(nCopies(laterUpdates, "UPDATE %s SET id = 2 WHERE id = 2".formatted(table))
                .toArray(String[]::new));
        SHOP.run("ALTER TABLE %s EXECUTE drop_index('record_index')".formatted(table));
        assertThat(indexType(table)).isEqualTo("GLOBAL_SIMPLE");
    }
}
