/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.lookup;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import com.google.common.primitives.ImmutableLongArray;
import io.airlift.slice.XxHash64;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.reader.page.Blocks;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;

/**
 * The values that a {@link RowLocator} is to look for, in the forms that its two strategies need.
 *
 * @param hashes the hash of each value, sorted so that probing them walks a {@link KeyRowMap} in the order of its slots
 * @param texts the values themselves, if they are text or binary
 */
public record WantedValues(ImmutableLongArray hashes, Optional<KeyTable> texts) {
    private static final int MAX_LISTED_VALUES = 1_000_000;
    // The splits of one task share one instance of a join's ValueSet, so the task prepares it only once. No other query
    // has that instance, which is why these entries stay out of the catalog's shared cache.
    private static final Cache<ValueSet, WantedValues> PREPARED = Caffeine.newBuilder()
            .weakKeys()
            .expireAfterAccess(Duration.ofSeconds(5))
            .scheduler(Scheduler.systemScheduler())
            .executor(Runnable::run)
            .build();

    public static WantedValues of(KeyTable texts) {
        long[] hashes = new long[texts.size()];
        Arrays.setAll(hashes, number -> XxHash64.hash(texts.key(number)));
        return sorted(hashes, Optional.of(texts));
    }

    /** Returns the values to which a predicate limits a column, unless it allows null, a range, or too many values. */
    public static Optional<WantedValues> listedFor(ColumnReference column, TupleDomain<ColumnReference> predicate) {
        return predicate
                .getDomains()
                .map(domains -> domains.get(column))
                .filter(domain -> !domain.isNullAllowed() && domain.getType().equals(TrinoTypes.of(column.type())))
                .map(Domain::getValues)
                .filter(values -> values.getRanges().getRangeCount() <= MAX_LISTED_VALUES && values.isDiscreteSet())
                .map(values -> PREPARED.get(values, WantedValues::prepare));
    }

    private static WantedValues prepare(ValueSet values) {
        Type type = values.getType();
        BlockBuilder builder = type.createBlockBuilder(null, values.getRanges().getRangeCount());
        values.getDiscreteSet().forEach(value -> TypeUtils.writeNativeValue(type, builder, value));
        Block block = builder.build();
        Optional<KeyTable> texts = Optional.empty();
        if (block instanceof VariableWidthBlock text) {
            texts = Optional.of(new KeyTable(text.getPositionCount()));
            texts.get().addAll(text);
        }
        return sorted(Blocks.hashes(type, block), texts);
    }

    private static WantedValues sorted(long[] hashes, Optional<KeyTable> texts) {
        LongArrays.radixSort(hashes);
        return new WantedValues(ImmutableLongArray.copyOf(hashes), texts);
    }

    /** Estimates what {@link #listedFor} allocates. The domain holds each value twice, as both ends of a range. */
    public static long bytesFor(ColumnReference column, TupleDomain<ColumnReference> predicate) {
        Domain domain = predicate.getDomains().orElse(Map.of()).get(column);
        return domain == null ? 0 : 2 * domain.getRetainedSizeInBytes();
    }
}
