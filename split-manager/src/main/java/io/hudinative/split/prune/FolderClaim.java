/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.Claim;
import io.hudinative.metadata.partition.PartitionValue;
import io.trino.spi.Page;
import java.util.List;

/** The claim that a partition column's values are those that the folder's name allows. */
public record FolderClaim(PartitionValue folder, FolderMeaning meaning) implements Claim {
    @Override
    public String id() {
        return "folder " + meaning.rule();
    }

    @Override
    public List<ColumnReference> columns() {
        return List.of(folder.column());
    }

    @Override
    public boolean holds(Page rows, int position) {
        return meaning.allows(folder, rows.getBlock(0), position);
    }
}
