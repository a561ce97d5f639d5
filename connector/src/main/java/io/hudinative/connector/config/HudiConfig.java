/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.config;

import static io.airlift.units.DataSize.Unit.GIGABYTE;
import static io.airlift.units.DataSize.Unit.MEGABYTE;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.airlift.units.DataSize;
import io.airlift.units.Duration;
import io.airlift.units.MinDataSize;
import io.airlift.units.MinDuration;
import io.hudinative.format.storage.Locations;
import io.hudinative.reader.payload.PayloadClasses;
import io.trino.filesystem.Location;
import jakarta.annotation.Nullable;
import jakarta.validation.constraints.DecimalMax;
import jakarta.validation.constraints.DecimalMin;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotNull;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

public class HudiConfig {
    // Trino keeps 30% of the heap out of its memory pool, and the cache must fit in that.
    private static final double CACHE_SHARE_OF_HEAP = 0.15;

    private DataSize cacheSize = DataSize.ofBytes((long) (Runtime.getRuntime().maxMemory() * CACHE_SHARE_OF_HEAP));
    private DataSize mergeMemory = DataSize.of(128, MEGABYTE);
    private int storageParallelism = 16;
    private Duration storageTimeout = new Duration(60, SECONDS);
    private int maxPlanningThreads = Math.max(16, 2 * Runtime.getRuntime().availableProcessors());
    private int maxStorageThreads = Math.max(64, 8 * Runtime.getRuntime().availableProcessors());
    private int maxMergeThreads = 2 * Runtime.getRuntime().availableProcessors();
    private DataSize maxSplitSize = DataSize.of(120, MEGABYTE);
    private DataSize maxAggregationReadSize = DataSize.of(2, GIGABYTE);
    private boolean zonedTimestamps = true;
    private boolean sizeBasedSplitWeightsEnabled = true;
    private DataSize standardSplitWeightSize = DataSize.of(128, MEGABYTE);
    private double minimumAssignedSplitWeight = 0.05;
    private Optional<Path> payloadJarDirectory = Optional.empty();
    private List<Location> bootstrapLocations = List.of();
    private Optional<Path> configFile = Optional.empty();
    private Duration configRefreshPeriod = new Duration(5, SECONDS);

    @NotNull
    public DataSize getCacheSize() {
        return cacheSize;
    }

    @Config("hudi.cache.max-size")
    @ConfigDescription("Heap that each node uses to cache metadata, indexes and merge results")
    public HudiConfig setCacheSize(DataSize cacheSize) {
        this.cacheSize = cacheSize;
        return this;
    }

    @MinDataSize("1kB")
    public DataSize getMergeMemory() {
        return mergeMemory;
    }

    @Config("hudi.merge.max-memory")
    @ConfigDescription("Memory with which one split merges its logs; larger logs are streamed in several passes")
    public HudiConfig setMergeMemory(DataSize mergeMemory) {
        this.mergeMemory = mergeMemory;
        return this;
    }

    @Min(1)
    public int getStorageParallelism() {
        return storageParallelism;
    }

    @Config("hudi.storage-parallelism")
    @ConfigDescription("Storage requests that one scan or one split makes at once")
    public HudiConfig setStorageParallelism(int storageParallelism) {
        this.storageParallelism = storageParallelism;
        return this;
    }

    @MinDuration("1ms")
    public Duration getStorageTimeout() {
        return storageTimeout;
    }

    @Config("hudi.storage-timeout")
    @ConfigDescription("How long a storage request may take, retries included, plus a second for each megabyte")
    public HudiConfig setStorageTimeout(Duration storageTimeout) {
        this.storageTimeout = storageTimeout;
        return this;
    }

    @Min(1)
    public int getMaxPlanningThreads() {
        return maxPlanningThreads;
    }

    @Config("hudi.max-planning-threads")
    @ConfigDescription("Threads on which the coordinator finds splits")
    public HudiConfig setMaxPlanningThreads(int threads) {
        this.maxPlanningThreads = threads;
        return this;
    }

    @Min(1)
    public int getMaxStorageThreads() {
        return maxStorageThreads;
    }

    @Config("hudi.max-storage-threads")
    @ConfigDescription("Threads on which a node overlaps storage requests")
    public HudiConfig setMaxStorageThreads(int threads) {
        this.maxStorageThreads = threads;
        return this;
    }

    @Min(1)
    public int getMaxMergeThreads() {
        return maxMergeThreads;
    }

