/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.reflect.Reflection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.common.model.HoodieAvroIndexedRecord;
import org.apache.hudi.common.model.HoodieEmptyRecord;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieOperation;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieRecordLocation;
import org.apache.hudi.common.model.HoodieTimelineTimeZone;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.keygen.KeyGenerator;
import org.apache.hudi.keygen.factory.HoodieAvroKeyGeneratorFactory;
import org.apache.hudi.metadata.HoodieMetadataPayload;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;

/**
 * Writes one table with Hudi's Java client. Table services run only when they are called, and the folder is a whole
 * table between any two calls. Instants are named by their requested times.
 */
public final class HudiWriter {
    // Held, because the level is lost with the last reference to a logger.
    private static final Logger APACHE_LOG = Logger.getLogger("org.apache");
    public static final int BUCKETS = 2;

    static {
        APACHE_LOG.setLevel(Level.OFF);
        // HoodieMetadataPayload compares its schema by identity. Writes fail if a compaction interns an equal schema
        // before this class is initialized.
        Reflection.initialize(HoodieMetadataPayload.class);
    }

    private final HadoopStorageConfiguration storage = new HadoopStorageConfiguration(new Configuration());
    private final Path folder;
    private final TableLayout layout;
    private final WriterSettings settings;
    private Columns columns;

    /** A write whose files are all there, and which is not committed. */
    public record PendingWrite(
            String instant, Columns columns, WriteOperationType operation, List<WriteStatus> statuses) {}

    private interface ClientCall<T> {
        T apply(HoodieJavaWriteClient<IndexedRecord> client) throws IOException;
    }

