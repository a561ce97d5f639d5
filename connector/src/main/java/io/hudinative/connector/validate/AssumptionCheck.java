/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.validate;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Streams;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.Claim;
import io.hudinative.metadata.fact.KeyClaim;
import io.hudinative.metadata.index.BucketLayout;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.schema.MetaColumns;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.reader.SliceReader;
import io.hudinative.reader.SliceRequest;
import io.hudinative.reader.context.ReadContext;
import io.hudinative.reader.page.PageStream;
import io.hudinative.split.fact.BucketClaim;
import io.hudinative.split.fact.BucketSpellings;
import io.hudinative.split.prune.FolderClaim;
import io.hudinative.split.prune.FolderMeaning;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.SourcePage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the live rows that a filter would miss under the {@code trust_*} session properties: rows whose key columns
 * differ from their record key, rows in the wrong bucket, and rows outside the time that their folder names.
 */
record AssumptionCheck(Snapshot snapshot, ReadContext context, Optional<BucketOptions> bucketOptions) {
    Stream<Finding> run(String partition) {
        PartitionSlices slices = snapshot.slices(partition);
        return slices.slices().stream()
                .flatMap(slice -> Finding.orDamage(
                        partition,
                        () -> Streams.concat(
                                changedKeys(slice), misplacedInBuckets(slices, slice), misplacedTimes(slice))));
    }

    private Stream<Finding> changedKeys(FileSlice slice) {
        RecordKeys keys = snapshot.definition().keys();
        // Timestamp keys are not checked. Writers print a timestamp in so many ways that a mismatch proves nothing.
        if (!keys.stored()
                || !keys.derivable()
                || keys.fields().stream().anyMatch(field -> field.type().kind().timestamp())) {
            return Stream.empty();
        }
        return find(
                slice,
                new KeyClaim(snapshot.definition()),
                Finding.Kind.KEY_CHANGED,
                "its key columns do not spell this key");
    }

    private Stream<Finding> misplacedInBuckets(PartitionSlices partition, FileSlice slice) {
        RecordKeys keys = snapshot.definition().keys();
        List<ColumnReference> fields =
                bucketOptions.flatMap(options -> options.fields(keys)).orElse(null);
        if (fields == null) {
            return Stream.empty();
        }
        BucketOptions options = bucketOptions.orElseThrow();
        BucketSpellings spellings = BucketSpellings.ofAnyWriter(keys, options, fields);
        return new BucketLayout(snapshot.table(), snapshot.timeline(), options)
                .of(partition)
                .map(buckets -> find(
                        slice,
                        BucketClaim.of(slice, fields, buckets, spellings),
                        Finding.Kind.BUCKET_MISPLACED,
                        "its values hash to another bucket than its file group is"))
                .orElseGet(() -> Stream.of(Finding.ofKey(
                        Finding.Kind.BUCKET_MISPLACED,
                        slice,
                        "",
                        "the partition's file groups do not fit the bucket options")));
    }

    private Stream<Finding> misplacedTimes(FileSlice slice) {
        FolderMeaning meaning = new FolderMeaning(snapshot.properties());
        return snapshot.definition().partitioning().values(slice.partition()).stream()
                .filter(value -> value.certainty() == PartitionValue.Certainty.TIME_BUCKET)
                .flatMap(value -> find(
                        slice,
                        new FolderClaim(value, meaning),
                        Finding.Kind.TIME_MISPLACED,
                        "its %s lies outside the folder's time".formatted(value.column())));
    }

    private Stream<Finding> find(FileSlice slice, Claim claim, Finding.Kind kind, String detail) {
        boolean keyed = snapshot.definition().keys().stored();
        List<ColumnReference> columns = new ArrayList<>(claim.columns());
        if (keyed) {
            columns.add(snapshot.definition().column(MetaColumns.RECORD_KEY));
        }
        List<Finding> findings = new ArrayList<>();
        try (PageStream pages = SliceReader.open(context, SliceRequest.whole(slice, columns))) {
            for (SourcePage page = pages.next();
                    page != null && findings.size() <= Validation.MAX_FINDINGS_PER_PARTITION;
                    page = pages.next()) {
                Page rows = page.getPage();
                Block keys = rows.getBlock(columns.size() - 1);
                for (int position = 0; position < rows.getPositionCount(); position++) {
                    if (!claim.holds(rows, position)) {
                        String key = keyed && !keys.isNull(position)
                                ? VARCHAR.getSlice(keys, position).toStringUtf8()
                                : "";
                        findings.add(Finding.ofKey(kind, slice, key, detail));
                    }
                }
            }
        }
        return findings.stream();
    }
}
