/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.bucket;

import static io.hudinative.format.HudiErrorCode.HUDI_INVALID_METADATA;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.BucketLayout;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.reader.page.Blocks;
import io.hudinative.reader.page.PageStream;
import io.hudinative.split.bucket.BucketHash;
import io.hudinative.split.bucket.Bucketing;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import java.util.List;

/**
 * Checks that each row lies in the bucket that its key hashes to. A join without a shuffle would silently lose a row in
 * another bucket, which a table can have after its bucket count was changed.
 */
public final class BucketCheck {
    private BucketCheck() {}

    static int bucketOf(FileSlice slice, int count) {
        int bucket = BucketLayout.bucketOf(slice.fileId());
        if (bucket < 0 || bucket >= count) {
            throw mismatch(slice, "is not one of %s buckets".formatted(count));
        }
        return bucket;
    }

    /** @param columns lists the columns of the pages */
    public static PageStream apply(
            PageStream pages, Bucketing bucketing, FileSlice slice, List<ColumnReference> columns) {
        // If the query does not read the bucket columns, no operator can depend on where a row is.
        if (!columns.containsAll(bucketing.columns())) {
            return pages;
        }
        int bucket = bucketOf(slice, bucketing.count());
        int[] channels = bucketing.columns().stream().mapToInt(columns::indexOf).toArray();
        BucketHash hash = new BucketHash(Blocks.types(bucketing.columns()), bucketing.count());
        return pages.map(page -> {
            Page keys = page.getColumns(channels);
            for (int position = 0; position < keys.getPositionCount(); position++) {
                if (hash.getBucket(keys, position) != bucket) {
                    throw mismatch(slice, "holds a row of another of the %s buckets".formatted(bucketing.count()));
                }
            }
            return page;
        });
    }

    private static TrinoException mismatch(FileSlice slice, String fault) {
        return new TrinoException(
                HUDI_INVALID_METADATA,
                "The file group of %s %s. Correct the table's bucket options, or set the session property bucket_execution_enabled to false"
                        .formatted(slice.firstFile().path(), fault));
    }
}
