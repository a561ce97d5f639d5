/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import io.hudinative.metadata.fact.Claim;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.fact.PlanningFacts;
import io.hudinative.split.request.Assumption;
import io.hudinative.split.request.ScanRequest;
import io.trino.spi.predicate.Domain;
import java.util.List;
import java.util.Optional;

/**
 * Drops the slices in folders of other times than a filter wants, such as {@code 2024/03/20} for a time on 21 March. A
 * global index can leave a row in its old folder when its time changes, so only slices known to have no such row go.
 */
public record TimeFolderPruner(PartitionFolders folders, ScanRequest request, PlanningFacts facts)
        implements SlicePruner {
    /** Empty if no filter is on a time folder's column, or if the session trusts the folders, which prunes whole partitions. */
    public static Optional<SlicePruner> create(
            Snapshot snapshot, ScanRequest request, PartitionFolders folders, PlanningFacts facts) {
        boolean filtered = snapshot.definition().partitioning().parts().stream()
                .anyMatch(part -> part.certainty() == PartitionValue.Certainty.TIME_BUCKET
                        && request.domains().containsKey(part.column()));
        return filtered && !request.settings().trusts(Assumption.TIME_FOLDERS)
                ? Optional.of(new TimeFolderPruner(folders, request, facts))
                : Optional.empty();
    }

    @Override
    public String name() {
        return "time_folders";
    }

    @Override
    public void prune(List<CandidateSlices> partitions) {
        for (CandidateSlices candidates : partitions) {
            for (PartitionValue folder : folders.claimed(candidates.partition())) {
                Domain wanted = request.domains().get(folder.column());
                if (wanted != null
                        && folder.certainty() == PartitionValue.Certainty.TIME_BUCKET
                        && !folders.meaning().allows(folder, wanted)) {
                    Claim claim = new FolderClaim(folder, folders.meaning());
                    candidates.retain(slice -> !facts.confirms(claim, candidates.slice(slice)));
                }
            }
        }
    }
}
