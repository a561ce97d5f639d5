/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.lookup;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import com.google.common.primitives.ImmutableLongArray;
import io.hudinative.format.cache.Retained;
import io.hudinative.reader.key.KeyTable;
import io.hudinative.reader.page.Blocks;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.time.Duration;
import java.util.Optional;

/**
 * The values that a filter lists for a column, in the forms in which they are looked for.
 *
 * @param hashes sorted as a key map's slots are
 * @param texts if they are text
 */
record ListedValues(ImmutableLongArray hashes, Optional<KeyTable> texts) implements Retained {
    // A task's splits have the same instance of a set. Nothing else can use these, so they stay out of the shared
    // cache.
    private static final Cache<ValueSet, ListedValues> SHARED = Caffeine.newBuilder()
            .weakKeys()
            .expireAfterAccess(Duration.ofSeconds(5))
            .scheduler(Scheduler.systemScheduler())
            .executor(Runnable::run)
            .build();

    static ListedValues of(ValueSet values) {
        return SHARED.get(values, ListedValues::prepare);
    }

    private static ListedValues prepare(ValueSet values) {
        Type type = values.getType();
        BlockBuilder builder = type.createBlockBuilder(null, values.getRanges().getRangeCount());
        values.getDiscreteSet().forEach(value -> TypeUtils.writeNativeValue(type, builder, value));
        Block block = builder.build();
        long[] hashes = Blocks.hashes(type, block);
        Optional<KeyTable> texts = Optional.empty();
        if (block instanceof VariableWidthBlock text) {
            texts = Optional.of(new KeyTable(hashes.length));
            for (int position = 0; position < hashes.length; position++) {
                texts.get().add(text, position, hashes[position]);
            }
        }
        LongArrays.radixSort(hashes);
        return new ListedValues(ImmutableLongArray.copyOf(hashes), texts);
    }

    @Override
    public long retainedBytes() {
        return (long) Long.BYTES * hashes.length()
                + texts.map(KeyTable::retainedBytes).orElse(0L);
    }
}
