/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer;

import io.hudinative.writer.TableLayout.Feature;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.hudi.common.config.RecordMergeMode;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.model.OverwriteNonDefaultsWithLatestAvroPayload;
import org.apache.hudi.common.model.PartialUpdateAvroPayload;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.keygen.ComplexAvroKeyGenerator;
import org.apache.hudi.keygen.NonpartitionedAvroKeyGenerator;
import org.apache.hudi.keygen.SimpleAvroKeyGenerator;

/** Spells a {@link TableLayout} as Hudi's settings. Its limits are so low that a few commits reach them. */
final class WriterSettings {
    private final TableLayout layout;
    private final boolean partitioned;

    WriterSettings(TableLayout layout, boolean partitioned) {
        this.layout = layout;
        this.partitioned = partitioned;
    }

    HoodieTableMetaClient.TableBuilder table(String name) {
        HoodieTableMetaClient.TableBuilder table = HoodieTableMetaClient.newTableBuilder()
                .setTableName(name)
                .setTableVersion(layout.version())
                .setTableType(layout.hasLogs() ? HoodieTableType.MERGE_ON_READ : HoodieTableType.COPY_ON_WRITE)
                .setRecordKeyFields(keyFields())
                .setPartitionFields(partitionFields())
                .setOrderingFields(layout.merge().ordered() ? Column.TS.fieldName() : null)
                .setKeyGeneratorClassProp(keyGenerator())
                .setHiveStylePartitioningEnable(layout.has(Feature.HIVE_STYLE_PATHS))
                .setUrlEncodePartitioning(layout.has(Feature.HIVE_STYLE_PATHS));
        return switch (layout.merge()) {
            case COMMIT_TIME -> table.setRecordMergeMode(RecordMergeMode.COMMIT_TIME_ORDERING);
            case EVENT_TIME -> table.setRecordMergeMode(RecordMergeMode.EVENT_TIME_ORDERING);
            case PARTIAL_UPDATE -> table.setPayloadClassName(PartialUpdateAvroPayload.class.getName());
            case NON_DEFAULTS -> table.setPayloadClassName(OverwriteNonDefaultsWithLatestAvroPayload.class.getName());
        };
    }

    HoodieWriteConfig config(HoodieTableMetaClient table, Columns columns) {
        TypedProperties settings = TypedProperties.copy(table.getTableConfig().getProps());
        BiConsumer<String, Comparable<?>> set = (key, value) -> settings.setProperty("hoodie." + key, value.toString());
        set.accept("write.table.version", layout.version());
        set.accept("write.auto.upgrade", false);
        // Version 6 records a payload class, and no mode.
        Optional.ofNullable(table.getTableConfig().getRecordMergeMode())
                .ifPresent(mode -> set.accept("write.record.merge.mode", mode));
        set.accept("datasource.write.recordkey.field", keyFields());
        set.accept("datasource.write.partitionpath.field", partitionFields());
        set.accept("datasource.write.keygenerator.class", keyGenerator());
        set.accept("index.type", layout.has(Feature.BLOOM_LOOKUP) ? "BLOOM" : "SIMPLE");
        set.accept("index.bloom.num_entries", 200);
        set.accept("parquet.compression.codec", layout.has(Feature.UNCOMPRESSED) ? "uncompressed" : "gzip");
        set.accept("logfile.data.block.format", layout.has(Feature.PARQUET_LOGS) ? "parquet" : "avro");

        // Nothing that listens, sleeps or locks across processes.
        set.accept("embed.timeline.server", false);
        set.accept("write.markers.type", "DIRECT");
        set.accept("write.lock.provider", "org.apache.hudi.client.transaction.lock.InProcessLockProvider");
        set.accept("time.generator.max.expected.clock.skew.ms", 1);

        // The Java client would add inserts to a small base file and forget that file's logs.
        set.accept("parquet.small.file.limit", layout.hasLogs() ? 0 : 7000);
        set.accept("copyonwrite.insert.auto.split", false);
        set.accept("copyonwrite.insert.split.size", 40);
        if (layout.has(Feature.SMALL_BLOCKS)) {
            set.accept("parquet.block.size", 1024);
            set.accept("parquet.page.size", 64);
            set.accept("logfile.data.block.max.size", 10_000);
            set.accept("copyonwrite.insert.split.size", 300);
        }

        set.accept("clean.automatic", false);
        set.accept("clean.commits.retained", 1);
        set.accept("clean.failed.writes.policy", layout.has(Feature.LAZY_ROLLBACK) ? "LAZY" : "EAGER");
        set.accept("archive.automatic", false);
        // The metadata table follows these, and archives unasked. So only some tables have them low.
        set.accept("keep.min.commits", layout.has(Feature.SHORT_TIMELINE) ? 2 : 20);
        set.accept("keep.max.commits", layout.has(Feature.SHORT_TIMELINE) ? 3 : 30);
        set.accept("commits.archival.batch", 1);
        set.accept("compact.inline.max.delta.commits", 1);
        set.accept("clustering.plan.strategy.sort.columns", Column.TS.fieldName());

        set.accept("metadata.enable", layout.has(Feature.METADATA_TABLE));
        set.accept("metadata.compact.max.delta.commits", 7);
        set.accept("metadata.index.column.stats.enable", layout.has(Feature.COLUMN_STATS));
        set.accept("metadata.index.column.stats.file.group.count", 1);
        set.accept("metadata.index.bloom.filter.enable", layout.has(Feature.BLOOM_FILTERS));
        set.accept("metadata.index.bloom.filter.file.group.count", 1);
        set.accept("metadata.record.index.enable", layout.has(Feature.RECORD_INDEX));
        set.accept("metadata.record.index.min.filegroup.count", 2);
        set.accept("metadata.record.index.max.filegroup.count", 2);
        return HoodieWriteConfig.newBuilder()
                .withEngineType(EngineType.JAVA)
                .withPath(table.getBasePath().toString())
                .withSchema(columns.avroSchema().toString())
                .withProperties(settings)
                .build();
    }

    private String keyFields() {
        return partitioned && layout.has(Feature.COMPLEX_KEYS) ? "id,part" : "id";
    }

    private String partitionFields() {
        return partitioned ? Column.PART.fieldName() : "";
    }

    private String keyGenerator() {
        if (!partitioned) {
            return NonpartitionedAvroKeyGenerator.class.getName();
        }
        return (layout.has(Feature.COMPLEX_KEYS) ? ComplexAvroKeyGenerator.class : SimpleAvroKeyGenerator.class)
                .getName();
    }
}
