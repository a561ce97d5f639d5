/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static com.google.common.collect.MoreCollectors.onlyElement;
import static io.hudinative.format.HudiErrorCode.HUDI_INSTANT_UNAVAILABLE;
import static io.hudinative.format.HudiErrorCode.HUDI_UNSAFE_WRITE;
import static io.trino.spi.StandardErrorCode.CONSTRAINT_VIOLATION;
import static io.trino.spi.StandardErrorCode.INVALID_ARGUMENTS;
import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_CONFLICT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.ZoneOffset.UTC;
import static java.util.Locale.ENGLISH;
import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import com.google.common.collect.Lists;
import io.hudinative.connector.testing.Warehouse;
import io.hudinative.connector.writers.EditedCommits;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.table.KeyGenerator;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.timeline.TimelineClock;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that Spark and Flink made keep their rules when Trino writes to them. */
final class TestAdoptedTables {
    private static final Warehouse SHOP = Warehouse.of("adopted", Map.of());

    @Test
    void tableWithoutALockIsRefusedUntouched() {
        TestTables.unpack("v9_mor_event_time", SHOP.folder().resolve("unshared"));
        List<String> files = SHOP.files("unshared");
        Stream.of(
                        "DELETE FROM unshared",
                        "TRUNCATE TABLE unshared",
                        "DROP TABLE unshared",
                        "ALTER TABLE unshared EXECUTE compact",
                        "ALTER TABLE unshared ADD COLUMN n int")
                .forEach(sql -> SHOP.refuses(sql, HUDI_UNSAFE_WRITE, "EXECUTE enable_writes"));
        SHOP.refuses(
                "ALTER TABLE unshared EXECUTE enable_writes(lock_options => MAP(ARRAY['hoodie.write.lock.provider'], ARRAY['com.example.Lock']))",
                HUDI_UNSAFE_WRITE,
                "com.example.Lock");
        assertThat(SHOP.files("unshared")).isEqualTo(files);
    }

    @Test
    void pendingWriteAndFlinkNeedADeclaration() throws IOException {
        TestTables.unpack("v9_mor_inflight", SHOP.folder().resolve("pending"));
        List<String> rows = SHOP.rows("TABLE pending");
        SHOP.refuses("ALTER TABLE pending EXECUTE enable_writes", HUDI_UNSAFE_WRITE, "is pending");

        Path flink = TestTables.unpack("v9_mor_event_time", SHOP.folder().resolve("flink"));
        Files.writeString(
                Files.createDirectories(flink.resolve(".hoodie/.aux")).resolve("view_storage_conf.properties"), "");
        SHOP.refuses("ALTER TABLE flink EXECUTE enable_writes", HUDI_UNSAFE_WRITE, "Flink ignores a recorded lock");
        SHOP.run(
                "ALTER TABLE flink EXECUTE enable_writes(sole_writer => true)",
                "ALTER TABLE pending EXECUTE enable_writes(sole_writer => true)");
        assertThat(SHOP.rows("TABLE pending")).isEqualTo(rows);
        assertThat(SHOP.snapshot("pending").timeline().instants()).allMatch(TimelineInstant::completed);
    }

    @Test
    void writeOfAJobThatTakesNoLockStopsOurs() throws IOException {
        SHOP.run("INSERT INTO %s VALUES (1, 1, 'a', 'oslo')".formatted(SHOP.orders("disturbed", "COPY_ON_WRITE")));
        Files.createFile(SHOP.folder()
                .resolve("disturbed/.hoodie/timeline/%s.commit.requested"
                        .formatted(InstantTime.of(Instant.now(), UTC))));
        SHOP.refuses("DELETE FROM disturbed", HUDI_UNSAFE_WRITE, "has no heartbeat");
    }

