/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer.commit;

import io.hudinative.commit.table.ManagedTable;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.writer.group.WriteTask;
import io.hudinative.writer.plan.WritePlan;
import java.util.Optional;

/** Makes the task with which the coordinator does its own share of a write. */
public interface Coordinator {
    /** @param table through which the write sees the table */
    WriteTask newTask(WritePlan plan, ManagedTable table, Optional<Snapshot> base);
}
