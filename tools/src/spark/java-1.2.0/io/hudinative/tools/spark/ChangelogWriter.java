/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.common.config.HoodieMetadataConfig;
import org.apache.hudi.common.model.EventTimeAvroPayload;
import org.apache.hudi.common.model.HoodieAvroRecord;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieOperation;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.config.HoodieIndexConfig;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.index.HoodieIndex;
import org.apache.hudi.io.HoodieAppendHandle;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;
import org.apache.hudi.table.HoodieJavaTable;

/** Writes a table in the layout of Flink's changelog mode, through the append handle that Flink's own extends. */
public final class ChangelogWriter {
    private static final Schema SCHEMA = SchemaBuilder.record("item")
            .fields()
            .requiredInt("id")
            .optionalString("name")
            .optionalLong("ts")
            .optionalString("region")
            .endRecord();

    private ChangelogWriter() {}

    /**
     * Makes one commit, which appends to the one file group of each region.
     *
     * @param changes each is an operation, an id, a name, an ordering value and a region, as in {@code -U 1 a 100 east,
     *     U 1 b 110 east}
     */
    public static String commit(String location, int tableVersion, String changes) throws IOException {
        HadoopStorageConfiguration storage = new HadoopStorageConfiguration(new Configuration());
        if (!Files.exists(Path.of(location))) {
            HoodieTableMetaClient.newTableBuilder()
                    .setTableType(HoodieTableType.MERGE_ON_READ)
                    .setTableName(Path.of(location).getFileName().toString())
                    .setTableVersion(tableVersion)
                    .setRecordKeyFields("id")
                    .setPartitionFields("region")
                    .setOrderingFields("ts")
                    .setPayloadClassName(EventTimeAvroPayload.class.getName())
                    .setKeyGeneratorClassProp("org.apache.hudi.keygen.SimpleAvroKeyGenerator")
                    .initTable(storage, location);
        }
        HoodieWriteConfig config = config(location, tableVersion);
        HoodieJavaEngineContext context = new HoodieJavaEngineContext(storage);
        try (HoodieJavaWriteClient<EventTimeAvroPayload> client = new HoodieJavaWriteClient<>(context, config)) {
            String instant = client.startCommit();
            HoodieJavaTable<EventTimeAvroPayload> table = HoodieJavaTable.create(config, context);
            table.getActiveTimeline().transitionRequestedToInflight(HoodieTimeline.DELTA_COMMIT_ACTION, instant);
            Map<String, List<HoodieRecord<EventTimeAvroPayload>>> byRegion = Stream.of(changes.split(","))
                    .map(ChangelogWriter::change)
                    .collect(Collectors.groupingBy(HoodieRecord::getPartitionPath));
            List<WriteStatus> written = new ArrayList<>();
            byRegion.forEach((region, records) -> {
                HoodieAppendHandle<EventTimeAvroPayload, ?, ?, ?> log = new HoodieAppendHandle<>(
                        config,
                        instant,
                        table,
                        region,
                        "00000000-0000-0000-0000-000000000000",
                        records.iterator(),
                        context.getTaskContextSupplier());
                log.doAppend();
                written.addAll(log.close());
            });
            client.setOperationType(WriteOperationType.UPSERT);
            client.commit(instant, written);
            return instant;
        }
    }

    private static HoodieWriteConfig config(String location, int tableVersion) {
        return HoodieWriteConfig.newBuilder()
                .withPath(location)
                .withSchema(SCHEMA.toString())
                .withWriteTableVersion(tableVersion)
                .withAutoUpgradeVersion(false)
                .withAllowOperationMetadataField(true)
                .withEmbeddedTimelineServerEnabled(false)
                .withIndexConfig(HoodieIndexConfig.newBuilder()
                        .withIndexType(HoodieIndex.IndexType.INMEMORY)
                        .build())
                .withMetadataConfig(
                        HoodieMetadataConfig.newBuilder().enable(false).build())
                .build();
    }

    private static HoodieRecord<EventTimeAvroPayload> change(String text) {
        String[] words = text.strip().split(" ");
        Long ordering = Long.valueOf(words[3]);
        GenericRecord row = new GenericRecordBuilder(SCHEMA)
                .set("id", Integer.valueOf(words[1]))
                .set("name", words[2])
                .set("ts", ordering)
                .set("region", words[4])
                .build();
        return new HoodieAvroRecord<>(
                new HoodieKey(words[1], words[4]),
                new EventTimeAvroPayload(row, ordering),
                HoodieOperation.fromName(words[0]));
    }
}
