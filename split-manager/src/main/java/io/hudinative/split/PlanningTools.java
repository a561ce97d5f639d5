/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split;

import io.hudinative.metadata.fact.DataFiles;
import io.hudinative.metadata.fact.FileFacts;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.split.fact.BackgroundChecks;
import io.hudinative.split.fact.PlanningFacts;
import io.hudinative.split.request.PlanningMemory;

/** What one scan's planning needs beyond the table's metadata. */
public record PlanningTools(PlanningFacts facts, PlanningMemory.Lease memory) {
    /** For a planner that reads no data file, and that has nothing worked out in the background. */
    public static PlanningTools metadataOnly(Snapshot snapshot, PlanningMemory.Lease memory) {
        FileFacts facts = new FileFacts(snapshot.table(), snapshot.definition(), DataFiles.NONE);
        return new PlanningTools(new PlanningFacts(facts, BackgroundChecks.NONE), memory);
    }
}
