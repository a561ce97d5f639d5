/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.DataFiles;
import io.hudinative.metadata.fact.FileFacts;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.request.Assumption;
import io.hudinative.split.request.ScanRequest;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.NullableValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Tests the paths of partitions against the conditions on their partition columns.
 *
 * @param trustsTimes whether a folder that is a formatted time is believed too. Otherwise {@link TimeFolderPruner}
 *     prunes those folders file by file
 */
public record PartitionPruner(PartitionFolders folders, ScanRequest request, boolean trustsTimes) {
    public static PartitionPruner create(PartitionFolders folders, ScanRequest request) {
        return new PartitionPruner(folders, request, request.settings().trusts(Assumption.TIME_FOLDERS));
    }

    /** Returns the paths that may hold wanted rows. */
    public List<String> retain(List<String> paths) {
        List<String> claimed = retainUnproven(paths);
        folders.preferPartitions(claimed);
        if (claimed.size() == paths.size()) {
            return paths;
        }
        Set<String> kept = Set.copyOf(claimed);
        return paths.stream()
                .filter(path -> kept.contains(path) || mayMatch(path, value -> folders.confirmed(value, path)))
                .toList();
    }

    /**
     * Returns the partitions that match by the table's properties alone. This reads nothing, and is for estimates only.
     */
    public static List<String> estimate(Snapshot snapshot, ScanRequest request) {
        PartitionFolders folders = new PartitionFolders(
                snapshot,
                new FileFacts(snapshot.table(), snapshot.definition(), DataFiles.NONE),
                request.settings().synced());
        return new PartitionPruner(folders, request, true).retainUnproven(snapshot.partitions());
    }

    private List<String> retainUnproven(List<String> paths) {
        boolean constrained = request.partitionFilter().isPresent()
                || folders.columns().stream().anyMatch(request.domains()::containsKey);
        return constrained
                ? paths.stream().filter(path -> mayMatch(path, _ -> true)).toList()
                : paths;
    }

    private boolean mayMatch(String path, Predicate<PartitionValue> confirmed) {
        Map<ColumnReference, NullableValue> known = new HashMap<>();
        for (PartitionValue value : folders.claimed(path)) {
            Domain domain = request.domains().get(value.column());
            boolean exact = value.certainty() == PartitionValue.Certainty.EXACT;
            if (domain != null
                    && (exact || trustsTimes)
                    && !folders.meaning().allows(value, domain)
                    && (!exact || confirmed.test(value))) {
                return false;
            }
            if (exact && request.partitionFilter().isPresent() && confirmed.test(value)) {
                known.put(value.column(), value.value());
            }
        }
        return known.isEmpty() || request.partitionFilter().orElseThrow().test(known);
    }
}