    /** The table's writer was in Chicago in April, and has another offset for a part of each year. */
    @Test
    void instantIsNamedInTheOffsetThatTheWritersHaveNow() throws IOException {
        Path table = TestTables.unpack("v6_mor_event_time", SHOP.folder().resolve("zoned"));
        TimelineInstant april = TimelineInstant.parse(new StoredFile(".hoodie/20240418181357522.commit", 1, 0))
                .orElseThrow();
        Files.writeString(
                table.resolve(TableProperties.PATH),
                "#Properties saved on 2024-04-18T23:13:55.600Z\n#Thu Apr 18 18:13:55 CDT 2024\n");
        TimelineClock clock = new TimelineClock(
                TestTables.access(table).storage(), new TableProperties(Map.of()), Optional.empty(), Optional.empty());
        assertThat(clock.offsetNow(april, Instant.parse("2026-12-31T12:00:00Z")))
                .contains(ZoneOffset.ofHours(-6));
        assertThat(clock.offsetNow(april, Instant.parse("2026-07-01T12:00:00Z")))
                .contains(ZoneOffset.ofHours(-5));
    }

    /** Each row is written anew, some twice, and then compacted. The rows and the change feed must come out as they should. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "v6_mor_trips",
                "v8_mor_trips",
                "v9_mor_trips",
                "v9_cow_secondary_index",
                "v6_cow_cdc_before",
                "v8_cow_cdc_key_only",
                "v9_cow_cdc_before_after",
                "v9_mor_cdc_before",
                "v6_mor_partial_payload",
                "v9_mor_schema_on_read",
                "v9_cow_repeated_keys_index",
                "v9_mor_key_in_two_partitions",
                "v9_mor_bucket_log_only",
                "v8_mor_no_metadata",
                "v6_mor_dms"
            })
    void rowsAreChangedExactly(String name) {
        adopt(name, name);
        String key = SHOP.value("SELECT min(_hoodie_record_key) FROM " + name);
        String column = SHOP.snapshot(name).definition().columns().reversed().stream()
                .filter(not(SHOP.snapshot(name).definition().partitioning().columns()::contains))
                .findFirst()
                .orElseThrow()
                .toString();
        List<String> kept = SHOP.rows("SELECT * FROM %s WHERE _hoodie_record_key <> '%s'".formatted(name, key));
        List<String> deleted =
                SHOP.rows("SELECT 'delete' FROM %s WHERE _hoodie_record_key = '%s'".formatted(name, key));
        int version = SHOP.snapshot(name).properties().version();
        String before = SHOP.lastCommit(name);
        List<String> findings = findings(name);

        SHOP.run("DELETE FROM %s WHERE _hoodie_record_key = '%s'".formatted(name, key));
        assertThat(SHOP.rows("SELECT _change_type FROM TABLE(system.table_changes('shop', '%s', '%s'))"
                        .formatted(name, before)))
                .isEqualTo(deleted);
        SHOP.run("UPDATE %1$s SET %2$s = %2$s".formatted(name, column));
        assertThat(SHOP.rows("TABLE " + name)).isEqualTo(kept);
        SHOP.run("ALTER TABLE %s EXECUTE purge_history".formatted(name));
        assertThat(SHOP.rows("TABLE " + name)).isEqualTo(kept);
        assertThat(SHOP.snapshot(name).properties().version()).isEqualTo(version);
        assertThat(findings(name)).isSubsetOf(findings);
    }

    @ParameterizedTest
    @ValueSource(strings = {"COPY_ON_WRITE", "MERGE_ON_READ"})
    void upsertFollowsPartialUpdates(String type) {
        String table = SHOP.orders(
                "partial_" + type.toLowerCase(ENGLISH),
                type,
                "('hoodie.record.merge.mode', 'CUSTOM')",
                "('hoodie.compaction.payload.class', 'org.apache.hudi.common.model.PartialUpdateAvroPayload')");
        SHOP.run(
                "INSERT INTO %s VALUES (1, 5, 'kept', 'oslo'), (2, 5, NULL, 'oslo')".formatted(table),
                "INSERT INTO %s VALUES (1, 6, NULL, 'oslo'), (2, 1, 'late', 'oslo'), (3, 1, 'new', 'oslo')"
                        .formatted(table),
                "INSERT INTO %s VALUES (3, 2, NULL, 'oslo')".formatted(table));
        SHOP.holds(table, "1 6 kept oslo", "2 5 late oslo", "3 2 new oslo");
        SHOP.run("UPDATE %s SET note = NULL WHERE id = 1".formatted(table));
        SHOP.holds(table, "1 6 null oslo", "2 5 late oslo", "3 2 new oslo");
    }

    @Test
    void truncatedTableKeepsTheSpellingOfItsKeys() throws IOException {
        SHOP.run("CREATE TABLE spelled (id varchar, n integer) " + Warehouse.properties("primary_key = ARRAY['id']"));
        Files.writeString(
                SHOP.folder().resolve("spelled").resolve(TableProperties.PATH),
                KeyGenerator.SPELLING + "=named\n",
                StandardOpenOption.APPEND);
        SHOP.run(
                "TRUNCATE TABLE spelled",
                "INSERT INTO spelled VALUES ('a', 1), ('b', 2)",
                "DELETE FROM spelled WHERE n = 1");
        assertThat(SHOP.rows("SELECT _hoodie_record_key FROM spelled")).containsExactly("id:b");
    }

    @Test
    void lateUpsertThatFillsAValueIsCaptured() {
        SHOP.orders(
                "filled",
                "COPY_ON_WRITE",
                "('hoodie.table.cdc.enabled', 'true')",
                "('hoodie.table.partial.update.mode', 'IGNORE_DEFAULTS')");
        SHOP.run("INSERT INTO filled VALUES (1, 10, NULL, 'oslo'), (2, 10, 'whole', 'oslo')");
        String before = SHOP.lastCommit("filled");
        SHOP.run("INSERT INTO filled VALUES (1, 5, 'late', 'oslo'), (2, 5, 'late', 'oslo')");
        SHOP.holds("filled", "1 10 late oslo", "2 10 whole oslo");
        assertThat(SHOP.rows("SELECT _change_type, id, note FROM TABLE(system.table_changes('shop', 'filled', '%s'))"
                        .formatted(before)))
                .containsExactly("update_postimage 1 late", "update_preimage 1 null");
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_mor_bucket", "v8_mor_consistent_bucket"})
    void bucketsOfUnknownOptionsTakeNoRowsEvenWhenEmpty(String name) {
        adopt(name, name);
        SHOP.run("CREATE TABLE rows_of_%1$s AS TABLE %1$s".formatted(name));
        SHOP.refuses("ALTER TABLE %s EXECUTE optimize".formatted(name), NOT_SUPPORTED, "buckets");
        SHOP.run("TRUNCATE TABLE " + name);
        SHOP.refuses("INSERT INTO %1$s TABLE rows_of_%1$s".formatted(name), NOT_SUPPORTED, "buckets");
    }

    @Test
    void mergeAddsNoRowToBucketsThatInsertRefuses() throws IOException {
        SHOP.run(
                "CREATE TABLE hashed (a bigint, b bigint, n bigint) "
                        + Warehouse.properties("primary_key = ARRAY['a', 'b'], bucket_count = 1"),
                "INSERT INTO hashed VALUES (1, 1, 1), (2, 2, 2), (3, 3, 3)");
        for (String fields : List.of("b,a", "n")) {
            Files.writeString(
                    SHOP.folder().resolve("hashed").resolve(TableProperties.PATH),
                    BucketOptions.HASH_FIELDS + "=" + fields + "\n",
                    StandardOpenOption.APPEND);
            SHOP.refuses(
                    "MERGE INTO hashed USING (VALUES 9) s (k) ON a = k WHEN NOT MATCHED THEN INSERT VALUES (k, 0, 0)",
                    NOT_SUPPORTED,
                    fields.equals("n") ? "buckets on columns" : "hash fields");
            SHOP.run("DELETE FROM hashed WHERE a = " + fields.length());
        }
        assertThat(SHOP.rows("TABLE hashed")).containsExactly("2 2 2");
    }

    @ParameterizedTest
    @CsvSource({
        "v9_mor_no_meta_fields, no meta columns",
        "v9_cow_expression_index, drop_index",
        "v9_mor_dropped_partition_columns, without their partition columns",
        "v9_mor_partitioned_record_index, for each partition",
        "v9_mor_variant, variant"
    })
    void whatCannotBeKeptRightIsRefusedBeforeTheFirstByte(String name, String reason) {
        SHOP.run("ALTER TABLE %s EXECUTE enable_writes"
                .formatted(TestTables.unpack(name, SHOP.folder().resolve(name)).getFileName()));
        List<String> files = SHOP.files(name);
        SHOP.refuses("DELETE FROM " + name, NOT_SUPPORTED, reason);
        assertThat(SHOP.files(name)).isEqualTo(files);
    }

    @Test
    void recordIndexNamesARepeatedKey() {
        adopt("v9_mor_key_in_two_partitions", "twice");
        SHOP.refuses(
                "ALTER TABLE twice EXECUTE create_index('record_index')",
                CONSTRAINT_VIOLATION,
                "more than one row with the record key");
        assertThat(SHOP.files("twice")).noneMatch(path -> path.contains("record_index"));
        assertThat(SHOP.pendingInMetadataTable("twice")).isEmpty();
    }

    /** At table version 6, a build's time in the metadata table is that of the last commit, with a suffix. */
    @Test
    void failedBuildLeavesTheLastCommitInTheMetadataTable() {
        adopt("v6_cow_repeated_in_one_commit", "unbuilt");
        SHOP.run("ALTER TABLE unbuilt EXECUTE create_index('files')", "ALTER TABLE unbuilt ADD COLUMN added int");
        List<String> logs = SHOP.files("unbuilt").stream()
                .filter(path -> path.startsWith(".hoodie/metadata/files/"))
                .toList();
        SHOP.refuses("ALTER TABLE unbuilt EXECUTE create_index('record_index')", CONSTRAINT_VIOLATION, "more than one");
        assertThat(SHOP.files("unbuilt")).containsAll(logs);
        SHOP.isValid("unbuilt");
    }

