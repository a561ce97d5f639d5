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
import io.airlift.slice.Slice;
import io.airlift.slice.XxHash64;
import io.hudinative.reader.key.RandomKeys;
import io.hudinative.reader.key.RecordKeyColumn;
import io.trino.spi.block.VariableWidthBlock;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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
}
