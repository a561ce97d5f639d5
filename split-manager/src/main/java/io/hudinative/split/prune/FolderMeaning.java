/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static java.lang.Math.floorDiv;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.collect.Maps;
import com.google.common.math.LongMath;
import io.hudinative.format.type.HudiType;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.partition.TimeBuckets;
import io.hudinative.metadata.properties.TableProperties;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.Domain;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * Tells which values of a partition column a folder's name allows, if the table's properties are right. The folder
 * {@code 2024/03/21} of a timestamp key generator, for example, allows the times of that day.
 */
public final class FolderMeaning {
    private static final long MILLIS_PER_DAY = 86_400_000;

    private final Optional<TimeBuckets> buckets;
    private final String rule;

    public FolderMeaning(TableProperties properties) {
        this.buckets = TimeBuckets.of(properties);
        this.rule = new TreeMap<>(Maps.filterKeys(properties.values(), key -> key.contains("keygen"))).toString();
    }

    /** The key generator's settings, on which the meaning depends. */
    String rule() {
        return rule;
    }

    public boolean allows(PartitionValue value, Domain domain) {
        return switch (value.certainty()) {
            case EXACT -> domain.includesNullableValue(value.value().getValue());
            // Hudi puts a row without a time into the folder of 1970, and a file that lacks the column shows the
            // folder's text as its value.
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
            // In such a folder the rows show what their files hold, and an update can leave any value there.
            case NULL_OR_EMPTY, UNKNOWN -> true;
        };
    }

    /**
     * Whether the folder allows one row's value.
     *
     * @param values a block of the folder's column
     */
    public boolean allows(PartitionValue value, Block values, int position) {
        Type type = TrinoTypes.of(value.column().type());
        return allows(
                value,
                values.isNull(position)
                        ? Domain.onlyNull(type)
                        : Domain.singleValue(type, TypeUtils.readNativeValue(type, values, position)));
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
            // A writer takes a date for midnight in its own time zone, so a day more is allowed on either side.
            return !time.readsDates()
                    || new RangeFilter(domain)
                            .overlaps(
                                    floorDiv(span.startMillis(), MILLIS_PER_DAY) - 1,
                                    floorDiv(span.endMillis(), MILLIS_PER_DAY) + 1);
        }
        Optional<TimeUnit> unit = time.numberUnit();
        if (kind.timestamp()) {
            // If the generator's unit is not the column's, it misread the numbers, and the folders mean nothing.
            boolean faithful =
                    unit.equals(Optional.of(kind.millisTimestamp() ? TimeUnit.MILLISECONDS : TimeUnit.MICROSECONDS));
            return !faithful
                    || new RangeFilter(domain).overlaps((span.startMillis() - 1) * 1000, span.endMillis() * 1000);
        }
        if ((kind == HudiType.Kind.LONG || kind == HudiType.Kind.INT) && unit.isPresent()) {
            // The span is widened by one unit, as conversions round towards zero.
            long first = unit.get().convert(span.startMillis() - 1, MILLISECONDS);
            long last = unit.get().convert(span.endMillis(), MILLISECONDS);
            return new RangeFilter(domain)
                    .overlaps(span.startMillis() > 0 ? first : LongMath.saturatedSubtract(first, 1), last);
        }
        return true;
    }
}
