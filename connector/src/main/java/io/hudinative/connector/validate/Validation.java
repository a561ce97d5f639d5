/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.validate;

import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.reader.context.ReadContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Checks some partitions on a worker, one at a time. */
final class Validation {
    static final int MAX_FINDINGS_PER_PARTITION = 100_000;

    private final Iterator<String> partitions;

    private final List<Function<String, Stream<Finding>>> checks;
    private final Set<Finding> damage = new HashSet<>();

    Validation(Snapshot snapshot, ReadContext context, ValidationSplit split) {
        this.partitions = split.partitions().iterator();
        RecordKeyCheck keys = new RecordKeyCheck(snapshot, context);
        this.checks = List.of(
                new ListingCheck(snapshot, snapshot.listedFromStorage(), context)::run,
                new StatisticsCheck(snapshot, context)::run,
                keys::run,
                new AssumptionCheck(snapshot, context, split.buckets())::run,
                _ -> finished() ? keys.checkIndex() : Stream.empty());
    }

    boolean finished() {
        return !partitions.hasNext();
    }

    List<Finding> next() {
        String partition = partitions.next();
        return checks.stream()
                .flatMap(check -> Finding.orDamage(partition, () -> limited(partition, check.apply(partition))))
                // Each check that meets a damaged file reports it, so only the first report is kept.
                .filter(finding -> finding.kind() != Finding.Kind.DAMAGED || damage.add(finding))
                .toList();
    }

    private static Stream<Finding> limited(String partition, Stream<Finding> findings) {
        List<Finding> first =
                new ArrayList<>(findings.limit(MAX_FINDINGS_PER_PARTITION + 1).toList());
        if (first.size() > MAX_FINDINGS_PER_PARTITION) {
            String detail = "a check stops at %s findings in one partition".formatted(MAX_FINDINGS_PER_PARTITION);
            first.set(MAX_FINDINGS_PER_PARTITION, new Finding(Finding.Kind.MORE, partition, "", "", detail));
        }
        return first.stream();
    }
}
