/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.changes;

import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.VarcharType.VARCHAR;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.schema.ChangeColumns;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.SliceChange;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.page.PageStream;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeUtils;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads what one commit changed in one file group. */
public final class ChangeReader {
    private ChangeReader() {}

    /**
     * Opens the changes lazily. Rows that fail the predicate, or have none of the keys, may be left out.
     *
     * @param columns columns of the table and of {@link ChangeColumns}
     */
    public static PageStream open(
            ReadContext context,
            SliceChange change,
            List<ColumnReference> columns,
            TupleDomain<ColumnReference> predicate,
            Optional<List<String>> keys) {
        if (keys.equals(Optional.of(List.of()))) {
            return PageStream.EMPTY;
        }
        List<ColumnReference> stored = columns.stream()
                .filter(column -> !ChangeColumns.ALL.contains(column))
                .distinct()
                .toList();
        ChangeImages images = new ChangeImages(
                context, change, stored, predicate.filter((column, _) -> stored.contains(column)), keys);
        Map<ColumnReference, String> constants = Map.of(
                ChangeColumns.INSTANT,
                change.instant().text(),
                ChangeColumns.CURSOR,
                change.commit().toString());
        return PageStream.lazy(() -> read(images))
                .withConstants(
                        columns.stream()
                                .mapToInt(column -> stored.contains(column) ? stored.indexOf(column) : stored.size())
                                .toArray(),
                        columns.stream()
                                .map(column -> Optional.ofNullable(constants.get(column))
                                        .<Block>map(text -> TypeUtils.writeNativeValue(VARCHAR, utf8Slice(text))))
                                .toList());
    }

    private static PageStream read(ChangeImages images) {
        SliceChange change = images.change();
        if (change.before().isEmpty() || change.after().isEmpty()) {
            boolean after = change.after().isPresent();
            return images.read(
                    after,
                    List.of(),
                    images.keys(),
                    page -> Collections.nCopies(page.getPositionCount(), ChangeType.of(after, false))
                            .toArray(ChangeType[]::new));
        }
        // The rows in CDC files have no meta columns, so a query that wants one has to compare the slices.
        boolean useCdcFiles = !change.captured().isEmpty()
                && images.context().definition().keys().stored()
                && images.columns().stream()
                        .noneMatch(column -> MetaColumns.contains(column.root().name()));
        return useCdcFiles ? new CapturedChanges(images).read() : SliceDifference.read(images);
    }
}
