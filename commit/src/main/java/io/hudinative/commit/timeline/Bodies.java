/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.timeline;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the files of a timeline hold. Each record has the name and the field names of Hudi's Avro type, because
 * {@link AvroRecords} derives the stored schema from them.
 */
public final class Bodies {
    private Bodies() {}

    public record HoodieCommitMetadata(
            Map<String, List<HoodieWriteStat>> partitionToWriteStats,
            boolean compacted,
            Map<String, String> extraMetadata,
            String operationType) {}

    public record HoodieReplaceCommitMetadata(
            Map<String, List<HoodieWriteStat>> partitionToWriteStats,
            boolean compacted,
            Map<String, String> extraMetadata,
            String operationType,
            Map<String, List<String>> partitionToReplaceFileIds) {}

    /** @param prevCommit the instant of the slice that was changed, or the text {@code null} for a new file group */
    public record HoodieWriteStat(
            String fileId,
            String partitionPath,
            String path,
            String prevCommit,
            long numWrites,
            long numInserts,
            long numUpdateWrites,
            long numDeletes,
            long totalWriteBytes,
            long totalWriteErrors,
            long fileSizeInBytes,
            Optional<String> prevBaseFile,
            Optional<Integer> logVersion,
            Optional<Long> logOffset,
            Optional<String> baseFile,
            Optional<List<String>> logFiles,
            Optional<Map<String, Long>> cdcStats) {}

    public record HoodieRequestedReplaceMetadata(
            String operationType, Optional<HoodieClusteringPlan> clusteringPlan, Map<String, String> extraMetadata) {}

    public record HoodieClusteringPlan(
            List<HoodieClusteringGroup> inputGroups,
            HoodieClusteringStrategy strategy,
            Map<String, String> extraMetadata,
            boolean preserveHoodieMetadata,
            List<String> missingSchedulePartitions) {}

    public record HoodieClusteringGroup(
            List<HoodieSliceInfo> slices,
            Map<String, Double> metrics,
            int numOutputFileGroups,
            Map<String, String> extraMetadata) {}

    public record HoodieSliceInfo(
            String partitionPath,
            String fileId,
            String dataFilePath,
            List<String> deltaFilePaths,
            String bootstrapFilePath) {}

    public record HoodieClusteringStrategy(String strategyClassName, Map<String, String> strategyParams) {}

    public record HoodieCompactionPlan(
            List<HoodieCompactionOperation> operations,
            Map<String, String> extraMetadata,
            int version,
            List<String> missingSchedulePartitions) {}

    public record HoodieCompactionOperation(
            String partitionPath,
            String fileId,
            String baseInstantTime,
            Optional<String> dataFilePath,
            List<String> deltaFilePaths,
            Map<String, Double> metrics) {}

    public record HoodieInstantInfo(String commitTime, String action) {}

    /** @param byTrino is not one of Hudi's fields. It tells our readers and writers that they may act on the plan */
    public record HoodieRestorePlan(
            List<HoodieInstantInfo> instantsToRollback,
            int version,
            String savepointToRestoreTimestamp,
            boolean byTrino) {}

    public record HoodieRollbackPlan(
            HoodieInstantInfo instantToRollback, List<HoodieRollbackRequest> RollbackRequests) {}

    public record HoodieRollbackRequest(
            String partitionPath,
            String fileId,
            String latestBaseInstant,
            List<String> filesToBeDeleted,
            Map<String, Long> logBlocksToBeDeleted) {}

    public record HoodieRollbackMetadata(
            String startRollbackTime,
            long timeTakenInMillis,
            int totalFilesDeleted,
            List<String> commitsRollback,
            Map<String, HoodieRollbackPartitionMetadata> partitionMetadata,
            List<HoodieInstantInfo> instantsRollback) {}

    public record HoodieRollbackPartitionMetadata(
            String partitionPath,
            List<String> successDeleteFiles,
            List<String> failedDeleteFiles,
            Map<String, Long> rollbackLogFiles,
            Map<String, Long> logFilesFromFailedCommit) {}

    public record HoodieCleanerPlan(
            Optional<HoodieActionInstant> earliestInstantToRetain,
            String lastCompletedCommitTimestamp,
            String policy,
            Map<String, List<String>> filesToBeDeletedPerPartition,
            int version,
            Map<String, List<HoodieCleanFileInfo>> filePathsToBeDeletedPerPartition,
            List<String> partitionsToBeDeleted,
            Map<String, String> extraMetadata) {}

    public record HoodieActionInstant(String timestamp, String action, String state) {}

    public record HoodieCleanFileInfo(String filePath, boolean isBootstrapBaseFile) {}

    public record HoodieCleanMetadata(
            String startCleanTime,
            long timeTakenInMillis,
            int totalFilesDeleted,
            String earliestCommitToRetain,
            String lastCompletedCommitTimestamp,
            Map<String, HoodieCleanPartitionMetadata> partitionMetadata,
            int version,
            Map<String, HoodieCleanPartitionMetadata> bootstrapPartitionMetadata,
            Map<String, String> extraMetadata) {}

    public record HoodieCleanPartitionMetadata(
            String partitionPath,
            String policy,
            List<String> deletePathPatterns,
            List<String> successDeleteFiles,
            List<String> failedDeleteFiles,
            boolean isPartitionDeleted) {}

    public record HoodieSavepointMetadata(
            String savepointedBy,
            long savepointedAt,
            String comments,
            Map<String, HoodieSavepointPartitionMetadata> partitionMetadata) {}

    public record HoodieSavepointPartitionMetadata(String partitionPath, List<String> savepointDataFile) {}
}
