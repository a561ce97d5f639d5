/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

import io.hudinative.connector.testing.Warehouse;
import io.hudinative.metadata.properties.TableProperties;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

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
        SHOP.run("ALTER TABLE planned EXECUTE compact");
        // A compaction of which only the plan is left is one that Spark has scheduled.
        String compaction = SHOP.lastCommit("planned");
        for (String path : SHOP.files("planned")) {
            if (path.contains(compaction) && !path.endsWith(".compaction.requested")) {
                Files.delete(SHOP.folder().resolve("planned").resolve(path));
            }
        }
        SHOP.refuses("INSERT INTO planned VALUES 1", TRANSACTION_CONFLICT, "pending compaction");
        SHOP.run("ALTER TABLE planned EXECUTE compact", "INSERT INTO planned VALUES 1");
        SHOP.holds("planned", "1", "2");
    }

    @Test
    void droppingTheRecordIndexLeavesAKeyInOneBaseFile() {
        SHOP.run(
                "CREATE TABLE dropped %s AS SELECT * FROM (VALUES 1, 2) t (id)"
                        .formatted(Warehouse.properties(
                                "primary_key = ARRAY['id']", "('hoodie.parquet.small.file.limit', '0')")),
                "DELETE FROM dropped WHERE id = 1",
                "INSERT INTO dropped VALUES 1",
                "ALTER TABLE dropped EXECUTE drop_index('record_index')");
        assertThat(SHOP.with("read_optimized", "true").rows("TABLE dropped")).containsExactly("1", "2");
    }
}
