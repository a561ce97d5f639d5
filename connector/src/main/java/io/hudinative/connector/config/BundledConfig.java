/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.config;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.Maps;
import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.configuration.DefunctConfig;
import jakarta.validation.constraints.Min;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * The settings of Trino's bundled Hudi connector that {@link HudiConfig} lacks, so that its catalog files load as they
 * are.
 */
@DefunctConfig({"hudi.min-partition-batch-size", "hudi.max-partition-batch-size", "hudi.metadata-enabled"})
public class BundledConfig {
    // These properties tune what this connector does not do: it matches columns as the table's schema says, takes
    // partitions from the table and not from the metastore, plans with hudi.storage-parallelism, and writes no Parquet.
    private static final Pattern IGNORED = Pattern.compile(
            "hudi\\.(parquet\\.use-column-names|ignore-absent-partitions|split-(generator|loader)-parallelism)"
                    + "|(hive\\.)?parquet\\.(optimized-)?writer\\..+");

    private List<String> columnsToHide = List.of();
    private boolean queryPartitionFilterRequired;
    private int maxSplitsPerSecond = Integer.MAX_VALUE;
    private int maxOutstandingSplits = 1000;
    private long perTransactionMetastoreCacheMaximumSize = 2000;

    /** Drops the bundled connector's properties that mean nothing here, as an unused property stops a catalog. */
    public static Map<String, String> withoutIgnored(Map<String, String> properties) {
        return Maps.filterKeys(properties, name -> !IGNORED.matcher(name).matches());
    }

    public List<String> getColumnsToHide() {
        return columnsToHide;
    }

    @Config("hudi.columns-to-hide")
    @ConfigDescription("Columns that no table shows, such as Hudi's meta columns")
    public BundledConfig setColumnsToHide(List<String> columnsToHide) {
        this.columnsToHide = columnNames(columnsToHide);
        return this;
    }

    static List<String> columnNames(List<?> names) {
        return names.stream()
                .filter(Objects::nonNull)
                .map(name -> name.toString().strip().toLowerCase(ENGLISH))
                .toList();
    }

    public boolean isQueryPartitionFilterRequired() {
        return queryPartitionFilterRequired;
    }

    @Config("hudi.query-partition-filter-required")
    @ConfigDescription("Refuse to scan a partitioned table without a filter on a partition column")
    public BundledConfig setQueryPartitionFilterRequired(boolean queryPartitionFilterRequired) {
        this.queryPartitionFilterRequired = queryPartitionFilterRequired;
        return this;
    }

    @Min(1)
    public int getMaxSplitsPerSecond() {
        return maxSplitsPerSecond;
    }

    @Config("hudi.max-splits-per-second")
    @ConfigDescription("The most splits that one scan starts in a second")
    public BundledConfig setMaxSplitsPerSecond(int maxSplitsPerSecond) {
        this.maxSplitsPerSecond = maxSplitsPerSecond;
        return this;
    }

    @Min(1)
    public int getMaxOutstandingSplits() {
        return maxOutstandingSplits;
    }

    @Config("hudi.max-outstanding-splits")
    @ConfigDescription("The most splits that one scan hands to the scheduler at once")
    public BundledConfig setMaxOutstandingSplits(int maxOutstandingSplits) {
        this.maxOutstandingSplits = maxOutstandingSplits;
        return this;
    }

    @Min(1)
    public long getPerTransactionMetastoreCacheMaximumSize() {
        return perTransactionMetastoreCacheMaximumSize;
    }

    @Config("hudi.per-transaction-metastore-cache-maximum-size")
    @ConfigDescription("The most metastore entries that one transaction remembers")
    public BundledConfig setPerTransactionMetastoreCacheMaximumSize(long perTransactionMetastoreCacheMaximumSize) {
        this.perTransactionMetastoreCacheMaximumSize = perTransactionMetastoreCacheMaximumSize;
        return this;
    }
}
