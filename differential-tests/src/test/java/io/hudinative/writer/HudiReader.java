/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.avro.HoodieAvroReaderContext;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaUtils;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.read.HoodieFileGroupReader;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.collection.ClosableIterator;
import org.apache.hudi.metadata.FileSystemBackedTableMetadata;

/** Reads a table with Hudi's file group reader, from a listing of its storage. */
final class HudiReader {
    private final HoodieTableMetaClient table;
    private final Columns columns;

    HudiReader(HoodieTableMetaClient table, Columns columns) {
        this.table = table;
        this.columns = columns;
    }

    List<Row> snapshot() {
        HoodieLocalEngineContext engine = new HoodieLocalEngineContext(table.getStorageConf());
        HoodieTimeline timeline = table.getCommitsAndCompactionTimeline().filterCompletedAndCompactionInstants();
        String latest = timeline.lastInstant().get().requestedTime();
        List<Row> rows = new ArrayList<>();
        try (HoodieTableFileSystemView view =
                HoodieTableFileSystemView.fileListingBasedFileSystemView(engine, table, timeline)) {
            for (String partition : new FileSystemBackedTableMetadata(
                            engine,
                            table.getTableConfig(),
                            table.getStorage(),
                            table.getBasePath().toString())
                    .getAllPartitionPaths()) {
                for (FileSlice slice : view.getLatestMergedFileSlicesBeforeOrOn(partition, latest)
                        .toList()) {
                    read(slice, latest, rows);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return rows;
    }

    private void read(FileSlice slice, String latest, List<Row> rows) throws IOException {
        HoodieSchema schema = HoodieSchemaUtils.addMetadataFields(HoodieSchema.fromAvroSchema(columns.avroSchema()));
        try (HoodieFileGroupReader<IndexedRecord> reader = HoodieFileGroupReader.<IndexedRecord>newBuilder()
                        .withReaderContext(new HoodieAvroReaderContext(
                                table.getStorageConf(), table.getTableConfig(), Option.empty(), Option.empty()))
                        .withHoodieTableMetaClient(table)
                        .withLatestCommitTime(latest)
                        .withFileSlice(slice)
                        .withDataSchema(schema)
                        .withRequestedSchema(schema)
                        .withProps(TypedProperties.copy(table.getTableConfig().getProps()))
                        .build();
                ClosableIterator<IndexedRecord> records = reader.getClosableIterator()) {
            records.forEachRemaining(record -> rows.add(columns.fromAvro((GenericRecord) record)));
        }
    }
}
