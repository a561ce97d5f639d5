/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.bucket;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.Lists;
import io.hudinative.metadata.index.BucketLayout;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.schema.ColumnReference;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.KeyGenerator;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.split.Index;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * A table's simple bucket index, as a partitioning that the engine can rely on.
 *
 * @param columns the hash fields, in the order in which they are hashed
 */
public record Bucketing(List<ColumnReference> columns, int count) {
    /** Empty unless all releases of Hudi hash the table's ordinary values alike. */
    public static Optional<Bucketing> of(Snapshot snapshot, BucketOptions options) {
        RecordKeys keys = snapshot.definition().keys();
        boolean ambiguous = keys.fields().size() == 1
                && (keys.generator() == KeyGenerator.COMPLEX || keys.generator() == KeyGenerator.CUSTOM);
        return options.fields(keys)
                .filter(fields -> !ambiguous && fields.stream().allMatch(field -> field.depth() == 0))
                .filter(fields -> options.hashFields().isEmpty()
                        || Lists.transform(fields, ColumnReference::toString)
                                .equals(Lists.transform(options.hashFields(), name -> name.toLowerCase(ENGLISH))))
                .flatMap(fields -> snapshot.tryIndex(
                                Index.BUCKET_INDEX.label(),
                                new BucketLayout(snapshot.table(), snapshot.timeline(), options)::uniformCount)
                        .filter(OptionalInt::isPresent)
                        .map(count -> new Bucketing(fields, count.getAsInt())));
    }
}
