/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.legacy;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.util.Utf8;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.common.model.DefaultHoodieRecordPayload;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieRecordPayload;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.model.OverwriteWithLatestAvroPayload;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.io.HoodieAppendHandle;
import org.apache.hudi.table.HoodieJavaCopyOnWriteTable;

/**
 * The command of bin/legacy-writer. With Hudi 0.10 to 0.13, it writes a table of seven rows at ordering value 1,
 * updates ids 4 to 7 at 5, and deletes ids 1, 2, 3 and 5 at 7 and id 7 at 3. That last delete loses, from Hudi 0.11.
 */
public final class LegacyWriter {
    private static final String PARTITION = "east";
    // Kryo spells text in different ways: one letter, ASCII, other alphabets, and more than 63 chars.
    private static final List<String> KEYS = List.of("a", "ключ", "日本😀", "plain", "é".repeat(70), "kept", "late");

    /** An ordering column: its type, its value in a record, and the Java object that a payload holds for that. */
    private record Ordering(Schema type, IntFunction<?> stored, IntFunction<Comparable<?>> held) {
        static Ordering plain(Schema.Type type, IntFunction<Comparable<?>> value) {
            return new Ordering(Schema.create(type), value, value);
        }

        static Ordering named(String name) {
            return switch (name) {
                case "int" -> plain(Schema.Type.INT, rank -> rank - 10);
                case "long" -> plain(Schema.Type.LONG, rank -> (long) rank << 60);
                case "float" -> plain(Schema.Type.FLOAT, rank -> rank / 10f);
                case "double" -> plain(Schema.Type.DOUBLE, rank -> rank / 10.0);
                case "string" -> plain(Schema.Type.STRING, rank -> "é-" + rank);
                case "utf8" -> plain(Schema.Type.STRING, LegacyWriter::utf8);
                case "decimal" ->
                    new Ordering(
                            LogicalTypes.decimal(10, 2).addToSchema(Schema.create(Schema.Type.BYTES)),
                            rank -> ByteBuffer.wrap(BigDecimal.valueOf(rank * 125L)
                                    .unscaledValue()
                                    .toByteArray()),
                            rank -> BigDecimal.valueOf(rank * 125L, 2));
                case "date" ->
                    new Ordering(
                            LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT)),
                            rank -> 19_000 + rank,
                            rank -> LocalDate.ofEpochDay(19_000 + rank));
                case "timestamp" ->
                    new Ordering(
                            LogicalTypes.timestampMicros().addToSchema(Schema.create(Schema.Type.LONG)),
                            rank -> (1_700_000_000_000L + rank) * 1000,
                            rank -> new Timestamp(1_700_000_000_000L + rank));
                default -> throw new IllegalArgumentException("unknown ordering type " + name);
            };
        }
    }

    private final Configuration hadoop = new Configuration();
    private final HoodieJavaEngineContext context = new HoodieJavaEngineContext(hadoop);
    private final Path folder;
    private final Ordering ordering;
    private final Schema schema;
    private final HoodieWriteConfig config;

    private LegacyWriter(Path folder, Ordering ordering) {
        this.folder = folder;
        this.ordering = ordering;
        this.schema = SchemaBuilder.record("item")
                .fields()
                .requiredInt("id")
                .requiredString("code")
                .requiredString("name")
                .name("ts")
                .type(ordering.type())
                .noDefault()
                .requiredBoolean("_hoodie_is_deleted")
                .requiredString("region")
                .endRecord();
        this.config = HoodieWriteConfig.newBuilder()
                .withPath(folder.toString())
                .withSchema(schema.toString())
                .forTable(folder.getFileName().toString())
                .withProps(Map.of(
                        "hoodie.embed.timeline.server",
                        "false",
                        "hoodie.metadata.enable",
                        "false",
                        "hoodie.write.markers.type",
                        "DIRECT",
                        "hoodie.index.type",
                        "INMEMORY",
                        "hoodie.index.bloom.num_entries",
                        "100",
                        "hoodie.payload.event.time.field",
                        "ts",
                        "hoodie.payload.ordering.field",
                        "ts"))
                .build();
    }

    /** Each argument is a table's folder, whose name ends with its ordering type. */
    public static void main(String[] folders) throws IOException, ReflectiveOperationException {
        for (String folder : folders) {
            new LegacyWriter(
                            Path.of(folder).toAbsolutePath(),
                            Ordering.named(folder.substring(folder.lastIndexOf('_') + 1)))
                    .write();
        }
    }

    private void write() throws IOException, ReflectiveOperationException {
        HoodieTableMetaClient.withPropertyBuilder()
                .setTableType(HoodieTableType.MERGE_ON_READ)
                .setTableName(folder.getFileName().toString())
                .setRecordKeyFields("code")
                .setPartitionFields("region")
                .setPreCombineField("ts")
                .setKeyGeneratorClassProp("org.apache.hudi.keygen.SimpleKeyGenerator")
                .setPayloadClassName(DefaultHoodieRecordPayload.class.getName())
                .initTable(hadoop, folder.toString());
        try (HoodieJavaWriteClient<OverwriteWithLatestAvroPayload> client =
                new HoodieJavaWriteClient<>(context, config)) {
            String instant = client.startCommit();
            String fileId = table().insert(context, instant, records(1, false, 1, 2, 3, 4, 5, 6, 7))
                    .getWriteStatuses()
                    .get(0)
                    .getFileId();
            append(client, fileId, records(5, false, 4, 5, 6, 7));
            List<HoodieRecord<OverwriteWithLatestAvroPayload>> deletes = records(7, true, 1, 2, 3, 5);
            deletes.addAll(records(3, true, 7));
            append(client, fileId, deletes);
        }
    }

    /** The Java client of these releases does not write logs itself, so this drives the handle that Spark's does. */
    private void append(
            HoodieJavaWriteClient<OverwriteWithLatestAvroPayload> client,
            String fileId,
            List<HoodieRecord<OverwriteWithLatestAvroPayload>> records) {
        String instant = client.startCommit();
        HoodieJavaCopyOnWriteTable<OverwriteWithLatestAvroPayload> table = table();
        table.getActiveTimeline()
                .transitionRequestedToInflight(
                        table.getActiveTimeline().lastInstant().get(), Option.empty());
        HoodieAppendHandle<OverwriteWithLatestAvroPayload, ?, ?, ?> log = new HoodieAppendHandle<>(
                config, instant, table, PARTITION, fileId, records.iterator(), context.getTaskContextSupplier());
        log.doAppend();
        List<WriteStatus> written = log.close();
        client.commitStats(
                instant,
                written.stream().map(WriteStatus::getStat).toList(),
                Option.empty(),
                HoodieTimeline.DELTA_COMMIT_ACTION);
    }

    private HoodieJavaCopyOnWriteTable<OverwriteWithLatestAvroPayload> table() {
        HoodieTableMetaClient meta = HoodieTableMetaClient.builder()
                .setConf(hadoop)
                .setBasePath(folder.toString())
                .build();
        return new HoodieJavaCopyOnWriteTable<>(config, context, meta) {};
    }

    private List<HoodieRecord<OverwriteWithLatestAvroPayload>> records(int rank, boolean deleted, int... ids)
            throws ReflectiveOperationException {
        List<HoodieRecord<OverwriteWithLatestAvroPayload>> records = new ArrayList<>();
        // The rows share one object, which Kryo writes once and then refers to.
        Comparable<?> held = ordering.held().apply(rank);
        for (int id : ids) {
            GenericRecord row = new GenericRecordBuilder(schema)
                    .set("id", id)
                    .set("code", KEYS.get(id - 1))
                    .set("name", "v" + rank + "-" + id)
                    .set("ts", ordering.stored().apply(rank))
                    .set("_hoodie_is_deleted", deleted)
                    .set("region", PARTITION)
                    .build();
            // Hudi 0.10's Java client fails to insert the table's own payload. The base file is the same with either.
            OverwriteWithLatestAvroPayload payload = rank == 1
                    ? new OverwriteWithLatestAvroPayload(row, held)
                    : new DefaultHoodieRecordPayload(row, held);
            records.add(newRecord(new HoodieKey(KEYS.get(id - 1), PARTITION), payload));
        }
        return records;
    }

    /** Hudi 0.11 made HoodieRecord abstract. */
    @SuppressWarnings("unchecked")
    private static HoodieRecord<OverwriteWithLatestAvroPayload> newRecord(
            HoodieKey key, OverwriteWithLatestAvroPayload payload) throws ReflectiveOperationException {
        Class<?> type = java.lang.reflect.Modifier.isAbstract(HoodieRecord.class.getModifiers())
                ? Class.forName("org.apache.hudi.common.model.HoodieAvroRecord")
                : HoodieRecord.class;
        return (HoodieRecord<OverwriteWithLatestAvroPayload>)
                type.getConstructor(HoodieKey.class, HoodieRecordPayload.class).newInstance(key, payload);
    }

    /** Avro's decoder reuses a Utf8, so its buffer can be longer than its text. Hashing it fills the cached hash. */
    private static Utf8 utf8(int rank) {
        Utf8 text = new Utf8("é-" + rank + (rank == 3 ? "999" : "")).setByteLength(4);
        if (rank == 7) {
            text.hashCode();
        }
        return text;
    }
}