    /** The rebuild makes no commit, and leaves the same list of indexes. */
    @Test
    void readerNoticesThatTheMetadataTableWasBuiltAnew() {
        adopt("v6_cow_evolve", "relisted");
        String rebuild = "ALTER TABLE relisted EXECUTE create_index('files')";
        SHOP.run(rebuild, "ALTER TABLE relisted ADD COLUMN added int");
        SHOP.isValid("relisted");
        SHOP.run(rebuild);
        SHOP.isValid("relisted");
    }

    /** Hudi 1.0 skips every file that lacks the statistics of a listed column. */
    @Test
    void columnWithoutStatisticsIsNotListed() {
        adopt("v8_mor_commit_time", "wide");
        SHOP.run(
                "ALTER TABLE wide ADD COLUMN huge decimal(20, 2)",
                "ALTER TABLE wide ADD COLUMN small decimal(9, 2)",
                "ALTER TABLE wide EXECUTE create_index('column_stats')");
        assertThat(SHOP.statisticsColumns("wide")).contains("small").doesNotContain("huge");
    }

    /** Hudi 1.0.0 fails on a block header that it does not know, such as the one that goes with positions. */
    @Test
    void logOfVersion8HasNoPositions() throws IOException {
        adopt("v8_mor_commit_time", "unplaced");
        SHOP.run("ALTER TABLE unplaced EXECUTE compact");
        String base =
                SHOP.value("SELECT regexp_extract(\"$path\", '(\\d+)\\.parquet', 1) FROM unplaced ORDER BY id LIMIT 1");
        SHOP.run("DELETE FROM unplaced WHERE id = (SELECT min(id) FROM unplaced)");
        String commit = SHOP.lastCommit("unplaced");
        String log = SHOP.files("unplaced").stream()
                .filter(path -> path.contains(commit + ".log.") && !path.startsWith(".hoodie"))
                .collect(onlyElement());
        assertThat(Files.readString(SHOP.folder().resolve("unplaced").resolve(log), ISO_8859_1))
                .contains(commit)
                .doesNotContain(base);
    }

