/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.key;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.memory.context.AggregatedMemoryContext.newSimpleAggregatedMemoryContext;
import static io.trino.spi.type.TypeUtils.writeNativeValue;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import io.hudinative.format.storage.PartitionPaths;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.KeyGenerator;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.reader.SliceFiles;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.ReadOptions;
import io.hudinative.reader.payload.PayloadClasses;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.NullAndEmptySource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the key generator against the keys and folders that Hudi stored. The test lives here, as it reads rows. */
final class TestKeyGenerator {
    private static final String CLASS = "hoodie.table.keygenerator.class";
    // Hudi changed a row's columns in these and kept its key or folder, or their writer used another generator than
    // they record.
    private static final Set<String> MISLEADING = Set.of(
            "v6_cow_time_folder_left",
            "v6_cow_updated_key",
            "v6_cow_updated_key_record_index",
            "v6_mor_updated_key_bucket",
            "v9_cow_kept_time_partition",
            "v9_cow_merge_inserts_other_key",
            "v9_cow_merged_key_bloom",
            "v9_cow_merged_key_record_index",
            "v9_mor_kept_partition",
            "v9_mor_merged_key",
            "v9_mor_merged_key_record_index");
    private static final Set<String> UNREADABLE = Set.of("v9_cow_hfile", "v9_cow_mixed_formats", "v9_cow_orc");
    private static final Map<String, String> REFUSALS = ImmutableMap.<String, String>builder()
            .put("v6_cow_slash_partitions", "single key field")
            .put("v6_cow_retried_task", "column at")
            .put("v6_cow_synced_day_columns", "column created")
            .put("v6_cow_time_timestamp_zone", "column created")
            .put("v6_cow_timestamp_key", "column at")
            .put("v6_cow_typed_keys", "column seen")
            .put("v6_cow_early_date_keys", "the value")
            .put("v6_mor_changelog", "hive_style_partitioning")
            .put("v6_mor_custom_keygen", "SIMPLE or TIMESTAMP")
            .put("v6_mor_sql_time_partition", "single key field")
            .put("v8_cow_both_key_encodings", "single key field")
            .put("v8_mor_single_complex_key", "single key field")
            .put("v9_cow_early_time_keys", "column since")
            .put("v9_cow_external_files", "hive_style_partitioning")
            .put("v9_cow_time_date_as_seconds", "unit, zone and format")
            .put("v9_mor_changelog", "hive_style_partitioning")
            .put("v9_mor_custom_day_dropped", "unit, zone and format")
            .put("v9_mor_custom_keygen", "unit, zone and format")
            .put("v9_mor_own_keygen", "none of Hudi's own")
            .put("v9_mor_time_timestamp", "unit, zone and format")
            .put("v9_mor_typed_keys", "column seen")
            .put("v9_mor_typed_partitions", "column created")
            .buildOrThrow();

    static Stream<String> tables() {
        return TestTables.names().stream().filter(name -> !UNREADABLE.contains(name));
    }

    @ParameterizedTest
    @MethodSource("tables")
    void spellsWhatHudiStoredOrRefuses(String name) {
        Snapshot snapshot = UnpackedTables.latest(name);
        // Most older tables that record the simple generator do use it, so their rows are checked too.
        Map<String, String> settings =
                snapshot.properties().get(CLASS).orElse("").contains(".Simple")
                        ? Map.of(CLASS, "", "hoodie.table.keygenerator.type", "SIMPLE")
                        : Map.of();
        String refusal = snapshot.properties().version() < 6 ? "version is below 6" : REFUSALS.get(name);
        if (snapshot.definition().partitioning().droppedFromFiles()) {
            refusal = "Cannot tell how";
        }
        if (refusal != null) {
            assertThatThrownBy(() -> misspelled(snapshot, generator(snapshot, settings)))
                    .isInstanceOf(TrinoException.class)
                    .hasMessageContaining(refusal);
        } else if (MISLEADING.contains(name)) {
            assertThat(misspelled(snapshot, generator(snapshot, settings))).isNotEmpty();
        } else {
            assertThat(misspelled(snapshot, generator(snapshot, settings))).isEmpty();
        }
    }

