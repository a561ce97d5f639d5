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

/** A join without a shuffle would lose a row that lies in another bucket than its key's, so every row is checked. */
public final class BucketCheck {
    private BucketCheck() {}

    static int bucketOf(FileSlice slice, int count) {
        int bucket = BucketLayout.bucketOf(slice.fileId());
        if (bucket < 0 || bucket >= count) {
            throw mismatch(slice, "is not one of %s buckets".formatted(count));
        }
        return bucket;
    }

    /** @param columns of the pages */
    public static PageStream apply(
            PageStream pages, Bucketing bucketing, FileSlice slice, List<ColumnReference> columns) {
        // Without the columns, no operator can depend on where a row is.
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
