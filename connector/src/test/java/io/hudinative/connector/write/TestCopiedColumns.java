/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static java.util.Locale.ENGLISH;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.hudinative.connector.testing.Warehouse;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.testing.TestTables;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A compaction copies the stored columns that its logs leave as they are. The tables here have two row groups. */
final class TestCopiedColumns {
    private static final Warehouse SHOP = Warehouse.of("copied", Map.of());
    private static final int GROUP_ROWS = 21_000;
    private static final String ROWS = """
            SELECT n AS id, n % 7 AS small, nullif(format('t%s', n % 100), 't0') AS text, 0e0 AS zero, REAL '0' AS half,
                ARRAY[n, NULL] AS list, CAST(ROW(0e0, 'r') AS row(x double, y varchar)) AS pair""";
    private static final List<String> ASSIGNMENTS = List.of(
            "small = small + 100",
            "small = NULL",
            "text = coalesce(text, 'was null')",
            "text = NULL",
            "zero = -zero",
            "zero = nan()",
            "half = -half",
            "list = ARRAY[]",
            "pair = ROW(-pair.x, pair.y)",
            "pair = NULL",
            "id = id");

    private static void create(Warehouse shop, String table) {
        String rows = ROWS + " FROM TABLE(sequence(0, %s)) t (n)".formatted(GROUP_ROWS - 1);
        shop.run(
                "CREATE TABLE %s %s AS %s"
                        .formatted(
                                table,
                                Warehouse.properties("primary_key = ARRAY['id']", "('trino.upkeep', 'false')"),
                                rows),
                "INSERT INTO %s SELECT id + %s, small, text, zero, half, list, pair FROM %1$s"
                        .formatted(table, GROUP_ROWS),
                // A copied column keeps its codec, and so can be told from one that was encoded again.
                "ALTER TABLE %s SET PROPERTIES extra_properties = MAP(ARRAY['hoodie.parquet.compression.codec'], ARRAY['snappy'])"
                        .formatted(table));
    }

    @Test
    void onlyChangedColumnsAreEncodedAgain() throws IOException {
        create(SHOP, "few");
        SHOP.run("UPDATE few SET small = 100, zero = -zero WHERE id IN (0, 9999, %s)".formatted(GROUP_ROWS - 1));
        compact(SHOP, "few");
        assertThat(encodedColumns("few"))
                .containsExactly("_hoodie_commit_time _hoodie_commit_seqno small zero pair", "");
        assertThat(SHOP.rows("SELECT id FROM few WHERE small = 100")).hasSize(3);

        SHOP.run("DELETE FROM few WHERE id = 5", "UPDATE few SET list = NULL WHERE id = " + GROUP_ROWS);
        compact(SHOP, "few");
        assertThat(encodedColumns("few").getFirst()).isEqualTo("_hoodie_commit_time _hoodie_commit_seqno list pair");
        assertThat(encodedColumns("few").getLast()).contains("id small text");
    }

    /** With the small buffer, the logs' rows do not fit in memory. */
    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {"64MB", "10kB"})
    void compactionKeepsEveryValue(String buffer) {
        Warehouse shop =
                Warehouse.of("copied_" + buffer.toLowerCase(ENGLISH), Map.of("hudi.writes.buffer-size", buffer));
        create(shop, "many");
        Random random = new Random(Long.getLong("copy.seed", 1) + buffer.hashCode());
        for (int round = 0; round < 4; round++) {
            for (int log = 0; log < 3; log++) {
                int step = List.of(97, 5000, 30_000).get(random.nextInt(3));
                shop.run("UPDATE many SET %s WHERE id %% %s = %s"
                        .formatted(ASSIGNMENTS.get(random.nextInt(ASSIGNMENTS.size())), step, random.nextInt(step)));
            }
            if (random.nextInt(3) == 0) {
                shop.run("DELETE FROM many WHERE id = " + random.nextInt(2 * GROUP_ROWS));
            }
            compact(shop, "many");
        }
    }

    /** Text tells 0.0 from -0.0, which SQL's comparisons do not. */
    private static void compact(Warehouse shop, String table) {
        String digest = """
                SELECT count(*), to_hex(checksum(format('%s %s %s %s %s %s %s %s %s %s', _hoodie_commit_time, _hoodie_commit_seqno,
                    _hoodie_record_key, id, small, text, zero, half, CAST(list AS json), CAST(pair AS json)))) FROM\s""" + table;
        String before = shop.value(digest);
        shop.run("ALTER TABLE %s EXECUTE compact".formatted(table));
        assertThat(shop.number("SELECT sum(log_files) FROM \"%s$slices\"".formatted(table)))
                .isZero();
        assertThat(shop.value(digest)).isEqualTo(before);
        shop.isValid(table);
    }

    /** Flink, for one, comes without the library that reads zstd. */
    @Test
    void olderTableGetsHudisDefaultCodec() throws IOException {
        TestTables.unpack("v6_mor_flink_planned", SHOP.folder().resolve("zipped"));
        SHOP.run("ALTER TABLE zipped EXECUTE enable_writes(sole_writer => true)", "ALTER TABLE zipped EXECUTE compact");
        assertThat(columnsWith(CompressionCodec.GZIP, "zipped", "north"))
                .singleElement()
                .asString()
                .contains("price");
    }

    private static List<String> encodedColumns(String table) throws IOException {
        return columnsWith(CompressionCodec.SNAPPY, table, "");
    }

    /** Returns, for each row group of the partition's one file, the columns that have the codec. */
    private static List<String> columnsWith(CompressionCodec codec, String table, String partition) throws IOException {
        FileSlice slice =
                Iterables.getOnlyElement(SHOP.snapshot(table).slices(partition).slices());
        byte[] file = Files.readAllBytes(
                SHOP.folder().resolve(table).resolve(slice.firstFile().path()));
        int end = file.length - 2 * Integer.BYTES;
        int length = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(end);
        return Util.readFileMetaData(new ByteArrayInputStream(file, end - length, length)).getRow_groups().stream()
                .map(group -> group.getColumns().stream()
                        .map(ColumnChunk::getMeta_data)
                        .filter(chunk -> chunk.getCodec() == codec)
                        .map(chunk -> chunk.getPath_in_schema().getFirst())
                        .distinct()
                        .collect(joining(" ")))
                .toList();
    }
}
