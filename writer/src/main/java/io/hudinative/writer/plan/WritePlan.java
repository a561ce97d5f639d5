/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.plan;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static java.util.Locale.ENGLISH;

import com.google.common.collect.Maps;
import io.hudinative.commit.index.FileIndexes;
import io.hudinative.commit.index.IndexType;
import io.hudinative.commit.lock.LockKeys;
import io.hudinative.commit.write.Write;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.ExactKeys;
import io.hudinative.metadata.snapshot.SchemaResolver;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.CommittedInstants;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.format.CompressionCodec;

/**
 * All that the tasks of one write need to know. The coordinator makes it, and it travels to the workers as JSON.
 *
 * @param avro the schema that the commit will record, which {@code definition} describes
 * @param base the commits that the statement reads, or empty if the table is new or is replaced as a whole
 * @param exactKeys whether {@link ExactKeys} holds for those commits
 * @param statistics the columns of which each file's range is recorded
 * @param indexes the record index and the secondary indexes
 */
public record WritePlan(
        InstantTime time,
        Action action,
        WriteMode mode,
        TableProperties properties,
        TableDefinition definition,
        String avro,
        Optional<CommittedInstants> base,
        boolean exactKeys,
        Optional<BucketOptions> buckets,
        List<ColumnReference> statistics,
        List<KeyIndex> indexes) {
    public static final long SMALL_FILE_BYTES = 100 << 20;

    public Optional<KeyIndex> recordIndex() {
        return indexes.stream().filter(index -> index.column().isEmpty()).findFirst();
    }

    public List<KeyIndex> secondaryIndexes() {
        return indexes.stream().filter(index -> index.column().isPresent()).toList();
    }

    public boolean keyed() {
        return !definition.keys().fields().isEmpty();
    }

    /** Whether a key names one row of the whole table. With Hudi's other indexes it names one row of a partition. */
    public boolean globalKeys() {
        return buckets.isEmpty() && (recordIndex().isPresent() || new IndexType(properties).global());
    }

    /** Whether the record index can name each row. With buckets a key can lie in several partitions, and it names only one. */
    public boolean indexesEveryRow() {
        return recordIndex().isPresent()
                && (globalKeys() || definition.partitioning().parts().isEmpty());
    }

    /**
     * Whether a key that a log has deleted must come back to its old file group. Hudi's indexes other than the record index
     * still find it in that group's base file, and Spark would then write an upsert to both groups.
     */
    public boolean keysReturnHome() {
        return keyed() && !new IndexType(properties).usesRecordIndex();
    }

    public TrinoOptions options() {
        return new TrinoOptions(properties);
    }

    /** Whether the write keeps to {@link TrinoOptions#logsOnly}. An overwrite makes base files, as Flink's does. */
    public boolean logsOnly() {
        return action == Action.DELTACOMMIT && keyed() && options().logsOnly();
    }

    /** Whether a new row may go into a log. With buckets every engine finds it there, but Hudi's indexes of keys would not take it. */
    public boolean logsInserts() {
        return logsOnly() || (buckets.isPresent() && indexes.isEmpty());
    }

    /** Whether a new version of a row takes some of its values from the old one. */
    public boolean upsertsPartly() {
        return mode == WriteMode.UPSERT && definition.merge().fill() != MergeRules.Fill.NONE;
    }

    /** Whether the statement may hold several versions of a row, of which the one with the greatest ordering value wins. */
    public boolean combinesRows() {
        return (mode == WriteMode.UPSERT || mode == WriteMode.OVERWRITE)
                && definition.merge().fill() == MergeRules.Fill.NONE
                && definition.merge().payloadClass().isEmpty();
    }

    /** Returns the size below which a file group takes new rows. */
    public long smallFileBytes() {
        return properties.number("hoodie.parquet.small.file.limit", SMALL_FILE_BYTES);
    }

    public long largestFileBytes() {
        return largestFileBytes(properties);
    }

    public static long largestFileBytes(TableProperties properties) {
        return properties.number("hoodie.parquet.max.file.size", 120 << 20);
    }

    /**
     * Plans a write to a table.
     *
     * @param locked the table as it is under the lock
     * @param read the snapshot that the statement reads
     */
    public static WritePlan of(
            Write write, WriteMode mode, Snapshot locked, Snapshot read, String avro, Optional<BucketOptions> buckets) {
        // The plan shows in the query's JSON, so it leaves out what only the coordinator needs.
        TableProperties properties = new TableProperties(Map.copyOf(Maps.filterKeys(
                locked.properties().values(),
                key -> !LockKeys.includes(key)
                        && !key.equals(SchemaResolver.CREATE_SCHEMA)
                        && !key.matches("trino\\.(comment|materialized-view|staged\\..*)")
                        && !TableProperties.isSecret(key))));
        return new WritePlan(
                write.time(),
                write.action(),
                mode,
                properties,
                read.definition(),
                avro,
                Optional.of(read.timeline().committed()),
                ExactKeys.holdIn(read),
                buckets,
                FileIndexes.indexedColumns(locked, read.definition()),
                KeyIndex.allOf(locked, read.definition()));
    }

    /** Returns the plan for writing files of other columns. */
    public WritePlan withSchema(TableDefinition other, String otherAvro, List<ColumnReference> otherStatistics) {
        return new WritePlan(
                time, action, mode, properties, other, otherAvro, base, exactKeys, buckets, otherStatistics, indexes);
    }

    /** Returns the plan for building an index. */
    public WritePlan withIndexes(List<KeyIndex> otherIndexes, List<ColumnReference> otherStatistics) {
        return new WritePlan(
                time,
                action,
                mode,
                properties,
                definition,
                avro,
                base,
                exactKeys,
                buckets,
                otherStatistics,
                otherIndexes);
    }

    /** Returns the plan for a table that is new, or that loses all its rows. */
    public WritePlan startingEmpty() {
        return new WritePlan(
                time, action, mode, properties, definition, avro, Optional.empty(), true, buckets, statistics, indexes);
    }

    /** Tables from before version 9 keep Hudi's default, as their readers may lack the library for zstd. Flink does. */
    public static CompressionCodec codec(TableProperties properties) {
        String name = properties
                .get("hoodie.parquet.compression.codec")
                .orElse(properties.initialVersion() >= 9 ? "zstd" : "gzip");
        return switch (name.toLowerCase(ENGLISH)) {
            case "zstd" -> CompressionCodec.ZSTD;
            case "snappy" -> CompressionCodec.SNAPPY;
            case "gzip" -> CompressionCodec.GZIP;
            case "none", "uncompressed" -> CompressionCodec.UNCOMPRESSED;
            default ->
                throw new TrinoException(
                        INVALID_TABLE_PROPERTY,
                        "hoodie.parquet.compression.codec is '%s', and Trino writes only zstd, snappy, gzip or none"
                                .formatted(name));
        };
    }
}
