/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.config;

import static io.hudinative.connector.config.HudiSessionProperties.flag;
import static io.trino.plugin.base.session.PropertyMetadataUtil.dataSizeProperty;
import static io.trino.plugin.base.session.PropertyMetadataUtil.validateMaxDataSize;
import static io.trino.spi.StandardErrorCode.INVALID_SESSION_PROPERTY;
import static io.trino.spi.session.PropertyMetadata.booleanProperty;
import static io.trino.spi.session.PropertyMetadata.doubleProperty;
import static io.trino.spi.session.PropertyMetadata.integerProperty;
import static io.trino.spi.type.VarcharType.VARCHAR;

import io.airlift.units.DataSize;
import io.hudinative.split.SplitSizer;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.plugin.hive.parquet.ParquetReaderConfig;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.ArrayType;
import java.util.List;

/** The session properties of Trino's bundled Hudi connector, with its names, types and bounds. */
public final class BundledSessionProperties {
    private static final String NO_EFFECT = "Has no effect";
    private static final String COLUMNS_TO_HIDE = "columns_to_hide";
    private static final String PARTITION_FILTER_REQUIRED = "query_partition_filter_required";
    private static final String MAX_SPLITS_PER_SECOND = "max_splits_per_second";
    private static final String MAX_OUTSTANDING_SPLITS = "max_outstanding_splits";
    private static final String WEIGHTS_ENABLED = "size_based_split_weights_enabled";
    private static final String STANDARD_WEIGHT_SIZE = "standard_split_weight_size";
    private static final String MINIMUM_WEIGHT = "minimum_assigned_split_weight";
    private static final String BLOCK_ROW_COUNT = "parquet_max_read_block_row_count";
    private static final String SMALL_FILE_THRESHOLD = "parquet_small_file_threshold";
    private static final String VECTORIZED_DECODING = "parquet_vectorized_decoding_enabled";

    private BundledSessionProperties() {}

    static List<PropertyMetadata<?>> properties(
            BundledConfig bundled, HudiConfig config, ParquetReaderOptions parquet) {
        return List.of(
                new PropertyMetadata<>(
                        COLUMNS_TO_HIDE,
                        "Columns that no table shows",
                        new ArrayType(VARCHAR),
                        List.class,
                        bundled.getColumnsToHide(),
                        false,
                        value -> BundledConfig.columnNames((List<?>) value),
                        value -> value),
                flag(
                        PARTITION_FILTER_REQUIRED,
                        "Refuse to scan a partitioned table without a filter on a partition column",
                        bundled.isQueryPartitionFilterRequired()),
                between(
                        MAX_SPLITS_PER_SECOND,
                        "The most splits that one scan starts in a second",
                        bundled.getMaxSplitsPerSecond(),
                        1,
                        Integer.MAX_VALUE),
                between(
                        MAX_OUTSTANDING_SPLITS,
                        "The most splits that one scan hands to the scheduler at once",
                        bundled.getMaxOutstandingSplits(),
                        1,
                        Integer.MAX_VALUE),
                flag(WEIGHTS_ENABLED, "Weigh splits by their size", config.isSizeBasedSplitWeightsEnabled()),
                dataSizeProperty(
                        STANDARD_WEIGHT_SIZE,
                        "Size of a split of weight 1",
                        config.getStandardSplitWeightSize(),
                        size -> check(size.toBytes() > 0, STANDARD_WEIGHT_SIZE, "at least 1B"),
                        false),
                doubleProperty(
                        MINIMUM_WEIGHT,
                        "Weight of the smallest splits",
                        config.getMinimumAssignedSplitWeight(),
                        weight -> check(weight > 0 && weight <= 1, MINIMUM_WEIGHT, "above 0 and at most 1"),
                        false),
                between(
                        BLOCK_ROW_COUNT,
                        "The most Parquet rows in one page",
                        parquet.getMaxReadBlockRowCount(),
                        128,
                        65_536),
                dataSizeProperty(
                        SMALL_FILE_THRESHOLD,
                        "A Parquet file up to this size is read with one request",
                        parquet.getSmallFileThreshold(),
                        size -> validateMaxDataSize(
                                SMALL_FILE_THRESHOLD,
                                size,
                                DataSize.valueOf(ParquetReaderConfig.PARQUET_READER_MAX_SMALL_FILE_THRESHOLD)),
                        false),
                flag(
                        VECTORIZED_DECODING,
                        "Decode Parquet with Java's vector API",
                        parquet.isVectorizedDecodingEnabled()),
                // These hidden properties have no effect. They exist so that clients which set them keep working.
                booleanProperty("use_parquet_column_names", NO_EFFECT, true, true),
                integerProperty("split_generator_parallelism", NO_EFFECT, 4, true),
                booleanProperty("ignore_absent_partitions", NO_EFFECT, false, true));
    }

    private static PropertyMetadata<Integer> between(
            String name, String description, int defaultValue, int least, int most) {
        return integerProperty(
                name,
                description,
                defaultValue,
                value -> check(value >= least && value <= most, name, "between %s and %s".formatted(least, most)),
                false);
    }

    private static void check(boolean valid, String name, String bounds) {
        if (!valid) {
            throw new TrinoException(INVALID_SESSION_PROPERTY, name + " must be " + bounds);
        }
    }

    public static boolean hides(ConnectorSession session, String column) {
        return session.getProperty(COLUMNS_TO_HIDE, List.class).contains(column);
    }

    public static boolean partitionFilterRequired(ConnectorSession session) {
        return session.getProperty(PARTITION_FILTER_REQUIRED, Boolean.class);
    }

    public static int maxSplitsPerSecond(ConnectorSession session) {
        return session.getProperty(MAX_SPLITS_PER_SECOND, Integer.class);
    }

    public static int maxOutstandingSplits(ConnectorSession session) {
        return session.getProperty(MAX_OUTSTANDING_SPLITS, Integer.class);
    }

    static SplitSizer.Options splitOptions(ConnectorSession session, DataSize maxSplitSize) {
        return new SplitSizer.Options(
                maxSplitSize.toBytes(),
                session.getProperty(WEIGHTS_ENABLED, Boolean.class),
                session.getProperty(STANDARD_WEIGHT_SIZE, DataSize.class).toBytes(),
                session.getProperty(MINIMUM_WEIGHT, Double.class));
    }

    static ParquetReaderOptions parquetOptions(ConnectorSession session, ParquetReaderOptions catalog) {
        return ParquetReaderOptions.builder(catalog)
                .withMaxReadBlockRowCount(session.getProperty(BLOCK_ROW_COUNT, Integer.class))
                .withSmallFileThreshold(session.getProperty(SMALL_FILE_THRESHOLD, DataSize.class))
                .withVectorizedDecodingEnabled(session.getProperty(VECTORIZED_DECODING, Boolean.class))
                .build();
    }
}
