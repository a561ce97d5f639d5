/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.index;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.index.IndexDefinition;
import io.hudinative.metadata.index.PartitionStatsIndex;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.index.SecondaryIndex;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.schema.MetaColumns;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What Hudi's defaults and a table's options say about an index that is being created. */
public record NewIndexes(TableProperties properties) {
    private static final String PREFIX = "hoodie.metadata.";

    /** Returns the option without which a Spark job deletes the index. */
    public static Optional<String> enablingOption(String index) {
        return Optional.ofNullable(
                switch (index) {
                    case RecordIndex.PARTITION -> PREFIX + "record.index.enable";
                    case ColumnStatsIndex.PARTITION -> PREFIX + "index.column.stats.enable";
                    case FileIndexes.BLOOM_FILTERS -> PREFIX + "index.bloom.filter.enable";
                    default -> null;
                });
    }

    public int shardCount(String index) {
        return switch (index) {
            case FilesIndex.PARTITION, PartitionStatsIndex.PARTITION -> 1;
            case ColumnStatsIndex.PARTITION -> properties.positive(PREFIX + "index.column.stats.file.group.count", 2);
            case FileIndexes.BLOOM_FILTERS -> properties.positive(PREFIX + "index.bloom.filter.file.group.count", 4);
            default -> properties.positive(PREFIX + "record.index.min.filegroup.count", 10);
        };
    }

    /** Returns the entry of index.json for an index, if it has one. A secondary index is named after its column. */
    public Optional<IndexDefinition> define(String index, HudiType schema) {
        if (index.startsWith(SecondaryIndex.PREFIX)) {
            String name = index.substring(SecondaryIndex.PREFIX.length());
            return Optional.of(secondaryIndex(
                    index,
                    ColumnReference.find(schema, name)
                            .filter(column ->
                                    SecondaryIndex.KINDS.contains(column.type().kind()) && !MetaColumns.contains(name))
                            .orElseThrow(() -> new TrinoException(
                                    INVALID_TABLE_PROPERTY,
                                    "The index %s needs a text or integer column named %s".formatted(index, name)))));
        }
        return switch (index) {
            case RecordIndex.PARTITION -> Optional.of(recordIndex());
            case ColumnStatsIndex.PARTITION -> Optional.of(columnStatistics(schema));
            case FilesIndex.PARTITION, PartitionStatsIndex.PARTITION, FileIndexes.BLOOM_FILTERS -> Optional.empty();
            default ->
                throw new TrinoException(
                        INVALID_TABLE_PROPERTY,
                        "There is no index '%s'. The indexes are files, column_stats, record_index, bloom_filters and secondary_index_<column>"
                                .formatted(index));
        };
    }

    private IndexDefinition recordIndex() {
        return new IndexDefinition(
                RecordIndex.PARTITION, RecordIndex.PARTITION, "", List.of(), Map.of("isPartitioned", "false"), "V1");
    }

    private IndexDefinition secondaryIndex(String name, ColumnReference column) {
        return new IndexDefinition(
                name, "secondary_index", "identity", List.of(column.dottedName()), Map.of(), version());
    }

    /** Covers the listed columns or else the first 32, and the meta columns by which Hudi finds rows. */
    public IndexDefinition columnStatistics(HudiType schema) {
        List<String> listed = properties.list(PREFIX + "index.column.stats.column.list");
        Stream<String> columns = !listed.isEmpty()
                ? listed.stream()
                : schema.fields().stream()
                        .filter(field -> !MetaColumns.contains(field.name())
                                && !field.type().nested())
                        .limit(properties.positive(PREFIX + "index.column.stats.max.columns.to.index", 32))
                        .map(HudiField::name);
        StatisticsRecords records = new StatisticsRecords(properties.version() >= 9);
        List<String> all = Stream.concat(
                        Stream.of(MetaColumns.COMMIT_TIME, MetaColumns.PARTITION_PATH, MetaColumns.RECORD_KEY), columns)
                .distinct()
                // Hudi 1.0 skips every file that has no statistics of a listed column.
                .filter(name ->
                        ColumnReference.find(schema, name).stream().allMatch(column -> records.supports(column.type())))
                .toList();
        return new IndexDefinition(
                ColumnStatsIndex.PARTITION,
                ColumnStatsIndex.PARTITION,
                ColumnStatsIndex.PARTITION,
                all,
                Map.of(),
                version());
    }

    private String version() {
        return properties.version() >= 9 ? "V2" : "V1";
    }
}
