/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.fact.Claim;
import io.hudinative.metadata.index.BucketLayout;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.split.fact.BucketClaim;
import io.hudinative.split.fact.BucketSpellings;
import io.hudinative.split.fact.PlanningFacts;
import io.hudinative.split.request.Assumption;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.ScanRequest;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

/** Keeps only the buckets that the wanted values hash to. Under a bucket index, each file group is one bucket. */
record BucketPruner(
        Snapshot snapshot,
        BucketLayout layout,
        List<ColumnReference> fields,
        BucketSpellings spellings,
        List<List<String>> wanted,
        BiPredicate<Claim, FileSlice> confirmed)
        implements SlicePruner {
    static Optional<SlicePruner> create(Snapshot snapshot, ScanRequest request, PlanningFacts facts) {
        RecordKeys keys = snapshot.definition().keys();
        if (!request.uses(Index.BUCKET_INDEX) || keys.fields().stream().noneMatch(request.domains()::containsKey)) {
            return Optional.empty();
        }
        return request.settings()
                .buckets()
                .get()
                .flatMap(options -> options.fields(keys)
                        .flatMap(fields -> WantedKeys.combinations(fields, request.domains())
                                .filter(rows -> rows.stream().allMatch(BucketOptions::plain))
                                .map(rows -> new BucketPruner(
                                        snapshot,
                                        new BucketLayout(snapshot.table(), snapshot.timeline(), options),
                                        fields,
                                        BucketSpellings.ofAnyWriter(keys, options, fields),
                                        rows,
                                        request.settings().trusts(Assumption.KEY_COLUMNS)
                                                ? (_, _) -> true
                                                : facts::confirms))));
    }

    @Override
    public String name() {
        return Index.BUCKET_INDEX.label();
    }

    @Override
    public void prune(List<CandidateSlices> partitions) {
        snapshot.table().parallel().forEach(partitions, this::prune);
    }

    private void prune(CandidateSlices candidates) {
        BucketLayout.Buckets buckets = layout.of(candidates.slices()).orElse(null);
        if (buckets == null) {
            String reason = "the files of partition '%s' do not fit the bucket options";
            snapshot.table().counters().indexFallback(name(), reason.formatted(candidates.partition()));
            return;
        }
        Set<String> holders = wanted.stream()
                .flatMap(values -> spellings.of(values).stream())
                .map(buckets.ofValues())
                .collect(toImmutableSet());
        candidates.retain(index -> {
            FileSlice slice = candidates.slice(index);
            BucketClaim claim = BucketClaim.of(slice, fields, buckets, spellings);
            // The facts of the wanted bucket are asked for too, so that lookups of other values can skip it.
            return !confirmed.test(claim, slice) || holders.contains(claim.bucket());
        });
    }
}
