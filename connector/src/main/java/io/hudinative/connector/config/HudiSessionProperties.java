/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.config;

import static io.airlift.units.DataSize.Unit.KILOBYTE;
import static io.trino.plugin.base.session.PropertyMetadataUtil.dataSizeProperty;
import static io.trino.plugin.base.session.PropertyMetadataUtil.durationProperty;
import static io.trino.plugin.base.session.PropertyMetadataUtil.validateMinDataSize;
import static io.trino.spi.session.PropertyMetadata.booleanProperty;
import static io.trino.spi.session.PropertyMetadata.enumProperty;
import static io.trino.spi.session.PropertyMetadata.stringProperty;
import static java.util.Locale.ENGLISH;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import com.google.inject.Inject;
import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.hudinative.reader.context.ReadOptions;
import io.hudinative.region.RegionPolicy;
import io.hudinative.split.SplitSizer;
import io.hudinative.split.request.Assumption;
import io.hudinative.split.request.Index;
import io.hudinative.writer.plan.WriteMode;
import io.trino.parquet.ParquetReaderOptions;
import io.trino.plugin.hive.parquet.ParquetReaderConfig;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.session.PropertyMetadata;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The session properties, and the options that they make for the other modules. */
public final class HudiSessionProperties {
    private static final String READ_OPTIMIZED = "read_optimized";

    private static final String INSERT_MODE = "insert_mode";
    private static final String MERGE_CACHE_ENABLED = "merge_cache_enabled";
    private static final String MERGE_MAX_MEMORY = "merge_max_memory";
    private static final String MAX_SPLIT_SIZE = "max_split_size";
    private static final String DYNAMIC_FILTERING_WAIT_TIMEOUT = "dynamic_filtering_wait_timeout";

    private static final String DYNAMIC_FILTERING_LONG_WAIT_TIMEOUT = "dynamic_filtering_long_wait_timeout";
    private static final String AGGREGATION_PUSHDOWN_ENABLED = "aggregation_pushdown_enabled";
    private static final String TOPN_PUSHDOWN_ENABLED = "topn_pushdown_enabled";
    private static final String BUCKET_EXECUTION_ENABLED = "bucket_execution_enabled";
    private static final String STATISTICS_ENABLED = "statistics_enabled";
    private static final String REGION_POLICY = "region_policy";
    private static final String MAX_STALENESS = "max_staleness";
    private static final String PINNED_REGION = "pinned_region";

    private static final String HIVE_CATALOG_NAME = "hive_catalog_name";

    private final HudiConfig config;
    private final TrustConfig trustConfig;
    private final BundledConfig bundledConfig;
    private final CatalogConfig catalogConfig;
    private final RegionConfig regionConfig;
    private final ParquetReaderOptions parquet;

    @Inject
    public HudiSessionProperties(
            HudiConfig config,
            TrustConfig trustConfig,
            RegionConfig regionConfig,
            BundledConfig bundledConfig,
            CatalogConfig catalogConfig,
            ParquetReaderConfig parquetConfig) {
        this.trustConfig = trustConfig;
        this.bundledConfig = bundledConfig;
        this.catalogConfig = catalogConfig;
        this.regionConfig = regionConfig;
        this.config = config;
        this.parquet = parquetConfig.toParquetReaderOptions();
    }

    public List<PropertyMetadata<?>> properties() {
        ImmutableList.Builder<PropertyMetadata<?>> properties = ImmutableList.builder();
        properties.add(
                flag(READ_OPTIMIZED, "Read base files only, without the changes in logs", false),
                flag(Assumption.RECORD_INDEX_MISSES, trustConfig.isRecordIndexMisses()),
                flag(Assumption.KEY_COLUMNS, trustConfig.isKeyColumns()),
                flag(Assumption.TIME_FOLDERS, trustConfig.isTimeFolders()),
                flag(Assumption.UUID_TEXT, false),
                PropertyMetadata.stringProperty(
                        INSERT_MODE,
                        "What INSERT does with a known key: UPSERT, STRICT (fail) or OVERWRITE (replace the partitions that it writes)",
                        "UPSERT",
                        HudiSessionProperties::parseInsertMode,
                        false),
                flag(Assumption.UNIQUE_KEYS, trustConfig.isUniqueKeys()),
                flag(
                        MERGE_CACHE_ENABLED,
                        "Share decoded logs, merge results, summaries and key maps between queries",
                        true),
                flag(
                        AGGREGATION_PUSHDOWN_ENABLED,
                        "Answer counts, extremes and lists of partitions from statistics and cached summaries",
                        true),
                flag(
                        TOPN_PUSHDOWN_ENABLED,
                        "Under ORDER BY and LIMIT, read only the slices that can hold the first rows",
                        true),
                flag(BUCKET_EXECUTION_ENABLED, "Join and aggregate on the bucket key without a shuffle", true),
                flag(STATISTICS_ENABLED, "Give the optimizer estimates from the metadata table", true),
                size(MERGE_MAX_MEMORY, "Memory with which one split merges its logs", config.getMergeMemory()),
                size(
                        MAX_SPLIT_SIZE,
                        "Base files larger than this are read in several splits",
                        config.getMaxSplitSize()),
                durationProperty(
                        DYNAMIC_FILTERING_WAIT_TIMEOUT,
                        "How long planning waits for a join's dynamic filter",
                        new Duration(1, SECONDS),
                        false),
                durationProperty(
                        DYNAMIC_FILTERING_LONG_WAIT_TIMEOUT,
                        "How long planning waits for a dynamic filter that can spare much of a scan",
                        new Duration(60, SECONDS),
                        false));
        properties.add(
                enumProperty(
                        REGION_POLICY,
                        "Which region gives the snapshot of a replicated table",
                        RegionPolicy.Kind.class,
                        regionConfig.getPolicy(),
                        false),
                durationProperty(
                        MAX_STALENESS,
                        "How old a snapshot may be under bounded staleness, and how far a failover may go back",
                        regionConfig.getMaxStaleness(),
                        false),
                stringProperty(
                        PINNED_REGION,
                        "The one region to read under the pinned policy",
                        regionConfig.getPinned().orElse(null),
                        false));
        for (Index index : Index.values()) {
            properties.add(flag(switchOf(index), index.description(), index.enabledByDefault()));
        }
        properties.add(stringProperty(
                HIVE_CATALOG_NAME,
                "The catalog that reads the metastore's other tables",
                catalogConfig.getHiveCatalogName().orElse(null),
                false));
        return properties
                .addAll(BundledSessionProperties.properties(bundledConfig, config, parquet))
                .build();
    }

