/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.validate;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Lists;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.metadata.type.ColumnReference;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.SliceRequest;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.key.RecordKeyColumn;
import io.hudinative.reader.page.PageStream;
import io.hudinative.split.proof.Claim;
import io.hudinative.split.proof.KeyClaim;
import io.hudinative.split.prune.FolderMeaning;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** Finds the live rows that a key index or a time folder would hide from a filter. */
record AssumptionCheck(Snapshot snapshot, ReadContext context) {
    Stream<Finding> run(String partition) {
        return snapshot.slices(partition).slices().stream()
                .flatMap(slice ->
                        Finding.orDamage(partition, () -> Stream.concat(changedKeys(slice), misplacedTimes(slice))));
    }

    private Stream<Finding> changedKeys(FileSlice slice) {
        RecordKeys keys = snapshot.definition().keys();
        // Timestamps that are spelled as text fit no key, and then no index is used.
        if (!keys.stored()
                || !keys.derivable()
                || keys.fields().stream().anyMatch(field -> field.type().kind().timestamp())) {
            return Stream.empty();
        }
        KeyClaim claim = KeyClaim.of(snapshot.definition());
        return find(
                slice,
                claim.columns(),
                (rows, position) -> claim.test(slice, rows, position) == Claim.Fit.FITS,
                Finding.Kind.KEY_CHANGED,
                "its key columns do not spell this key");
    }

    private Stream<Finding> misplacedTimes(FileSlice slice) {
        FolderMeaning meaning = new FolderMeaning(snapshot.properties());
        List<ColumnReference> key = snapshot.definition().keys().stored() ? List.of(RecordKeyColumn.STORED) : List.of();
        return snapshot.definition().partitioning().values(slice.partition()).stream()
                .filter(value -> value.certainty() == PartitionValue.Certainty.TIME_BUCKET)
                .flatMap(value -> find(
                        slice,
                        Lists.asList(value.column(), key.toArray(ColumnReference[]::new)),
                        (rows, position) -> meaning.allows(value, rows.getBlock(0), position),
                        Finding.Kind.TIME_MISPLACED,
                        "its %s lies outside the folder's time".formatted(value.column())));
    }

    /** @param columns with the record key last, if the table stores it */
    private Stream<Finding> find(
            FileSlice slice,
            List<ColumnReference> columns,
            BiPredicate<Page, Integer> fits,
            Finding.Kind kind,
            String detail) {
        List<Finding> findings = new ArrayList<>();
        try (PageStream pages = SliceReader.open(context, SliceRequest.whole(slice, columns))) {
            for (SourcePage page = pages.next();
                    page != null && findings.size() <= Validation.MAX_FINDINGS_PER_PARTITION;
                    page = pages.next()) {
                Page rows = page.getPage();
                Block keys = rows.getBlock(columns.size() - 1);
                for (int position = 0; position < rows.getPositionCount(); position++) {
                    if (!fits.test(rows, position)) {
                        boolean named = snapshot.definition().keys().stored() && !keys.isNull(position);
                        String key = named ? VARCHAR.getSlice(keys, position).toStringUtf8() : "";
                        findings.add(Finding.ofKey(kind, slice, key, detail));
                    }
                }
            }
        }
        return findings.stream();
    }
}
