/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.bucket;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.Lists;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.index.BucketLayout;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.properties.KeyGeneratorType;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.slice.PartitionSlices;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.split.fact.BucketClaim;
import io.hudinative.split.fact.BucketSpellings;
import io.hudinative.split.fact.PlanningFacts;
import io.hudinative.split.prune.PartitionFolders;
import io.hudinative.split.prune.PartitionPruner;
import io.hudinative.split.request.Assumption;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.ScanRequest;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * A table's simple bucket index, as a partitioning that the engine can rely on.
 *
 * @param columns the hash fields, in the order in which they are hashed
 */
public record Bucketing(List<ColumnReference> columns, int count) {
    /**
     * Returns the table's bucketing if every row's bucket follows from its values. That is not so for text, of which
     * Hudi hashes only a part if it holds a colon or a comma.
     */
    public static Optional<Bucketing> of(Snapshot snapshot, BucketOptions options) {
        RecordKeys keys = snapshot.definition().keys();
        boolean ambiguous = keys.fields().size() == 1
                && (keys.generator() == KeyGeneratorType.COMPLEX || keys.generator() == KeyGeneratorType.CUSTOM);
        return options.fields(keys)
                .filter(fields -> !ambiguous
                        && fields.stream()
                                .allMatch(field ->
                                        field.depth() == 0 && field.type().kind() != HudiType.Kind.STRING))
                .filter(fields -> options.hashFields().isEmpty()
                        || Lists.transform(fields, ColumnReference::toString)
                                .equals(Lists.transform(options.hashFields(), name -> name.toLowerCase(ENGLISH))))
                .flatMap(fields -> snapshot.tryIndex(
                                Index.BUCKET_INDEX.label(),
                                new BucketLayout(snapshot.table(), snapshot.timeline(), options)::uniformCount)
                        .filter(OptionalInt::isPresent)
                        .map(count -> new Bucketing(fields, count.getAsInt())));
    }

    /** Whether all rows that the scan may read are known, or trusted, to lie in their buckets. */
    public boolean confirmed(Snapshot snapshot, BucketOptions options, ScanRequest request, PlanningFacts facts) {
        PartitionFolders folders =
                new PartitionFolders(snapshot, facts.files(), request.settings().synced());
        List<String> partitions = PartitionPruner.create(folders, request).retain(snapshot.partitions());
        BucketLayout layout = new BucketLayout(snapshot.table(), snapshot.timeline(), options);
        boolean trusted = request.settings().trusts(Assumption.KEY_COLUMNS);
        boolean confirmed = true;
        for (PartitionSlices partition : snapshot.slices(partitions)) {
            Optional<BucketLayout.Buckets> buckets = layout.of(partition);
            if (buckets.isEmpty()) {
                return false;
            }
            // Every slice is asked, so that one background check makes up for all that is missing.
            for (FileSlice slice : partition.slices()) {
                confirmed &= trusted
                        || facts.confirms(BucketClaim.of(slice, columns, buckets.get(), BucketSpellings.EXACT), slice);
            }
        }
        facts.requestMissing();
        return confirmed;
    }
}
