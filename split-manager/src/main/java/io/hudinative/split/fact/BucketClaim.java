/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.fact;

import com.google.common.collect.Lists;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.Claim;
import io.hudinative.metadata.index.BucketLayout;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.table.RecordKeys;
import io.trino.spi.Page;
import java.util.List;

/**
 * The claim that a file group's rows hash to its bucket. No file records the bucket options, and a writer with another
 * bucket count puts rows into other buckets without a trace.
 *
 * @param columns the hash fields
 * @param bucket the one that the file group is, as {@code buckets} names it
 */
public record BucketClaim(
        List<ColumnReference> columns, BucketLayout.Buckets buckets, BucketSpellings spellings, String bucket)
        implements Claim {
    public static BucketClaim of(
            FileSlice slice, List<ColumnReference> columns, BucketLayout.Buckets buckets, BucketSpellings spellings) {
        return new BucketClaim(columns, buckets, spellings, buckets.ofFileId().apply(slice.fileId()));
    }

    @Override
    public String id() {
        return "bucket %s %s"
                .formatted(buckets.rule(), spellings.of(Lists.transform(columns, ColumnReference::dottedName)));
    }

    /** Text that is not {@link BucketSpellings#plain} may lie anywhere, as a filter on it prunes no bucket. */
    @Override
    public boolean holds(Page rows, int position) {
        List<String> values = RecordKeys.plainTexts(columns, rows, position);
        return !values.contains(null)
                && (!BucketOptions.plain(values)
                        || spellings.of(values).stream().map(buckets.ofValues()).anyMatch(bucket::equals));
    }
}