    @Test
    void simpleGeneratorThatAnOldReleaseRecordedIsNotBelieved() {
        assertThatThrownBy(() -> generator(UnpackedTables.latest("v6_cow_keygen_by_type"), Map.of()))
                .hasMessageContaining("can record SimpleKeyGenerator");
    }

    @ParameterizedTest
    @CsvSource({
        "v9_mor_time_timestamp, EPOCHMICROSECONDS, yyyy/MM/dd",
        "v9_mor_custom_keygen, EPOCHMILLISECONDS, yyyy/MM/dd"
    })
    void timeFoldersAreSpelledOnceTheirSettingsAreRecorded(String name, String type, String format) {
        Snapshot snapshot = UnpackedTables.latest(name);
        String prefix = "hoodie.keygen.timebased.";
        Map<String, String> settings = Map.of(
                prefix + "timestamp.type", type, prefix + "output.dateformat", format, prefix + "timezone", "UTC");
        assertThat(misspelled(snapshot, generator(snapshot, settings))).isEmpty();
    }

    @ParameterizedTest
    @NullAndEmptySource
    void keyMustHaveAValue(String key) {
        KeyGenerator generator = generator(UnpackedTables.latest("v9_mor_trips"), Map.of());
        assertThatThrownBy(() -> generator.recordKey(row(key), 0)).hasMessage("The record key [uuid] is null or empty");
    }

    @ParameterizedTest
    @ValueSource(strings = {"..", "a/../../b", "/a", ".", ".hoodie", ".hoodie/metadata"})
    void partitionStaysAmongTheDataFolders(String city) {
        KeyGenerator generator = generator(UnpackedTables.latest("v9_mor_trips"), Map.of());
        assertThatThrownBy(() -> generator.partitionPath(row(city), 0))
                .isInstanceOf(TrinoException.class)
                .hasMessageContaining("is no folder");
    }

    private static Page row(String value) {
        return new Page(writeNativeValue(VARCHAR, value == null ? null : utf8Slice(value)));
    }

    private static KeyGenerator generator(Snapshot snapshot, Map<String, String> settings) {
        Map<String, String> values = new HashMap<>(snapshot.properties().values());
        values.putAll(settings);
        return new KeyGenerator(new TableProperties(values), snapshot.definition());
    }

    /** Each stored key or path that the generator spells otherwise, in all the rows of the table's files. */
    private static List<String> misspelled(Snapshot snapshot, KeyGenerator generator) {
        TableDefinition table = snapshot.definition();
        SliceFiles files = new SliceFiles(new ReadContext(
                snapshot.table(),
                table,
                new ReadOptions(ParquetReaderOptions.defaultOptions(), 64 << 20, false, Optional.empty()),
                newSimpleAggregatedMemoryContext(),
                PayloadClasses.NONE));
        List<String> wrong = new ArrayList<>();
        AtomicInteger count = new AtomicInteger();
        for (FileSlice slice : UnpackedTables.slices(snapshot)) {
            List<ColumnReference> keyColumns = Stream.concat(
                            table.keys().fields().stream(), Stream.of(table.column(MetaColumns.RECORD_KEY)))
                    .toList();
            files.visitStored(slice, keyColumns, Long.MAX_VALUE, rows -> {
                for (int row = 0; row < rows.getPositionCount(); row++) {
                    Block stored = rows.getBlock(keyColumns.size() - 1);
                    Optional<String> key = generator.recordKey(rows, row);
                    if (key.isPresent()
                            && table.keys().stored()
                            && !key.get().equals(VARCHAR.getSlice(stored, row).toStringUtf8())) {
                        wrong.add(key.get() + " is stored as "
                                + VARCHAR.getSlice(stored, row).toStringUtf8());
                    }
                    count.incrementAndGet();
                }
                return true;
            });

            files.visitStored(slice, table.partitioning().columns(), Long.MAX_VALUE, rows -> {
                for (int row = 0; row < rows.getPositionCount(); row++) {
                    String folder = PartitionPaths.folder(generator.partitionPath(rows, row));
                    if (!folder.equals(slice.partition())) {
                        wrong.add(folder + " is stored as " + slice.partition());
                    }
                }
                return true;
            });
        }
        assertThat(count).hasPositiveValue();
        return wrong;
    }
}
