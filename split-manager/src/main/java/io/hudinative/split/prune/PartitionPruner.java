/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static io.airlift.slice.Slices.EMPTY_SLICE;
import static java.lang.Math.floorDiv;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.math.LongMath;
import io.hudinative.metadata.partition.PartitionLayout;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.partition.TimeBuckets;
import io.hudinative.metadata.schema.ColumnReference;
import io.hudinative.metadata.schema.HudiType;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.TableProperties;
import io.hudinative.split.ScanRequest;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.NullableValue;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Tests a partition's path against the conditions on its partition columns. */
public final class PartitionPruner implements Predicate<String> {
    private static final long MILLIS_PER_DAY = 86_400_000;

    private final PartitionLayout layout;
    private final ScanRequest request;
    private final Optional<TimeBuckets> buckets;

    PartitionPruner(PartitionLayout layout, TableProperties properties, ScanRequest request) {
        this.layout = layout;
        this.request = request;
        this.buckets = TimeBuckets.of(properties);
    }

    public static Predicate<String> create(Snapshot snapshot, ScanRequest request) {
        boolean constrained = request.partitionFilter().isPresent()
                || snapshot.definition().partitioning().columns().stream().anyMatch(request.domains()::containsKey);
        return constrained
                ? new PartitionPruner(snapshot.definition().partitioning(), snapshot.properties(), request)
                : _ -> true;
    }

    @Override
    public boolean test(String path) {
        Map<ColumnReference, NullableValue> known = new HashMap<>();
        for (PartitionValue value : layout.values(path)) {
            Domain domain = request.domains().get(value.column());
            if (domain != null && !mayMatch(value, domain)) {
                return false;
            }
            if (value.certainty() == PartitionValue.Certainty.EXACT
                    && request.partitionFilter().isPresent()) {
                known.put(value.column(), value.value());
            }
        }
        return known.isEmpty() || request.partitionFilter().orElseThrow().test(known);
    }

    private boolean mayMatch(PartitionValue value, Domain domain) {
        return switch (value.certainty()) {
            case EXACT -> domain.includesNullableValue(value.value().getValue());
            case NULL_OR_EMPTY ->
                domain.isNullAllowed()
                        || domain.includesNullableValue(EMPTY_SLICE)
                        || domain.includesNullableValue(value.value().getValue());
            // A null lands in the partition of the epoch. A file that lacks the column has the path's text.
            case TIME_BUCKET ->
                domain.isNullAllowed()
                        || domain.includesNullableValue(value.value().getValue())
                        || buckets.flatMap(time -> time.span(value.text().orElseThrow())
                                        .map(span -> overlaps(
                                                time,
                                                span,
                                                value.column().type().kind(),
                                                domain)))
                                .orElse(true);
            case UNKNOWN -> true;
        };
    }

    private static boolean overlaps(TimeBuckets time, TimeBuckets.Span span, HudiType.Kind kind, Domain domain) {
        if (kind == HudiType.Kind.STRING) {
            return WantedKeys.texts(domain)
                    .map(texts -> texts.stream()
                            .anyMatch(
                                    text -> time.read(text).map(span::overlaps).orElse(true)))
                    .orElse(true);
        }
        if (kind == HudiType.Kind.DATE) {
            // Writers put a date's midnight in zones of their own.
            return !time.readsDates()
                    || new RangeFilter(domain)
                            .overlaps(
                                    floorDiv(span.startMillis(), MILLIS_PER_DAY) - 1,
                                    floorDiv(span.endMillis(), MILLIS_PER_DAY) + 1);
        }
        Optional<TimeUnit> unit = time.numberUnit();
        if (kind.timestamp()) {
            // Under any other unit, the generator misread the column's numbers.
            boolean faithful =
                    unit.equals(Optional.of(kind.millisTimestamp() ? TimeUnit.MILLISECONDS : TimeUnit.MICROSECONDS));
            return !faithful
                    || new RangeFilter(domain).overlaps((span.startMillis() - 1) * 1000, span.endMillis() * 1000);
        }
        if ((kind == HudiType.Kind.LONG || kind == HudiType.Kind.INT) && unit.isPresent()) {
            // One unit more on each side, as conversions round towards zero.
            long first = unit.get().convert(span.startMillis() - 1, MILLISECONDS);
            long last = unit.get().convert(span.endMillis(), MILLISECONDS);
            return new RangeFilter(domain)
                    .overlaps(span.startMillis() > 0 ? first : LongMath.saturatedSubtract(first, 1), last);
        }
        return true;
    }
}
