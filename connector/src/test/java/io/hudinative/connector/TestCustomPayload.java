/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static io.hudinative.format.HudiErrorCode.HUDI_PAYLOAD_ERROR;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.IntegerType.INTEGER;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.hudinative.connector.testing.Answers;
import io.hudinative.connector.testing.ExpectedRows;
import io.hudinative.connector.testing.PayloadJars;
import io.hudinative.connector.testing.TableEdits;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.SliceRequest;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.context.ReadOptions;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.reader.log.SliceLogs;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.page.RowPlace;
import io.hudinative.reader.payload.PayloadClasses;
import io.trino.Session;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.spi.Page;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.avro.generic.GenericData;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestCustomPayload {
    private static final String TABLE = "v9_mor_custom_payload";
    private static final String PAYLOAD = "io.hudinative.product.payload.AppendingPayload";
    private static final String PROPERTY = "hudi.payload.jar-directory";
    private static final String INITIALIZED = "hudinative.test.initialized";
    private static final String OTHER_CLASSES = """
            package example;

            import org.apache.avro.Schema;
            import org.apache.avro.generic.GenericRecord;
            import org.apache.avro.generic.IndexedRecord;
            import org.apache.hudi.common.model.DefaultHoodieRecordPayload;
            import org.apache.hudi.common.model.OverwriteWithLatestAvroPayload;
            import org.apache.hudi.common.util.Option;

            public class Payloads {
                public static class Stamping extends OverwriteWithLatestAvroPayload {
                    public Stamping(GenericRecord record, Comparable<?> ordering) {
                        super(record, ordering);
                        record.put("total", -1L);
                    }
                }

                public static class EventTime extends DefaultHoodieRecordPayload {
                    public EventTime(GenericRecord record, Comparable<?> ordering) {
                        super(record, ordering);
                    }
                }

                public static class Throwing extends OverwriteWithLatestAvroPayload {
                    public Throwing(GenericRecord record, Comparable<?> ordering) {
                        super(record, ordering);
                    }

                    @Override
                    public Option<IndexedRecord> combineAndGetUpdateValue(IndexedRecord current, Schema schema) {
                        throw new IllegalStateException("no stops allowed");
                    }
                }

                public static class NoPayload {
                    static {
                        System.setProperty("%s", "true");
                    }
                }
            }
            """.formatted(INITIALIZED);

    private static final TestLake LAKE = TestLake.shared();
    private static final Session WITH_JARS =
            TestLake.session().setCatalog("payloads").build();
    private static final AtomicInteger COPIES = new AtomicInteger();

    private final Answers answers = Answers.of(TABLE);

    @BeforeAll
    static void addCatalogs() throws IOException {
        Path work = Files.createDirectory(LAKE.root().resolve("payload-build"));
        Path jar = PayloadJars.build(
                work,
                List.of(
                        TestTables.FOLDER.resolveSibling("tools/src/spark/java/" + PAYLOAD.replace('.', '/') + ".java"),
                        Files.writeString(work.resolve("Payloads.java"), OTHER_CLASSES)));
        Path complete = Files.createDirectory(LAKE.root().resolve("payload-jars"));
        for (Path file : Iterables.concat(List.of(jar), PayloadJars.hudiJars())) {
            Files.copy(file, complete.resolve(file.getFileName()));
        }
        LAKE.addCatalog("payloads", Map.of(PROPERTY, complete.toString()));
        LAKE.addCatalog("payloads_without_hudi", Map.of(PROPERTY, work.toString()));
    }

    @Test
    void mergesAsSparkDoes() {
        answers.snapshot().assertReadFrom(WITH_JARS, LAKE.table(TABLE));
        answers.snapshot().project("total").assertReadFrom(WITH_JARS, TABLE);
        answers.snapshot()
                .assertReadFrom(
                        Session.builder(WITH_JARS)
                                .setCatalogSessionProperty("payloads", "merge_max_memory", "1kB")
                                .setCatalogSessionProperty("payloads", "max_split_size", "2kB")
                                .setCatalogSessionProperty("payloads", "merge_cache_enabled", "false")
                                .build(),
                        TABLE);
    }

    /** The payload drops some keys, so the merged rows do not line up with the keys that it was given. */
    @Test
    void mergedRowHasThePlaceOfARecordOfItsKey() throws IOException {
        Snapshot snapshot = UnpackedTables.latest(TABLE);
        FileSlice slice = UnpackedTables.slices(snapshot).getFirst();
        ColumnReference id = snapshot.definition().column("id");
        List<ColumnReference> columns = List.of(id, RowPlace.LOG_BLOCK.column(), RowPlace.NUMBER.column());
        ReadOptions options = new ReadOptions(ParquetReaderOptions.defaultOptions(), 64 << 20, false, Optional.empty());
        try (PayloadClasses payloads =
                new PayloadClasses(Optional.of(LAKE.root().resolve("payload-jars")))) {
            ReadContext context = ReadContext.unaccounted(snapshot, options, payloads);
            Page rows = SliceReader.open(context, SliceRequest.whole(slice, columns))
                    .collect(Blocks.types(columns));
            List<Integer> fromLogs = IntStream.range(0, rows.getPositionCount())
                    .filter(row -> !rows.getBlock(1).isNull(row))
                    .boxed()
                    .toList();
            try (SliceLogs logs = SliceLogs.open(context, slice, SliceLogs.Access.ALL_RECORDS)) {
                assertThat(fromLogs).isNotEmpty().allSatisfy(row -> {
                    Page keys = logs.blocks()
                            .get((int) BIGINT.getLong(rows.getBlock(1), row))
                            .readAll(List.of(RecordKeyColumn.STORED))
                            .collect(List.of(VARCHAR));
                    assertThat(VARCHAR.getSlice(keys.getBlock(0), (int) BIGINT.getLong(rows.getBlock(2), row))
                                    .toStringUtf8())
                            .isEqualTo(String.valueOf(INTEGER.getInt(rows.getBlock(0), row)));
                });
            }
        }
    }

    @Test
    void filtersFindValuesThatNoFileHolds() {
        // Every file's total is from 10 to 13, and the table has column statistics that say so.
        ExpectedRows sums = answers.snapshot().where("total", total -> total.asLong() > 13);
        assertThat(sums.rows()).isNotEmpty();
        sums.assertReadFrom(WITH_JARS, LAKE.table(TABLE) + " WHERE total > 13");
        answers.snapshot()
                .where("total", total -> total.asLong() == 10)
                .assertReadFrom(WITH_JARS, TABLE + " WHERE total = 10");
        answers.snapshot().where("id", id -> id.asInt() == 9).assertReadFrom(WITH_JARS, TABLE + " WHERE id = 9");
        answers.snapshot()
                .where("route", route -> route.get("stops").size() == 3)
                .assertReadFrom(WITH_JARS, TABLE + " WHERE cardinality(route.stops) = 3");
    }

    @Test
    void isCalledOnlyForKeysWithLogRecords() throws IOException {
        assertThat(LAKE.query(
                                WITH_JARS,
                                "SELECT id FROM %s WHERE total <> -1".formatted(mergedBy("example.Payloads$Stamping")))
                        .getOnlyColumn())
                .containsExactlyInAnyOrder(0, 1, 2);
    }

    @Test
    void subclassOfHudisDefaultPayloadIsToldTheOrderingField() throws IOException {
        // The last write has ts = 90. It loses, but to the rows that were deleted before it.
        assertThat(LAKE.query(
                                WITH_JARS,
                                "SELECT id FROM %s WHERE ts = 90".formatted(mergedBy("example.Payloads$EventTime")))
                        .getOnlyColumn())
                .containsExactly(15);
    }

    @Test
    void withoutTheJarTheErrorNamesClassAndProperty() {
        assertTrinoExceptionThrownBy(() -> LAKE.query("SELECT * FROM " + LAKE.table(TABLE)))
                .hasErrorCode(NOT_SUPPORTED)
                .hasMessageContainingAll(PAYLOAD, PROPERTY);
    }

    @Test
    void baseFilesNeedNoJar() {
        answers.readOptimized()
                .orElseThrow()
                .assertReadFrom(
                        TestLake.session()
                                .setCatalogSessionProperty("hudi", "read_optimized", "true")
                                .build(),
                        LAKE.table(TABLE));
    }

    @Test
    void withoutHudisJarsTheErrorAsksForThem() {
        assertTrinoExceptionThrownBy(() -> LAKE.query("SELECT * FROM payloads_without_hudi.lake." + LAKE.table(TABLE)))
                .hasErrorCode(HUDI_PAYLOAD_ERROR)
                .hasMessageContainingAll(PAYLOAD, PROPERTY, "hudi-common");
    }

    @Test
    void classThatIsNoPayloadIsNeverInitialized() throws IOException {
        String table = mergedBy("example.Payloads$NoPayload");
        assertTrinoExceptionThrownBy(() -> LAKE.query(WITH_JARS, "SELECT * FROM " + table))
                .hasErrorCode(HUDI_PAYLOAD_ERROR)
                .hasMessageContainingAll("example.Payloads$NoPayload", "not a HoodieRecordPayload");
        assertThat(System.getProperty(INITIALIZED)).isNull();
    }

    @ParameterizedTest
    @ValueSource(classes = {HudiPlugin.class, GenericData.class, ArrayList.class})
    void classesOfThePluginAndTheJdkAreNotAvailable(Class<?> type) throws IOException {
        String table = mergedBy(type.getName());
        assertTrinoExceptionThrownBy(() -> LAKE.query(WITH_JARS, "SELECT * FROM " + table))
                .hasErrorCode(NOT_SUPPORTED)
                .hasMessageContainingAll(type.getName(), PROPERTY);
    }

    @Test
    void failureOfThePayloadNamesIt() throws IOException {
        String table = mergedBy("example.Payloads$Throwing");
        assertTrinoExceptionThrownBy(() -> LAKE.query(WITH_JARS, "SELECT * FROM " + table))
                .hasErrorCode(HUDI_PAYLOAD_ERROR)
                .hasMessageContainingAll("example.Payloads$Throwing", "no stops allowed");
    }

    private static String mergedBy(String className) throws IOException {
        String name = "other_payload_" + COPIES.incrementAndGet();
        TableEdits.setProperty(LAKE.copy(TABLE, name), "hoodie.compaction.payload.class", className);
        return name;
    }
}