    /** Hudi takes a running replacecommit with an empty file for a clustering, and fails when it finds no plan. */
    @ParameterizedTest
    @ValueSource(strings = {"v6_mor_trips", "v8_mor_commit_time"})
    void runningOverwriteDoesNotLookLikeAClustering(String source) {
        String table = "emptied_" + source;
        adopt(source, table);
        SHOP.run("TRUNCATE TABLE " + table);
        String name = SHOP.lastCommit(table) + ".replacecommit.inflight";
        assertThat(SHOP.folder()
                        .resolve(table)
                        .resolve(SHOP.snapshot(table).properties().timelineFolder())
                        .resolve(name))
                .content(ISO_8859_1)
                .contains("partitionToWriteStats", "INSERT_OVERWRITE_TABLE");
    }

    /** By default Flink moves a row to another partition, and its job may have said otherwise without leaving a trace. */
    @ParameterizedTest
    @CsvSource({"true, south", "false, south west"})
    void keyOfFlinksIsNeitherRepeatedNorMovedUntilItsScopeIsDeclared(boolean global, String regions) {
        String table = "scoped_" + global;
        TestTables.unpack("v6_mor_flink_planned", SHOP.folder().resolve(table));
        String insert = "INSERT INTO " + table + " (id, region, ts) SELECT *, TIMESTAMP '2025-01-01' FROM (VALUES %s)";
        SHOP.run(
                "ALTER TABLE %s EXECUTE enable_writes(sole_writer => true)".formatted(table),
                insert.formatted("(5, 'west'), (6, 'south')"));
        Stream.of(insert.formatted("(4, 'south')"), insert.formatted("(7, 'south'), (7, 'west')"))
                .forEach(sql -> SHOP.refuses(sql, CONSTRAINT_VIOLATION, "trino.global-keys"));
        String declare =
                "ALTER TABLE %s SET PROPERTIES extra_properties = MAP(ARRAY['trino.global-keys'], ARRAY['%s'])";
        SHOP.refuses(declare.formatted(table, "yes"), INVALID_TABLE_PROPERTY, "true or false");
        SHOP.run(
                declare.formatted(table, global),
                insert.formatted("(4, 'south')"),
                "ALTER TABLE %s EXECUTE compact".formatted(table));
        assertThat(SHOP.rows("SELECT region FROM %s WHERE id = 4".formatted(table)))
                .containsExactly(regions.split(" "));
        assertThat(SHOP.number("SELECT count(DISTINCT id) FROM " + table)).isEqualTo(6);
        SHOP.isValid(table);
    }

