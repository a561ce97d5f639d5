/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.hudinative.format.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static io.trino.spi.type.BigintType.BIGINT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Locale.ENGLISH;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.hudinative.commit.index.IndexBuilder;
import io.hudinative.connector.testing.Warehouse;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.ColumnOrder;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.SliceRequest;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.ReadOptions;
import io.hudinative.reader.payload.PayloadClasses;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.block.Block;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The table procedures, and the upkeep that follows a write. */
final class TestProcedures {
    private static final Warehouse SHOP = Warehouse.onCluster("serviced", Map.of("hudi.writes.buffer-size", "50kB"));
    private static final String NO_UPKEEP = "('trino.upkeep', 'false')";

    @Test
    void explainRunsNoProcedure() {
        SHOP.run("INSERT INTO %s VALUES (1, 1, 'a', 'oslo')".formatted(SHOP.orders("explained", "MERGE_ON_READ")));
        String first = SHOP.lastCommit("explained");
        SHOP.run("UPDATE explained SET ts = 2");
        List<String> files = SHOP.files("explained");
        Map<String, String> properties = SHOP.snapshot("explained").properties().values();
        for (String procedure : List.of(
                "enable_writes(sole_writer => true)",
                "drop_index('files')",
                "create_index('record_index')",
                "rollback_to_instant('%s')".formatted(first),
                "compact",
                "optimize",
                "purge_history")) {
            SHOP.run("EXPLAIN ALTER TABLE explained EXECUTE " + procedure);
            assertThat(SHOP.snapshot("explained").properties().values()).isEqualTo(properties);
            assertThat(SHOP.files("explained")).as(procedure).isEqualTo(files);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            inserted | INSERT INTO %s VALUES (2, 1, 'b', 'oslo')
            updated  | UPDATE %s SET ts = 2
            deleted  | DELETE FROM %s
            replaced | CREATE OR REPLACE TABLE %s AS SELECT 1 n
            doubled  | CREATE TABLE %s_too AS SELECT 1 n
            """)
    void explainOfAWriteLeavesNoRowAndNothingPending(String name, String statement) {
        String table = SHOP.orders("never_" + name, "MERGE_ON_READ");
        SHOP.run("INSERT INTO %s VALUES (1, 1, 'a', 'oslo')".formatted(table), "EXPLAIN " + statement.formatted(table));
        SHOP.holds(table, "1 1 a oslo");
        assertThat(SHOP.snapshot(table).timeline().instants()).allMatch(TimelineInstant::completed);
        assertThat(SHOP.files(table + "_too")).isEmpty();
    }

    @Test
    void compactTakesAFilterOnPartitions() {
        SHOP.run(
                "INSERT INTO %s VALUES (1, 1, 'a', 'oslo'), (2, 1, 'b', 'lima')"
                        .formatted(SHOP.orders("compacted", "MERGE_ON_READ")),
                "UPDATE compacted SET note = 'c'");
        List<String> times = SHOP.rows("SELECT id, _hoodie_commit_time FROM compacted");
        SHOP.run("ALTER TABLE compacted EXECUTE compact WHERE city = 'oslo'");
        assertThat(SHOP.rows("SELECT partition_path, log_files FROM \"compacted$slices\""))
                .containsExactly("city=lima 1", "city=oslo 0");
        assertThat(SHOP.rows("SELECT id, _hoodie_commit_time FROM compacted")).isEqualTo(times);
        SHOP.refuses("ALTER TABLE compacted EXECUTE compact WHERE id = 1", NOT_SUPPORTED, "partition columns");
        SHOP.refuses(
                "ALTER TABLE compacted EXECUTE purge_history WHERE city = 'oslo'",
                NOT_SUPPORTED,
                "Only compact and optimize");
        SHOP.holds("compacted", "1 1 c oslo", "2 1 c lima");
    }

    @Test
    void optimizeSortsMoreRowsThanFitInMemory() {
        SHOP.orders("sorted", "MERGE_ON_READ", "('hoodie.parquet.small.file.limit', '0')");
        IntStream.range(0, 3)
                .forEach(part -> SHOP.run(
                        "INSERT INTO sorted SELECT n, n * 7919 %% 1009, 'note', 'oslo' FROM TABLE(sequence(%s, 9000, 3)) t (n)"
                                .formatted(part)));
        SHOP.run("DELETE FROM sorted WHERE id % 10 = 0");
        List<String> rows = SHOP.rows("SELECT *, _hoodie_commit_time FROM sorted");
        SHOP.run("ALTER TABLE sorted EXECUTE optimize(sorted_by => ARRAY['ts'])");
        assertThat(SHOP.rows("SELECT *, _hoodie_commit_time FROM sorted")).isEqualTo(rows);
        Snapshot snapshot = SHOP.snapshot("sorted");
        ReadContext context = ReadContext.unaccounted(
                snapshot,
                new ReadOptions(ParquetReaderOptions.defaultOptions(), 1 << 20, false, Optional.empty()),
                new PayloadClasses(Optional.empty()));
        Block values = SliceReader.open(
                        context,
                        SliceRequest.whole(
                                Iterables.getOnlyElement(
                                        snapshot.slices("city=oslo").slices()),
                                List.of(snapshot.definition().column("ts"))))
                .collect(List.of(BIGINT))
                .getBlock(0);
        assertThat(IntStream.range(0, values.getPositionCount())
                        .mapToObj(position -> BIGINT.getLong(values, position))
                        .toList())
                .hasSize(rows.size())
                .isSorted();
        SHOP.isValid("sorted");
    }

    @Test
    void indexesAreDroppedAndBuiltAndKeysStayGlobal() {
        SHOP.run(
                "INSERT INTO %s VALUES (1, 1, 'a', 'oslo'), (2, 1, 'b$\\', 'lima'), (3, 1, NULL, 'lima')"
                        .formatted(SHOP.orders("indexed", "MERGE_ON_READ")),
                "UPDATE indexed SET ts = 2 WHERE id = 2",
                "ALTER TABLE indexed EXECUTE drop_index('files')",
                "INSERT INTO indexed VALUES (1, 2, 'moved', 'pune')");
        assertThat(SHOP.rows("SELECT name FROM \"indexed$indexes\"")).isEmpty();
        SHOP.refuses("ALTER TABLE indexed EXECUTE create_index('secondary_index_note')", NOT_SUPPORTED, "record_index");
        Stream.of("record_index", "column_stats", "bloom_filters", " Secondary_Index_Note")
                .forEach(index -> SHOP.run("ALTER TABLE indexed EXECUTE create_index('%s')".formatted(index)));
        SHOP.run("INSERT INTO indexed VALUES (3, 2, 'b$\\', 'oslo')");
        assertThat(SHOP.rows("SELECT name FROM \"indexed$indexes\" WHERE state IN ('ready', 'disabled')"))
                .containsExactly(
                        "bloom_filters",
                        "column_stats",
                        "files",
                        "partition_stats",
                        "record_index",
                        "secondary_index_note");
        assertThat(SHOP.rows("SELECT id FROM indexed WHERE note = 'b$\\'")).containsExactly("2", "3");
        assertThat(SHOP.snapshot("indexed").properties().values())
                .containsEntry("hoodie.metadata.record.index.enable", "true");
        SHOP.holds("indexed", "1 2 moved pune", "2 2 b$\\ lima", "3 2 b$\\ oslo");
        SHOP.refuses("ALTER TABLE indexed EXECUTE drop_index('other')", INVALID_PROCEDURE_ARGUMENT, "Its indexes are");
    }

    @Test
    void savepointOutlivesCleaningAndCanBeGoneBackTo() {
        SHOP.run(
                "INSERT INTO %s VALUES (1, 1, 'saved', 'oslo')"
                        .formatted(SHOP.orders("saved", "COPY_ON_WRITE", NO_UPKEEP)),
                "ALTER TABLE saved EXECUTE savepoint");
        String saved = SHOP.lastCommit("saved");
        SHOP.run("UPDATE saved SET note = 'lost'");
        String lost = SHOP.lastCommit("saved");
        IntStream.range(2, 10)
                .forEach(
                        ts -> SHOP.run("INSERT INTO saved VALUES (1, %1$s, 'later', 'oslo'), (%1$s, 1, 'added', 'oslo')"
                                .formatted(ts)));
        SHOP.run("ALTER TABLE saved EXECUTE clean(retained_commits => 2)");
        assertThat(SHOP.files("saved").stream().filter(path -> path.endsWith(".parquet")))
                .hasSize(4);
        SHOP.refuses("SELECT * FROM saved FOR VERSION AS OF '%s'".formatted(lost), HUDI_INSTANT_UNAVAILABLE, "clean");
        SHOP.refuses(
                "ALTER TABLE saved EXECUTE rollback_to_instant('%s')".formatted(lost),
                HUDI_INSTANT_UNAVAILABLE,
                "clean");
        SHOP.run("ALTER TABLE saved EXECUTE rollback_to_instant('%s')".formatted(saved));
        SHOP.holds("saved", "1 1 saved oslo");
        SHOP.run(
                "INSERT INTO saved VALUES (2, 0, 'new', 'lima')",
                "ALTER TABLE saved EXECUTE drop_savepoint('%s')".formatted(saved));
        SHOP.holds("saved", "1 1 saved oslo", "2 0 new lima");
        assertThat(SHOP.snapshot("saved").timeline().savepoints()).isEmpty();
    }

    @Test
    void purgeLeavesADeletedValueInNoFile() throws IOException {
        SHOP.run(
                "CREATE TABLE erased (name varchar, note varchar) "
                        + Warehouse.properties(
                                "primary_key = ARRAY['name'], indexes = ARRAY['column_stats', 'record_index', 'secondary_index_note']",
                                "('hoodie.parquet.compression.codec', 'none')",
                                "('hoodie.table.cdc.enabled', 'true')"),
                "INSERT INTO erased VALUES ('ann', 'plain'), ('zz-secret-name', 'zz-secret-old')",
                "UPDATE erased SET note = 'zz-secret-note' WHERE note > 'z'",
                "INSERT INTO erased VALUES ('bob', 'plain')",
                "DELETE FROM erased WHERE note > 'z'");
        assertThat(filesWith("erased", "zz-secret"))
                .anyMatch(path -> path.endsWith(".parquet"))
                .anyMatch(path -> path.contains("column_stats"))
                .anyMatch(path -> path.contains("record_index"));
        SHOP.run("ALTER TABLE erased EXECUTE purge_history");
        assertThat(filesWith("erased", "zz-secret")).isEmpty();
        SHOP.holds("erased", "ann plain", "bob plain");

        SHOP.run("ALTER TABLE erased EXECUTE savepoint", "DELETE FROM erased WHERE name = 'ann'");
        assertThat(SHOP.rows("ALTER TABLE erased EXECUTE purge_history"))
                .anyMatch(row -> row.matches("old_files_kept_by_savepoint_\\d+ 1"));
    }

    /** Searches the files as they are, and each gzip stream in them, as the blocks of an index are compressed. */
    private static List<String> filesWith(String table, String text) throws IOException {
        List<String> found = new ArrayList<>();
        for (String path : SHOP.files(table)) {
            byte[] bytes = Files.readAllBytes(SHOP.folder().resolve(table).resolve(path));
            String raw = new String(bytes, ISO_8859_1);
            StringBuilder content = new StringBuilder(raw);
            for (int start = raw.indexOf("\037\213\010"); start >= 0; start = raw.indexOf("\037\213\010", start + 1)) {
                content.append(new String(
                        new GZIPInputStream(new ByteArrayInputStream(bytes, start, bytes.length - start))
                                .readAllBytes(),
                        ISO_8859_1));
            }
            if (content.indexOf(text) >= 0) {
                found.add(path);
            }
        }
        return found;
    }

    @ParameterizedTest
    @ValueSource(strings = {"COPY_ON_WRITE", "MERGE_ON_READ"})
    void upkeepBoundsTheTimelineAndTheFiles(String type) {
        Warehouse shop = Warehouse.of("kept_" + type.toLowerCase(ENGLISH), Map.of());
        shop.orders(
                "kept",
                type,
                "('hoodie.keep.min.commits', '4')",
                "('hoodie.keep.max.commits', '5')",
                "('hoodie.clean.commits.retained', '2')",
                "('hoodie.metadata.compact.max.delta.commits', '2')",
                "('hoodie.compact.inline.max.delta.commits', '2')");
        shop.run(
                "INSERT INTO kept VALUES (0, 0, 'gone', 'pune')",
                "TRUNCATE TABLE kept",
                "INSERT INTO kept VALUES (1, 0, 'old', 'lima'), (2, 0, 'a', 'oslo')");
        IntStream.rangeClosed(1, 26)
                .forEach(ts -> shop.run("INSERT INTO kept VALUES (2, %s, 'a', 'oslo')".formatted(ts)));
        shop.holds("kept", "1 0 old lima", "2 26 a oslo");
        assertThat(shop.rows("SELECT error FROM \"kept$history\" WHERE action = 'upkeep'"))
                .isEmpty();
        assertThat(shop.snapshot("kept").timeline().writes()).hasSizeLessThan(8);
        assertThat(shop.files("kept").stream().filter(path -> path.startsWith("city=") && !path.endsWith("_metadata")))
                .hasSizeLessThan(9)
                .noneMatch(path -> path.contains("pune"));
        assertThat(shop.files("kept").stream()
                        .filter(path -> path.matches(".hoodie/metadata/(files|.hoodie/timeline)/[^/]+")))
                .hasSizeLessThan(90);
        assertThat(shop.files("kept")).anyMatch(path -> path.matches(".hoodie/timeline/history/.*_1.parquet"));
        assertThat(shop.with("files_index_enabled", "false").rows("TABLE kept"))
                .containsExactly("1 0 old lima", "2 26 a oslo");
    }

    @Test
    void failureOfUpkeepShowsAndFailsNoWrite() {
        SHOP.run("INSERT INTO %s VALUES (1, 1, 'a', 'oslo')"
                .formatted(SHOP.orders(
                        "neglected", "COPY_ON_WRITE", "('hoodie.clean.policy', 'KEEP_LATEST_FILE_VERSIONS')")));
        assertThat(SHOP.rows("SELECT state, operation, error FROM \"neglected$history\" WHERE action = 'upkeep'"))
                .containsExactly("FAILED clean NOT_SUPPORTED");
        assertThat(SHOP.rows("SELECT upkeep_error FROM system.table_health WHERE table_name = 'neglected'"))
                .containsExactly("clean: NOT_SUPPORTED");
        SHOP.run(
                "ALTER TABLE neglected SET PROPERTIES extra_properties = MAP(ARRAY['hoodie.clean.policy'], ARRAY[''])",
                "DELETE FROM neglected");
        assertThat(SHOP.rows("SELECT error FROM \"neglected$history\" WHERE action = 'upkeep'"))
                .isEmpty();
    }

    @Test
    void brokenTableIsARowOfTheLakesHealth() throws IOException {
        SHOP.run(
                "INSERT INTO %s VALUES (1, 1, 'a', 'oslo')".formatted(SHOP.orders("health_good", "MERGE_ON_READ")),
                "UPDATE health_good SET ts = 2");
        Files.writeString(
                Files.createDirectories(SHOP.folder().resolve("health_broken/.hoodie"))
                        .resolve("hoodie.properties"),
                "hoodie.table.name=x\nhoodie.table.type=COPY_ON_WRITE\nhoodie.table.version=99\n");
        assertThat(SHOP.rows("""
                SELECT table_name, last_write > now() - INTERVAL '1' HOUR, pending_actions, log_files, index_states LIKE '%record_index=ready%', split_part(error, ':', 1)
                FROM system.table_health WHERE table_name LIKE 'health%'"""))
                .containsExactly("health_broken null null null null NOT_SUPPORTED", "health_good true 0 1 true null");
    }

    @Test
    void purgeLeavesNoStatisticsOfAFormerColumn() throws IOException {
        SHOP.run(
                "CREATE TABLE former (id int, email varchar, city varchar) "
                        + Warehouse.properties("primary_key = ARRAY['id'], partitioned_by = ARRAY['city']"),
                "INSERT INTO former VALUES (1, 'ann', 'lima'), (2, 'zz-secret', 'lima')",
                "ALTER TABLE former RENAME COLUMN email TO contact",
                "DELETE FROM former WHERE id = 2",
                "ALTER TABLE former EXECUTE purge_history");
        assertThat(filesWith("former", "zz-secret")).isEmpty();
    }

    /** The delete cannot narrow its partition's range while an earlier write is pending, and the clean leaves nothing to delete. */
    @Test
    void purgeLeavesNoValueInTheRangeOfACleanedPartition() throws IOException {
        SHOP.run("INSERT INTO %s VALUES (1, 1, 'plain', 'oslo'), (2, 1, 'zz-secret', 'oslo')"
                .formatted(SHOP.orders("widened", "COPY_ON_WRITE", NO_UPKEEP)));
        Overtaking.next(SHOP, () -> SHOP.run("DELETE FROM widened WHERE id = 2"));
        SHOP.run(
                "INSERT INTO widened SELECT 3, overtaken(1), 'plain', 'lima'",
                "INSERT INTO widened VALUES (4, 1, 'plain', 'lima')");
        Overtaking.next(SHOP, () -> SHOP.run("ALTER TABLE widened EXECUTE clean(retained_commits => 1)"));
        SHOP.run("INSERT INTO widened SELECT 5, overtaken(1), 'plain', 'pune'");
        assertThat(filesWith("widened", "zz-secret")).anyMatch(path -> path.contains("partition_stats"));
        SHOP.run("ALTER TABLE widened EXECUTE purge_history");
        assertThat(filesWith("widened", "zz-secret")).isEmpty();
        SHOP.holds("widened", "1 1 plain oslo", "3 1 plain lima", "4 1 plain lima", "5 1 plain pune");
    }

    /** A cleaner deletes the statistics only of the columns that are listed at that time. */
    @Test
    void purgeLeavesNoStatisticsOfAFileThatIsGone() throws IOException {
        SHOP.run("INSERT INTO %s VALUES (1, 1, 'plain', 'oslo'), (2, 1, 'zz-secret', 'oslo')"
                .formatted(SHOP.orders("unlisted", "COPY_ON_WRITE", NO_UPKEEP)));
        Path list = SHOP.folder().resolve("unlisted").resolve(IndexBuilder.DEFINITIONS);
        Files.writeString(list, Files.readString(list).replace(",\"note\"", ""));
        assertThat(SHOP.statisticsColumns("unlisted")).doesNotContain("note");
        SHOP.run("DELETE FROM unlisted WHERE id = 2", "ALTER TABLE unlisted EXECUTE purge_history");
        assertThat(filesWith("unlisted", "zz-secret")).isEmpty();
    }

    @Test
    void rollbackOfARenameBringsTheOrderOfTheColumnsBack() {
        SHOP.run("INSERT INTO %s VALUES (1, 1, 'a', 'oslo')".formatted(SHOP.orders("reordered", "COPY_ON_WRITE")));
        String before = SHOP.lastCommit("reordered");
        SHOP.run(
                "ALTER TABLE reordered RENAME COLUMN note TO remark",
                "ALTER TABLE reordered EXECUTE rollback_to_instant('%s')".formatted(before),
                "INSERT INTO reordered VALUES (2, 1, 'b', 'lima')");

        assertThat(SHOP.rows("SELECT id, note, city FROM reordered")).containsExactly("1 a oslo", "2 b lima");
        SHOP.isValid("reordered");
    }

    @Test
    void optimizeLeavesBucketsOfHighNumbersAlone() {
        SHOP.run("CREATE TABLE many %s AS SELECT BIGINT '12345' id"
                .formatted(Warehouse.properties("primary_key = ARRAY['id'], bucket_count = 100000")));
        SHOP.refuses("ALTER TABLE many EXECUTE optimize(sorted_by => ARRAY['id'])", NOT_SUPPORTED, "buckets");
    }

    @Test
    void rollbackOfAReplaceBringsTheOrderOfTheColumnsBack() {
        String plain = Warehouse.properties("");
        SHOP.run("CREATE TABLE swapped %s AS SELECT 'from' origin, 'to' goal".formatted(plain));
        String before = SHOP.lastCommit("swapped");
        SHOP.run("CREATE OR REPLACE TABLE swapped %s AS SELECT goal, origin FROM swapped".formatted(plain));
        SHOP.holds("swapped", "to from");
        assertThat(SHOP.rows("SELECT * FROM swapped FOR VERSION AS OF '%s'".formatted(before)))
                .containsExactly("from to");
        SHOP.run(
                "ALTER TABLE swapped EXECUTE rollback_to_instant('%s')".formatted(before),
                "INSERT INTO swapped VALUES ('a', 'b')");
        assertThat(SHOP.rows("SELECT origin FROM swapped")).containsExactly("a", "from");
        assertThat(SHOP.snapshot("swapped").properties().get(ColumnOrder.PROPERTY))
                .contains("origin,goal");
    }

    @Test
    void orderOfAReplaceThatSparkUndidStaysAwayAfterArchival() throws IOException {
        String brief = Warehouse.properties(
                "table_type = 'COPY_ON_WRITE'",
                "('hoodie.keep.max.commits', '3')",
                "('hoodie.keep.min.commits', '2')",
                "('hoodie.clean.commits.retained', '1')",
                "('hoodie.metadata.compact.max.delta.commits', '1')");
        SHOP.run(
                "CREATE TABLE undone %s AS SELECT 'from' origin, 'to' goal".formatted(brief),
                "CREATE OR REPLACE TABLE undone %s AS SELECT goal, origin FROM undone".formatted(brief));
        String kept = SHOP.lastCommit("undone");
        SHOP.run("CREATE OR REPLACE TABLE undone %s AS SELECT origin, goal FROM undone".formatted(brief));
        // Spark's rollback leaves hoodie.properties as it is.
        Path properties = SHOP.folder().resolve("undone").resolve(TableProperties.PATH);
        String afterReplace = Files.readString(properties);
        SHOP.run("ALTER TABLE undone EXECUTE rollback_to_instant('%s')".formatted(kept));
        Files.writeString(properties, afterReplace);

        for (int commit = 0; commit < 6; commit++) {
            SHOP.run("INSERT INTO undone VALUES ('to', 'from')");
        }
        assertThat(SHOP.snapshot("undone").timeline().writes()).hasSizeLessThan(6);
        assertThat(SHOP.rows("SELECT DISTINCT origin, goal FROM undone")).containsExactly("from to");
    }

    @Test
    void purgeDoesNotPassOverADeleteThatFollowedTheCompactionsPlan() throws IOException {
        SHOP.run(
                "INSERT INTO %s VALUES (1, 1, 'plain', 'oslo'), (2, 1, 'zz-secret', 'oslo')"
                        .formatted(SHOP.orders("overlapped", "MERGE_ON_READ", NO_UPKEEP)),
                "UPDATE overlapped SET ts = 2 WHERE id = 1");
        Overtaking.next(SHOP, () -> SHOP.scheduleCompaction("overlapped"));
        SHOP.run("DELETE FROM overlapped WHERE id = overtaken(2)");
        SHOP.refuses("ALTER TABLE overlapped EXECUTE purge_history", TRANSACTION_CONFLICT, "again");
        SHOP.run("ALTER TABLE overlapped EXECUTE purge_history");
        assertThat(filesWith("overlapped", "zz-secret")).isEmpty();
    }

    @Test
    void purgeLeavesNoValueInAnIndexThatIsNotListed() throws IOException {
        SHOP.run("INSERT INTO %s VALUES (1, 1, 'plain', 'oslo'), (2, 1, 'zz-secret', 'oslo')"
                .formatted(SHOP.orders("abandoned", "COPY_ON_WRITE")));
        // A build that dies before its last step leaves hoodie.properties as it was.
        Path properties = SHOP.folder().resolve("abandoned").resolve(TableProperties.PATH);
        String before = Files.readString(properties);
        SHOP.run("ALTER TABLE abandoned EXECUTE create_index('secondary_index_note')");
        Files.writeString(properties, before);

        SHOP.run("DELETE FROM abandoned WHERE id = 2", "ALTER TABLE abandoned EXECUTE purge_history");
        assertThat(filesWith("abandoned", "zz-secret")).isEmpty();
        SHOP.holds("abandoned", "1 1 plain oslo");
    }

    @ParameterizedTest
    @ValueSource(strings = {"drop_index", "rollback_to_instant"})
    void noPlanOfTheMetadataTableOutlivesItsFiles(String procedure) throws IOException {
        String table = SHOP.orders(
                "replanned_" + procedure,
                "COPY_ON_WRITE",
                NO_UPKEEP,
                "('hoodie.metadata.compact.max.delta.commits', '1')");
        SHOP.run("INSERT INTO %s VALUES (1, 1, 'a', 'oslo')".formatted(table));
        String argument = procedure.equals("drop_index") ? "column_stats" : SHOP.lastCommit(table);
        SHOP.run(
                "INSERT INTO %s VALUES (1, 2, 'b', 'oslo')".formatted(table),
                "ALTER TABLE %s EXECUTE clean".formatted(table));
        deleteFiles(table, ".hoodie/metadata/.hoodie/timeline/.*\\.commit");

        SHOP.run("ALTER TABLE %s EXECUTE %s('%s')".formatted(table, procedure, argument));
        assertThat(SHOP.pendingInMetadataTable(table)).isEmpty();
        SHOP.holds(table, procedure.equals("drop_index") ? "1 2 b oslo" : "1 1 a oslo");
    }

    @Test
    void savepointIsNotMadeOfFilesThatAPendingCleanDeletes() throws IOException {
        SHOP.run(
                "INSERT INTO %s VALUES (1, 1, 'a', 'oslo')".formatted(SHOP.orders("late", "COPY_ON_WRITE", NO_UPKEEP)));
        String first = SHOP.lastCommit("late");
        SHOP.run(
                "UPDATE late SET ts = 2",
                "UPDATE late SET ts = 3",
                "ALTER TABLE late EXECUTE clean(retained_commits => 1)");
        deleteFiles("late", ".hoodie/timeline/.*\\.clean");
        SHOP.refuses("ALTER TABLE late EXECUTE savepoint('%s')".formatted(first), TRANSACTION_CONFLICT, "clean");
        SHOP.run("ALTER TABLE late EXECUTE savepoint", "ALTER TABLE late EXECUTE clean");
    }

    private static void deleteFiles(String table, String pattern) throws IOException {
        List<String> paths =
                SHOP.files(table).stream().filter(path -> path.matches(pattern)).toList();
        assertThat(paths).isNotEmpty();
        for (String path : paths) {
            Files.delete(SHOP.folder().resolve(table).resolve(path));
        }
    }
}