    /** Creates the table, with no commit, unless it is there. */
    public HudiWriter(Path folder, TableLayout layout, Columns columns) {
        this.folder = folder;
        this.layout = layout;
        this.columns = columns;
        this.settings = new WriterSettings(layout, columns.types().containsKey(Column.PART));
        try {
            if (!Files.exists(folder.resolve(".hoodie"))) {
                settings.table(folder.getFileName().toString()).initTable(storage, folder.toString());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public HudiWriter withHadoopSettings(Map<String, String> values) {
        values.forEach(storage::set);
        return this;
    }

    /** One client does it all, because under optimistic concurrency another would take each earlier commit for a rival. */
    public String write(Batch batch) {
        return call(batch.columns(), client -> commit(client, begin(client, batch)));
    }

    public PendingWrite begin(Batch batch) {
        return call(batch.columns(), client -> begin(client, batch));
    }

    private PendingWrite begin(HoodieJavaWriteClient<IndexedRecord> client, Batch batch) throws IOException {
        List<HoodieRecord<IndexedRecord>> records = records(batch, client.getConfig());
        String instant = client.startCommit();
        List<WriteStatus> statuses = layout.storage() == TableLayout.Storage.LOG_BUCKETS
                ? appendToBuckets(client, records, instant)
                : switch (batch.operation()) {
                    case INSERT -> client.insert(records, instant);
                    case UPSERT -> client.upsert(records, instant);
                    case DELETE ->
                        client.delete(new ArrayList<>(Lists.transform(records, HoodieRecord::getKey)), instant);
                };
        statuses.forEach(
                status -> checkState(!status.hasErrors(), "Hudi did not write some rows: %s", status.getErrors()));
        return new PendingWrite(instant, batch.columns(), client.getOperationType(), statuses);
    }

    public void commit(PendingWrite write) {
        call(write.columns(), client -> commit(client, write));
    }

    private String commit(HoodieJavaWriteClient<IndexedRecord> client, PendingWrite write) {
        client.setOperationType(write.operation());
        checkState(client.commit(write.instant(), write.statuses()), "Hudi did not commit %s", write.instant());
        columns = write.columns();
        return write.instant();
    }

    /** Leaves the table as a writer does that dies between the metadata table's commit and the table's own. */
    public void commitToMetadataTableOnly(PendingWrite write) {
        Columns before = columns;
        // A commit ends by deleting its markers. The dead writer's must stay, or their rollback leaves logs behind.
        Path markers = folder.resolve(".hoodie/.temp").resolve(write.instant());
        Path keptMarkers = folder.resolve(".hoodie/.kept-markers");
        moveIfPresent(markers, keptMarkers);
        commit(write);
        moveIfPresent(keptMarkers, markers);
        columns = before;
        HoodieTableMetaClient table = table();
        HoodieInstant completed = table.getActiveTimeline()
                .filter(instant -> instant.requestedTime().equals(write.instant()))
                .firstInstant()
                .get();
        table.getActiveTimeline().deleteInstantFileIfExists(completed);
    }

    private static void moveIfPresent(Path from, Path to) {
        try {
            if (Files.exists(from)) {
                Files.move(from, to);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Does nothing if the instant has been rolled back already. */
    public void rollBack(String instant) {
        call(columns, client -> client.rollback(instant));
    }

    /** Plans a compaction of every file group that has logs. Returns empty if there is no such group. */
    public Optional<String> scheduleCompaction() {
        return call(columns, client -> client.scheduleCompaction(Option.empty()).toJavaOptional());
    }

    public void compact(String plannedInstant) {
        call(columns, client -> client.compact(plannedInstant, true));
    }

    /** Rewrites every file group. */
    public Optional<String> cluster() {
        return call(columns, client -> {
            Optional<String> plan = client.scheduleClustering(Option.empty()).toJavaOptional();
            plan.ifPresent(instant -> client.cluster(instant, true));
            return plan;
        });
    }

    /** Runs the compactions and clusterings that a dead writer left. */
    public void finishPendingServices() {
        table().getActiveTimeline()
                .filterPendingCompactionTimeline()
                .getInstants()
                .forEach(instant -> compact(instant.requestedTime()));
        table().getActiveTimeline()
                .filterPendingClusteringTimeline()
                .getInstants()
                .forEach(instant -> call(columns, client -> client.cluster(instant.requestedTime(), true)));
    }

    public void clean() {
        call(columns, HoodieJavaWriteClient::clean);
    }

    public void archive() {
        call(columns, client -> {
            client.archive();
            return client;
        });
    }

    public String lastCommit() {
        return table().getCommitsTimeline()
                .filterCompletedInstants()
                .lastInstant()
                .get()
                .requestedTime();
    }

    /** The latest snapshot, as Hudi's own reader has it. */
    public List<Row> readWithHudi() {
        return new HudiReader(table(), columns).snapshot();
    }

    private List<HoodieRecord<IndexedRecord>> records(Batch batch, HoodieWriteConfig config) throws IOException {
        KeyGenerator keys = HoodieAvroKeyGeneratorFactory.createKeyGenerator(config.getProps());
        Schema schema = batch.columns().avroSchema();
        List<HoodieRecord<IndexedRecord>> records = new ArrayList<>();
        for (Batch.Change change : batch.changes()) {
            GenericRecord values = batch.columns().toAvro(schema, change.row(), change.delete());
            HoodieKey key = keys.getKey(batch.columns().toAvro(schema, change.keyedAs(), change.delete()));
            records.add(
                    batch.operation() == Batch.Operation.DELETE
                            ? new HoodieEmptyRecord<>(
                                    key, HoodieOperation.DELETE, 0, HoodieRecord.HoodieRecordType.AVRO)
                            : new HoodieAvroIndexedRecord(key, values));
        }
        return records;
    }

    private static List<WriteStatus> appendToBuckets(
            HoodieJavaWriteClient<IndexedRecord> client, List<HoodieRecord<IndexedRecord>> records, String instant) {
        for (HoodieRecord<IndexedRecord> record : records) {
            int bucket = (List.of(record.getRecordKey()).hashCode() & Integer.MAX_VALUE) % BUCKETS;
            // A bucket's file id is a UUID whose first eight digits are its number.
            String fileId = "%08d%s-0"
                    .formatted(
                            bucket,
                            UUID.nameUUIDFromBytes(record.getPartitionPath().getBytes(UTF_8))
                                    .toString()
                                    .substring(8));
            record.unseal();
            record.setCurrentLocation(new HoodieRecordLocation(instant, fileId));
            record.seal();
        }
        client.transitionInflight(instant);
        return client.upsertPreppedRecords(records, instant);
    }

    private <T> T call(Columns schema, ClientCall<T> call) {
        HoodieTableMetaClient table = table();
        InstantClock.setZone(table.getTableConfig().getTimelineTimezone());
        try (HoodieJavaWriteClient<IndexedRecord> client =
                new HoodieJavaWriteClient<>(new HoodieJavaEngineContext(storage), settings.config(table, schema))) {
            return call.apply(client);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            InstantClock.setZone(HoodieTimelineTimeZone.LOCAL);
        }
    }

    private HoodieTableMetaClient table() {
        return HoodieTableMetaClient.builder()
                .setConf(storage)
                .setBasePath(folder.toString())
                .build();
    }
}