    @Test
    void optionsThatSparkHasRemovedReturnWithEnableWrites() throws IOException {
        Path folder = TestTables.unpack("v6_mor_flink_planned", SHOP.folder().resolve("redeclared"));
        byte[] ofHudi = Files.readAllBytes(folder.resolve(TableProperties.PATH));
        String enable = "ALTER TABLE redeclared EXECUTE enable_writes(sole_writer => true%s)";
        SHOP.run(
                enable.formatted(
                        ", lock_options => MAP(ARRAY['hoodie.write.lock.provider', 'hoodie.write.lock.num_retries'], ARRAY['org.apache.hudi.client.transaction.lock.FileSystemBasedLockProvider', '7'])"),
                "ALTER TABLE redeclared SET PROPERTIES extra_properties = MAP(ARRAY['trino.global-keys', 'trino.logs-only'], ARRAY['true', 'false'])");
        Map<String, String> declared = SHOP.snapshot("redeclared").properties().values();

        // Before Hudi 1.1, Spark's CREATE TABLE ... LOCATION leaves only the properties that Hudi itself records.
        Overtaking.next(
                SHOP,
                () -> assertThatNoException()
                        .isThrownBy(() -> Files.write(folder.resolve(TableProperties.PATH), ofHudi)));
        String move = "INSERT INTO redeclared (id, region, ts) VALUES (overtaken(4), 'south', TIMESTAMP '2030-01-01')";
        SHOP.refuses(move, TRANSACTION_CONFLICT, "lock has changed");
        SHOP.refuses(move, HUDI_UNSAFE_WRITE, "names no lock");

        SHOP.run(enable.formatted(""), move);
        assertThat(SHOP.snapshot("redeclared").properties().values()).isEqualTo(declared);
        assertThat(SHOP.rows("SELECT region FROM redeclared WHERE id = 4")).containsExactly("south");
    }

