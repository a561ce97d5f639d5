/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.Lists;
import io.hudinative.metadata.Counters;
import io.hudinative.metadata.index.BucketLayout;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.metadata.schema.ColumnReference;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.split.Index;
import io.hudinative.split.ScanRequest;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Keeps only the buckets that the wanted values of the hash fields fall into. */
public final class BucketPruner implements SlicePruner {
    private final BucketLayout layout;
    private final List<List<String>> hashed;
    private final Counters counters;

    private BucketPruner(BucketLayout layout, List<List<String>> hashed, Counters counters) {
        this.layout = layout;
        this.hashed = hashed;
        this.counters = counters;
    }

    public static Optional<SlicePruner> create(Snapshot snapshot, ScanRequest request) {
        RecordKeys keys = snapshot.definition().keys();
        return request.settings()
                .buckets()
                .filter(_ -> request.uses(Index.BUCKET_INDEX))
                .flatMap(options -> options.fields(keys)
                        .flatMap(fields -> WantedKeys.combinations(fields, request.domains())
                                // Hudi parses the values back out of the record key, and these break that.
                                .filter(rows -> rows.stream()
                                        .flatMap(List::stream)
                                        .noneMatch(value -> value.isEmpty()
                                                || value.startsWith("__")
                                                || value.contains(",")
                                                || value.contains(":")))
                                .map(rows -> rows.stream()
                                        .flatMap(row -> spellings(keys, options, fields, row))
                                        .toList()))
                        .map(hashed -> new BucketPruner(
                                new BucketLayout(snapshot.table(), snapshot.timeline(), options),
                                hashed,
                                snapshot.table().counters())));
    }

    /** Releases differ in whether they hash a lone field's name too, and in the order of several fields. */
    private static Stream<List<String>> spellings(
            RecordKeys keys, BucketOptions options, List<ColumnReference> fields, List<String> row) {
        if (keys.fields().size() == 1) {
            return keys.encodings(row).stream().map(List::of);
        }
        List<String> names = Lists.transform(fields, field -> field.dottedName().toLowerCase(ENGLISH));
        List<String> configured = options.hashFields().stream()
                .map(name -> row.get(names.indexOf(name.toLowerCase(ENGLISH))))
                .toList();
        return configured.isEmpty() ? Stream.of(row) : Stream.of(row, configured);
    }

    @Override
    public String name() {
        return Index.BUCKET_INDEX.label();
    }

    @Override
    public void prune(List<Candidates> partitions) {
        for (Candidates candidates : partitions) {
            layout.holders(candidates.slices(), hashed)
                    .ifPresentOrElse(
                            holds -> candidates.retain(
                                    slice -> holds.test(candidates.slice(slice).fileId())),
                            () -> counters.indexFallback(
                                    name(),
                                    "the files of partition '%s' do not fit the bucket options"
                                            .formatted(candidates.slices().partition())));
        }
    }
}
