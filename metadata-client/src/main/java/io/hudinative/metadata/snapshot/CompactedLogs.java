/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import com.google.common.collect.Comparators;
import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the oldest log that a compaction has merged into a file group's first base file. Hudi's commit describes such a
 * group as a new one, so only the compaction's plan shows that the group had rows before.
 */
record CompactedLogs(TableAccess table) {
    private static final CacheType<FileIdentity, Map<String, InstantTime>> OLDEST_LOGS =
            new CacheType<>("compactedLogs", (_, groups) -> 300L * groups.size());

    /** Returns the instant in the name of that log, or empty if the commit is no compaction or its plan is gone. */
    Optional<InstantTime> oldest(Commit commit, String partition, String fileId) {
        if (!commit.metadata().operation().equals("COMPACT")) {
            return Optional.empty();
        }
        TimelineInstant compaction = commit.instant();
        Map<String, InstantTime> groups = table.cache(OLDEST_LOGS)
                .get(
                        table.identify(compaction.file()),
                        () -> compaction
                                .readPlan(table, Action.COMPACTION, CompactedLogs::oldestLogs)
                                .orElse(Map.of()));
        return Optional.ofNullable(groups.get(StoredFile.join(partition, fileId)));
    }

    private static Map<String, InstantTime> oldestLogs(AvroValue plan) {
        Map<String, InstantTime> groups = new HashMap<>();
        for (AvroValue operation : plan.field("operations").items()) {
            String partition = operation.field("partitionPath").asString("");
            operation.field("deltaFilePaths").items().stream()
                    .flatMap(path -> FileName.parse(new StoredFile(path.asString(), 0, 0).name()).stream())
                    .forEach(log ->
                            groups.merge(StoredFile.join(partition, log.fileId()), log.instant(), Comparators::min));
        }
        return Map.copyOf(groups);
    }
}