    @Test
    void savedOptionsStayCurrentAfterAnUpgrade() throws IOException {
        String retain =
                "ALTER TABLE %s SET PROPERTIES extra_properties = MAP(ARRAY['hoodie.clean.commits.retained'], ARRAY['%s'])";
        adopt("v6_cow_evolve", "before_upgrade");
        SHOP.run(retain.formatted("before_upgrade", 1));
        Path saved = Path.of(".hoodie/.trino/options.json");
        Path upgraded = TestTables.unpack("v9_mor_event_time", SHOP.folder().resolve("upgraded"));
        byte[] ofHudi = Files.readAllBytes(upgraded.resolve(TableProperties.PATH));
        Files.createDirectories(upgraded.resolve(saved).getParent());
        Files.copy(SHOP.folder().resolve("before_upgrade").resolve(saved), upgraded.resolve(saved));

        SHOP.run("ALTER TABLE upgraded EXECUTE enable_writes");
        assertThat(SHOP.snapshot("upgraded").properties().values()).containsEntry("hoodie.clean.commits.retained", "1");

        SHOP.run(retain.formatted("upgraded", 50));
        Files.write(upgraded.resolve(TableProperties.PATH), ofHudi);
        SHOP.run("ALTER TABLE upgraded EXECUTE enable_writes");
        assertThat(SHOP.snapshot("upgraded").properties().values())
                .containsEntry("hoodie.clean.commits.retained", "50");
    }

    @Test
    void tableOfStreamersNeedsTheLockOfItsJob() throws IOException {
        EditedCommits commits = new EditedCommits(
                TestTables.unpack("v6_cow_evolve", SHOP.folder().resolve("streamed")));
        commits.extraMetadata(0).put("deltastreamer.checkpoint.key", "topic,0:3");
        commits.save();
        SHOP.refuses(
                "ALTER TABLE streamed EXECUTE enable_writes", HUDI_UNSAFE_WRITE, "Streamer ignores a recorded lock");
        SHOP.run(
                "ALTER TABLE streamed EXECUTE enable_writes(lock_options => MAP(ARRAY['hoodie.write.lock.provider'], ARRAY['org.apache.hudi.client.transaction.lock.FileSystemBasedLockProvider']))",
                "DELETE FROM streamed");
        assertThat(SHOP.rows("TABLE streamed")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"v9_cow_index_lost_by_overwrite, record_index", "v9_cow_wrong_stats, column_stats"})
    void indexThatHudiLeftWrongIsRepaired(String name, String index) {
        adopt(name, name);
        assertThat(SHOP.rows("SELECT * FROM TABLE(system.validate('shop', '%s'))".formatted(name)))
                .isNotEmpty();
        SHOP.run("ALTER TABLE %s EXECUTE create_index('%s')".formatted(name, index));
        SHOP.isValid(name);
    }

    /** Hudi's commit names no earlier slice for the first base file of a group that had only logs. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE %s EXECUTE compact WHERE region = 'east'",
                "UPDATE %s SET ts = 0 WHERE region = 'east'"
            })
    void pastOfAGroupOfLogsIsRefusedOnceThoseAreCleaned(String rewrite) {
        String table = "logs_" + rewrite.length();
        adopt("v9_mor_bucket_log_only", table);
        String options = "ALTER TABLE " + table + " SET PROPERTIES extra_properties = split_to_map('%s', ',', '=')";
        SHOP.run(
                options.formatted(
                        "hoodie.keep.min.commits=2,hoodie.keep.max.commits=3,hoodie.clean.commits.retained=1,hoodie.metadata.compact.max.delta.commits=1"));
        String elsewhere = "UPDATE %s SET qty = 1 WHERE region = 'west' AND id = 1".formatted(table);
        String clean = "ALTER TABLE %s EXECUTE clean(retained_commits => 1)".formatted(table);
        SHOP.run(elsewhere, elsewhere, elsewhere, clean);
        String past = SHOP.lastCommit(table);
        assertThat(SHOP.snapshot(table).timeline().writes()).hasSizeLessThan(4);

        SHOP.run(options.formatted("hoodie.keep.max.commits=30"));
        SHOP.run("UPDATE %s SET qty = 1 WHERE id = 2".formatted(table), rewrite.formatted(table), elsewhere, clean);
        SHOP.refuses(
                "SELECT * FROM %s FOR VERSION AS OF '%s'".formatted(table, past), HUDI_INSTANT_UNAVAILABLE, "clean");
        SHOP.refuses(
                "ALTER TABLE %s EXECUTE rollback_to_instant('%s')".formatted(table, past),
                HUDI_INSTANT_UNAVAILABLE,
                "clean");
    }

    /** Among the logs of such a table, Hudi 0.x takes the record with the greatest precombine value, and fails on a null. */
    @ParameterizedTest
    @CsvSource({"5, 0", "NULL, 0", "200, 3"})
    void updateIsNotHiddenFromOldReadersByAnEarlierLog(String ts, int logs) {
        String table = "precombined_" + ts.toLowerCase(ENGLISH);
        adopt("v6_mor_types", table);
        SHOP.run("ALTER TABLE %s ALTER COLUMN ts DROP NOT NULL".formatted(table));
        String key = SHOP.value("SELECT min(k) FROM " + table);
        String update = "UPDATE %s SET ts = %s WHERE k = '" + key + "'";
        SHOP.run(
                "ALTER TABLE %s EXECUTE compact".formatted(table),
                update.formatted(table, 10),
                update.formatted(table, 20),
                update.formatted(table, ts));
        assertThat(SHOP.number("SELECT sum(log_files) FROM \"%s$slices\"".formatted(table)))
                .isEqualTo(logs);
        assertThat(SHOP.value("SELECT ts FROM %s WHERE k = '%s'".formatted(table, key)))
                .isEqualToIgnoringCase(ts);
    }

