/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.lookup;

import static io.airlift.slice.Slices.utf8Slice;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multimap;
import com.google.common.collect.Sets;
import com.google.common.primitives.ImmutableLongArray;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import io.airlift.slice.XxHash64;
import io.hudinative.format.fact.FactBytes;
import io.hudinative.reader.key.RandomKeys;
import io.hudinative.reader.key.RecordKeyColumn;
import io.trino.spi.block.VariableWidthBlock;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

final class TestKeyRowMap {
    /** The counts lie around powers of two, where the row number takes one more bit from the fingerprint. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 7, 8, 255, 256, 257, 1023, 1024})
    void namesEveryRowOfAKeyAndFewOthers(int rowCount) {
        Random random = new Random(rowCount);
        List<Slice> keys = RandomKeys.keys(random, rowCount);
        VariableWidthBlock block = RandomKeys.block(keys);
        KeyRowMap map = new KeyRowMap(rowCount);
        Multimap<Slice, Integer> rows = ArrayListMultimap.create();
        for (int row = 0; row < rowCount; row++) {
            map.add(RecordKeyColumn.hash(block, row), row);
            rows.put(keys.get(row), row);
        }

        int tooMany = 0;
        for (Slice key : ImmutableSet.copyOf(Iterables.concat(keys, RandomKeys.keys(random, 200)))) {
            Set<Integer> candidates = ImmutableSet.copyOf(map.candidates(ImmutableLongArray.of(XxHash64.hash(key))));
            assertThat(Sets.difference(Set.copyOf(rows.get(key)), candidates))
                    .as("missed rows")
                    .isEmpty();
            tooMany += candidates.size() - rows.get(key).size();
        }
        assertThat(tooMany).isLessThan(3);
    }

    @Test
    void holdsAMillionRowsOfOneKey() {
        VariableWidthBlock key = RandomKeys.block(List.of(utf8Slice("repeated")));
        KeyRowMap map = new KeyRowMap(1_000_000);
        for (int row = 0; row < 1_000_000; row++) {
            map.add(RecordKeyColumn.hash(key, 0), row);
        }
        assertThat(map.candidates(ImmutableLongArray.of(XxHash64.hash(utf8Slice("repeated"))))
                        .getCardinality())
                .isEqualTo(1_000_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 255, 1024})
    void aStoredMapGivesTheSameRowsWhetherItIsLoadedOrProbed(int rowCount) throws IOException {
        // Half of the rows have one of ten hashes, which the slots cannot all hold.
        long[] hashes = LongStream.range(0, rowCount)
                .map(row -> XxHash64.hash(row % 2 == 0 ? row % 20 : row))
                .toArray();
        KeyRowMap map = new KeyRowMap(rowCount);
        IntStream.range(0, rowCount).forEach(row -> map.add(hashes[row], row));
        KeyRowMap.Codec<String> codec = new KeyRowMap.Codec<>();
        DynamicSliceOutput stored = new DynamicSliceOutput(64);
        codec.write("key", map, stored);
        KeyRowMap loaded = codec.read("key", stored.slice().getInput());
        for (int row = 0; row < rowCount; row++) {
            ImmutableLongArray hash = ImmutableLongArray.of(hashes[row]);
            RoaringBitmap rows = map.candidates(hash);
            assertThat(loaded.candidates(hash)).isEqualTo(rows);
            assertThat(KeyRowMap.candidates(FactBytes.of(stored.slice()), rowCount, hash))
                    .isEqualTo(Optional.of(rows).filter(_ -> rows.getCardinality() < 4));
        }
    }
}