    private static PropertyMetadata<Boolean> flag(Assumption assumption, boolean defaultValue) {
        return flag(switchOf(assumption), assumption.description(), defaultValue);
    }

    static PropertyMetadata<Boolean> flag(String name, String description, boolean defaultValue) {
        return booleanProperty(name, description, defaultValue, false);
    }

    private static PropertyMetadata<DataSize> size(String name, String description, DataSize defaultValue) {
        return dataSizeProperty(
                name,
                description,
                defaultValue,
                value -> validateMinDataSize(name, value, DataSize.of(1, KILOBYTE)),
                false);
    }

    private static String switchOf(Assumption assumption) {
        return "trust_" + assumption.name().toLowerCase(ENGLISH);
    }

    private static String switchOf(Index index) {
        return index.label() + "_enabled";
    }

    public static boolean readOptimized(ConnectorSession session) {
        return session.getProperty(READ_OPTIMIZED, Boolean.class);
    }

    public static WriteMode insertMode(ConnectorSession session) {
        return parseInsertMode(session.getProperty(INSERT_MODE, String.class));
    }

    private static WriteMode parseInsertMode(String text) {
        return Stream.of(WriteMode.UPSERT, WriteMode.STRICT, WriteMode.OVERWRITE)
                .filter(mode -> mode.name().equalsIgnoreCase(text.strip()))
                .findFirst()
                .orElseThrow(() -> new TrinoException(
                        StandardErrorCode.INVALID_SESSION_PROPERTY,
                        "insert_mode must be UPSERT, STRICT or OVERWRITE, but is '%s'".formatted(text)));
    }

    public static Optional<String> hiveCatalog(ConnectorSession session) {
        return CatalogConfig.catalogName(session.getProperty(HIVE_CATALOG_NAME, String.class));
    }

    public static boolean bucketExecution(ConnectorSession session) {
        return session.getProperty(BUCKET_EXECUTION_ENABLED, Boolean.class);
    }

    public static boolean mergeCache(ConnectorSession session) {
        return session.getProperty(MERGE_CACHE_ENABLED, Boolean.class);
    }

    public static boolean aggregationPushdown(ConnectorSession session) {
        return session.getProperty(AGGREGATION_PUSHDOWN_ENABLED, Boolean.class);
    }

    public static boolean topNPushdown(ConnectorSession session) {
        return session.getProperty(TOPN_PUSHDOWN_ENABLED, Boolean.class);
    }

    public static Duration dynamicFilteringLongWait(ConnectorSession session) {
        return session.getProperty(DYNAMIC_FILTERING_LONG_WAIT_TIMEOUT, Duration.class);
    }

    public static boolean statistics(ConnectorSession session) {
        return session.getProperty(STATISTICS_ENABLED, Boolean.class);
    }

    public static Set<Assumption> assumptions(ConnectorSession session) {
        return Arrays.stream(Assumption.values())
                .filter(assumption -> session.getProperty(switchOf(assumption), Boolean.class))
                .collect(Sets.toImmutableEnumSet());
    }

    public static Duration dynamicFilteringWait(ConnectorSession session) {
        return session.getProperty(DYNAMIC_FILTERING_WAIT_TIMEOUT, Duration.class);
    }

    public static RegionPolicy regionPolicy(ConnectorSession session, RegionConfig config) {
        return new RegionPolicy(
                session.getProperty(REGION_POLICY, RegionPolicy.Kind.class),
                session.getProperty(MAX_STALENESS, Duration.class),
                RegionConfig.regionName(session.getProperty(PINNED_REGION, String.class)),
                config.failover(),
                config.getFailoverMaxAge());
    }

    public static Set<Index> indexes(ConnectorSession session) {
        return Arrays.stream(Index.values())
                .filter(index -> session.getProperty(switchOf(index), Boolean.class))
                .collect(Sets.toImmutableEnumSet());
    }

    public ReadOptions readOptions(ConnectorSession session) {
        return new ReadOptions(
                BundledSessionProperties.parquetOptions(session, parquet),
                Math.min(session.getProperty(MERGE_MAX_MEMORY, DataSize.class).toBytes(), mostMergeMemory()),
                mergeCache(session),
                Optional.of(session.getQueryId()));
    }

    /**
     * Returns the most merge memory that a session may set. It may exceed the catalog's setting only as far as all
     * merge threads together stay within half the heap.
     */
    private long mostMergeMemory() {
        return Math.max(
                config.getMergeMemory().toBytes(), Runtime.getRuntime().maxMemory() / 2 / config.getMaxMergeThreads());
    }

    public SplitSizer.Options splitOptions(ConnectorSession session) {
        return BundledSessionProperties.splitOptions(session, session.getProperty(MAX_SPLIT_SIZE, DataSize.class));
    }
}