    /** The table has a delete whose ordering value is below its row's. Hudi 0.x shows no such row, and Hudi 1.2 does. */
    @Test
    void rowThatOldReadersTakeForDeletedIsStoredOnlyByASoleWriter() {
        adopt("v6_mor_order_by_date", "late");
        List<String> rows = SHOP.rows("TABLE late");
        Stream.of("optimize", "compact", "purge_history")
                .forEach(name -> SHOP.refuses("ALTER TABLE late EXECUTE " + name, NOT_SUPPORTED, "Hudi 0.x merges"));
        SHOP.run("ALTER TABLE late EXECUTE enable_writes(sole_writer => true)", "ALTER TABLE late EXECUTE compact");
        assertThat(SHOP.rows("TABLE late")).isEqualTo(rows);
        assertThat(SHOP.number("SELECT sum(log_files) FROM \"late$slices\"")).isZero();
    }

    @Test
    void columnOfATableWithChangeCaptureIsNotRenamed() {
        adopt("v9_cow_cdc_before_after", "captured");
        SHOP.run("ALTER TABLE captured ADD COLUMN remark varchar");
        SHOP.refuses("ALTER TABLE captured RENAME COLUMN remark TO other", NOT_SUPPORTED, "change data capture");
    }

    @ParameterizedTest
    @CsvSource({"10:00, oslo, colon", "us, n/a, slash"})
    void partitionThatSparkCouldNotReadIsRefused(String first, String second, String reason) {
        SHOP.run("CREATE TABLE %s (id bigint, a varchar, b varchar) %s"
                .formatted(
                        reason,
                        Warehouse.properties(
                                "partitioned_by = ARRAY['a', 'b']",
                                "('hoodie.datasource.write.hive_style_partitioning', 'false')",
                                "('hoodie.datasource.write.partitionpath.urlencode', 'false')")));
        SHOP.refuses(
                "INSERT INTO %s VALUES (1, '%s', '%s')".formatted(reason, first, second), INVALID_ARGUMENTS, reason);
    }

    /** Hudi has left faults in the indexes of several of these tables. A finding's file changes with every write. */
    private static List<String> findings(String table) {
        return Lists.transform(
                SHOP.rows("SELECT * FROM TABLE(system.validate('shop', '%s'))".formatted(table)),
                finding -> finding.replaceAll("\\S+(\\.parquet|\\.log\\.)\\S*", ""));
    }

    private static void adopt(String source, String name) {
        TestTables.unpack(source, SHOP.folder().resolve(name));
        SHOP.run(
                "ALTER TABLE %s EXECUTE enable_writes".formatted(name),
                "ALTER TABLE %s SET PROPERTIES extra_properties = map_from_entries(ARRAY[%s])"
                        .formatted(name, Warehouse.NO_WAITS));
    }
}