    @Config("hudi.max-merge-threads")
    @ConfigDescription("Threads on which a worker merges logs")
    public HudiConfig setMaxMergeThreads(int threads) {
        this.maxMergeThreads = threads;
        return this;
    }

    @MinDataSize("1kB")
    public DataSize getMaxSplitSize() {
        return maxSplitSize;
    }

    @Config("hudi.max-split-size")
    @ConfigDescription("Base files larger than this are read in several splits")
    public HudiConfig setMaxSplitSize(DataSize maxSplitSize) {
        this.maxSplitSize = maxSplitSize;
        return this;
    }

    @NotNull
    public DataSize getMaxAggregationReadSize() {
        return maxAggregationReadSize;
    }

    @Config("hudi.max-aggregation-read-size")
    @ConfigDescription("The most that one worker reads alone for an aggregation. Beyond it, all workers scan the table")
    public HudiConfig setMaxAggregationReadSize(DataSize maxAggregationReadSize) {
        this.maxAggregationReadSize = maxAggregationReadSize;
        return this;
    }

    public boolean isZonedTimestamps() {
        return zonedTimestamps;
    }

    @Config("hudi.zoned-timestamps")
    @ConfigDescription("Show Hudi's instants as timestamp with time zone. Local timestamps stay as they are")
    public HudiConfig setZonedTimestamps(boolean zonedTimestamps) {
        this.zonedTimestamps = zonedTimestamps;
        return this;
    }

    public boolean isSizeBasedSplitWeightsEnabled() {
        return sizeBasedSplitWeightsEnabled;
    }

    @Config("hudi.size-based-split-weights-enabled")
    @ConfigDescription("Weigh splits by their size, so that workers queue more of the small ones")
    public HudiConfig setSizeBasedSplitWeightsEnabled(boolean sizeBasedSplitWeightsEnabled) {
        this.sizeBasedSplitWeightsEnabled = sizeBasedSplitWeightsEnabled;
        return this;
    }

    @MinDataSize("1B")
    public DataSize getStandardSplitWeightSize() {
        return standardSplitWeightSize;
    }

    @Config("hudi.standard-split-weight-size")
    @ConfigDescription("Size of a split of weight 1")
    public HudiConfig setStandardSplitWeightSize(DataSize standardSplitWeightSize) {
        this.standardSplitWeightSize = standardSplitWeightSize;
        return this;
    }

    @DecimalMin(value = "0", inclusive = false)
    @DecimalMax("1")
    public double getMinimumAssignedSplitWeight() {
        return minimumAssignedSplitWeight;
    }

    @Config("hudi.minimum-assigned-split-weight")
    @ConfigDescription("Weight of the smallest splits")
    public HudiConfig setMinimumAssignedSplitWeight(double minimumAssignedSplitWeight) {
        this.minimumAssignedSplitWeight = minimumAssignedSplitWeight;
        return this;
    }

    public Optional<Path> getPayloadJarDirectory() {
        return payloadJarDirectory;
    }

    @Config(PayloadClasses.PROPERTY)
    @ConfigDescription("Folder with the jars of custom payload classes, and Hudi's")
    public HudiConfig setPayloadJarDirectory(String payloadJarDirectory) {
        this.payloadJarDirectory = path(payloadJarDirectory);
        return this;
    }

    public List<Location> getBootstrapLocations() {
        return bootstrapLocations;
    }

    @Config("hudi.bootstrap.allowed-locations")
    @ConfigDescription("Locations below which bootstrapped tables may read their source files")
    public HudiConfig setBootstrapLocations(List<String> locations) {
        this.bootstrapLocations = locations.stream().map(Locations::parse).toList();
        return this;
    }

    public Optional<Path> getConfigFile() {
        return configFile;
    }

    @Config("hudi.config-file")
    @ConfigDescription("JSON file on the coordinator with replicated warehouses and settings per table")
    public HudiConfig setConfigFile(String configFile) {
        this.configFile = path(configFile);
        return this;
    }

    @NotNull
    public Duration getConfigRefreshPeriod() {
        return configRefreshPeriod;
    }

    @Config("hudi.config-refresh-period")
    @ConfigDescription("How soon an edit of that file takes effect")
    public HudiConfig setConfigRefreshPeriod(Duration configRefreshPeriod) {
        this.configRefreshPeriod = configRefreshPeriod;
        return this;
    }

    private static Optional<Path> path(@Nullable String text) {
        return Optional.ofNullable(text)
                .map(String::strip)
                .filter(path -> !path.isEmpty())
                .map(Path::of);
    }
}
