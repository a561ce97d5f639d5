/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.proof;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.base.Strings;
import io.hudinative.metadata.index.BucketLayout;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.type.ColumnReference;
import io.hudinative.metadata.type.TrinoTypes;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.type.Type;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * That a partition's rows lie in the buckets which the options give. No file records those, and a count that is too
 * high fits every file id.
 *
 * @param columns the hash fields
 * @param spellings of a row's values: each list that some writer may have hashed
 */
public record BucketClaim(
        List<ColumnReference> columns,
        BucketLayout.Buckets buckets,
        Function<List<String>, List<List<String>>> spellings)
        implements Claim {
    // Under a wrong count, a row fits by chance three times in four at best.
    private static final int ENOUGH_ROWS = 64;

    private record Subject(long slices, BucketOptions options, boolean anySpelling) {}

    /** Hudi parses the values back out of the record key, and each release in its own way where they are not plain. */
    public static boolean plain(List<String> values) {
        return values.stream()
                .noneMatch(value -> Strings.isNullOrEmpty(value)
                        || value.startsWith("__")
                        || value.contains(",")
                        || value.contains(":"));
    }

    public boolean holds(Prover prover, PartitionSlices partition, BucketOptions options) {
        boolean anySpelling =
                spellings.apply(Collections.nCopies(columns.size(), "")).size() > 1;
        return prover.everyRowFits(
                new Subject(partition.id(), options, anySpelling), this, ENOUGH_ROWS, partition.slices());
    }

    /** The buckets that can hold a row with these values. */
    public Stream<String> holders(List<String> values) {
        return spellings.apply(values).stream().map(buckets.ofValues());
    }

    @Override
    public Fit test(FileSlice slice, Page rows, int position) {
        List<String> values = texts(columns, rows, position);
        return plain(values)
                ? Fit.of(holders(values).anyMatch(buckets.ofFileId().apply(slice.fileId())::equals))
                : Fit.SILENT;
    }

    /** Of text and integer columns. Null stands for SQL's NULL. */
    private static List<String> texts(List<ColumnReference> columns, Page rows, int position) {
        String[] texts = new String[columns.size()];
        for (int channel = 0; channel < texts.length; channel++) {
            Block block = rows.getBlock(channel);
            Type type = TrinoTypes.of(columns.get(channel).type());
            if (!block.isNull(position)) {
                texts[channel] = type.equals(VARCHAR)
                        ? type.getSlice(block, position).toStringUtf8()
                        : Long.toString(type.getLong(block, position));
            }
        }
        return Arrays.asList(texts);
    }
}
