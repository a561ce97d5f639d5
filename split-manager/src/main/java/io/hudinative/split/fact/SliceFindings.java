/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.fact;

import com.google.common.collect.Streams;
import com.google.common.hash.HashCode;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.FileFacts;
import io.hudinative.metadata.fact.KeyClaim;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.table.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a worker has found out about a slice during {@code ANALYZE}, and the coordinator needs for planning.
 *
 * @param slice the slice's {@link FileSlice#contentKey}
 * @param spelled for each of the slice's files, whether the {@link KeyClaim} holds. It is empty if the table's keys are
 *     not spelled from columns
 * @param encrypted whether the worker has met an encrypted file of the table
 */
public record SliceFindings(HashCode slice, Optional<SliceDigest> digest, List<Boolean> spelled, boolean encrypted) {
    /** @param indexedColumns is what {@link IndexAuditor#indexedColumns} gave */
    public static SliceFindings workOut(
            FileFacts facts, FileSlice slice, Optional<List<ColumnReference>> indexedColumns) {
        TableDefinition table = facts.definition();
        List<Boolean> spelled = new ArrayList<>();
        if (table.keys().stored() && table.keys().derivable()) {
            slice.singleFiles().forEach(file -> spelled.add(facts.holds(new KeyClaim(table), file)));
        }
        Optional<SliceDigest> digest = indexedColumns.map(columns -> SliceDigest.of(facts, slice, columns));
        return new SliceFindings(
                slice.contentKey(), digest, spelled, facts.table().shelf().isEncrypted());
    }

    /** Makes the findings facts of this node. */
    public void adopt(FileFacts facts, FileSlice found, Optional<List<ColumnReference>> indexedColumns) {
        digest.ifPresent(known -> known.adopt(facts, found, indexedColumns.orElseThrow()));
        Streams.forEachPair(
                found.singleFiles().stream(),
                spelled.stream(),
                (file, holds) -> facts.adopt(new KeyClaim(facts.definition()), file, holds));
    }
}
