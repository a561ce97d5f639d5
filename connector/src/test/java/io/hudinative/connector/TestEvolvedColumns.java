/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static io.hudinative.format.HudiErrorCode.HUDI_BAD_DATA;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.lang.Math.toIntExact;
import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.hudinative.connector.testing.Answers;
import io.hudinative.connector.testing.ExpectedRows;
import io.hudinative.connector.testing.TestLake;
import io.trino.Session;
import io.trino.filesystem.local.LocalInputFile;
import io.trino.parquet.metadata.ColumnChunkMetadata;
import io.trino.parquet.metadata.ParquetMetadata;
import io.trino.parquet.reader.MetadataReader;
import io.trino.plugin.base.metrics.FileFormatDataSourceStats;
import io.trino.plugin.hive.parquet.MemoryParquetDataSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TestEvolvedColumns {
    private static final Session SESSION = TestLake.session().build();

    private final TestLake lake = TestLake.shared();

    /** The statistics of files and indexes hold these columns under other names, types or units, or not at all. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            v9_mor_nested_schema_on_read  | address.town    | varchar
            v9_mor_nested_schema_on_read  | address.note    | varchar
            v9_mor_nested_schema_on_read  | address.geo.lat | bigint
            v9_mor_type_changes           | double_decimal  | decimal(12, 2)
            v9_mor_type_changes           | string_decimal  | decimal(12, 2)
            v9_mor_type_changes           | decimal_wider   | decimal(24, 4)
            v9_mor_type_changes           | long_string     | varchar
            v9_mor_type_changes           | date_string     | varchar
            v9_mor_type_changes           | string_date     | date
            v8_mor_mislabelled_timestamps | moment          | timestamp(3)
            v8_mor_mislabelled_timestamps | local           | timestamp(3)
            v8_mor_mislabelled_timestamps | nested.moment   | timestamp(3)
            v8_mor_mislabelled_timestamps | micros          | timestamp(6)
            v6_cow_old_calendars          | day             | date
            v6_cow_old_calendars          | moment          | timestamp(6)
            v9_mor_added_defaults         | level           | bigint
            v9_mor_added_defaults         | info.b          | varchar
            v9_mor_added_defaults         | limits.low      | double
            v9_mor_avro_types             | status          | varchar
            v9_mor_avro_types             | either.member1  | varchar
            v9_mor_time_types             | millis          | time(3)
            v9_mor_time_types             | micros          | time(6)
            v9_mor_time_types             | local_millis    | timestamp(3)
            v9_mor_column_writers         | rating          | integer
            """)
    void filterFindsEachValue(String table, String path, String type) {
        ExpectedRows all = Answers.of(table).snapshot();
        String column = path.replaceFirst("\\..*", "");
        String pointer = path.substring(column.length()).replace('.', '/');
        Function<JsonNode, Optional<String>> leaf = value -> Optional.of(value.at(pointer))
                .filter(node -> node.isValueNode() && !node.isNull())
                .map(JsonNode::asText);
        List<Optional<String>> values = all.project(column).rows().stream()
                .map(row -> leaf.apply(row.getFirst()))
                .distinct()
                .toList();
        assertThat(values).hasSizeGreaterThan(1);
        for (Optional<String> value : values) {
            String condition = value.map(text -> "= CAST('%s' AS %s)".formatted(text, type))
                    .orElse("IS NULL");
            all.where(column, row -> leaf.apply(row).equals(value))
                    .project("id")
                    .assertReadFrom(SESSION, "%s WHERE %s %s".formatted(lake.table(table), path, condition));
        }
    }

    @Test
    void nestedFieldsThatAreNotUsedAreNotRead() throws IOException {
        String original = lake.table("v9_mor_nested_schema_on_read");
        // The oldest base file has today's "lat" under the name "lon".
        overwrite(oldestBaseFile(lake.copy(original, "damaged_nested_field")), "address.geo.lon");

        String others = "SELECT id, address.town, address.geo.lon, items FROM ";
        assertThat(lake.query(others + "damaged_nested_field").getMaterializedRows())
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(
                        lake.query(others + original).getMaterializedRows());
        assertTrinoExceptionThrownBy(() -> lake.query("SELECT address.geo.lat FROM damaged_nested_field"))
                .hasErrorCode(HUDI_BAD_DATA);
    }

    private static Path oldestBaseFile(Path table) throws IOException {
        try (Stream<Path> files = Files.list(table)) {
            return files.filter(file -> file.toString().endsWith(".parquet"))
                    .min(comparing(file -> file.toString().replaceFirst(".*_", "")))
                    .orElseThrow();
        }
    }

    private static void overwrite(Path file, String column) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        ParquetMetadata footer = MetadataReader.readFooter(
                new MemoryParquetDataSource(
                        new LocalInputFile(file.toFile()),
                        newSimpleAggregatedMemoryContext(),
                        new FileFormatDataSourceStats()),
                Optional.empty());
        ColumnChunkMetadata chunk = footer.getBlocks().getFirst().columns().stream()
                .filter(candidate -> candidate.getPath().toDotString().equals(column))
                .findFirst()
                .orElseThrow();
        Arrays.fill(
                bytes,
                toIntExact(chunk.getStartingPos()),
                toIntExact(chunk.getStartingPos() + chunk.getTotalSize()),
                (byte) -1);
        Files.write(file, bytes);
    }
}
