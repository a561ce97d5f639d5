/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.key;

import static org.assertj.core.api.Assertions.assertThat;

import io.airlift.slice.Slice;
import io.trino.spi.block.VariableWidthBlock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TestKeyTable {
    /** Few hash bits make keys collide in the stored half of the hash, so that their bytes must tell them apart. */
    @ParameterizedTest
    @ValueSource(longs = {-1, 0x0000_000F_0000_0000L, 0})
    void numbersKeysAsAMapDoes(long hashMask) {
        for (int seed = 0; seed < 30; seed++) {
            Random random = new Random(seed);
            List<Slice> keys = RandomKeys.keys(random, 1 + random.nextInt(600));
            VariableWidthBlock block = RandomKeys.block(keys);
            KeyTable table = new KeyTable(random.nextInt(50));
            Map<Slice, Integer> numbers = new HashMap<>();
            for (int position = 0; position < keys.size(); position++) {
                long hash = RecordKeyColumn.hash(block, position) & hashMask;
                assertThat(table.find(block, position, hash))
                        .as("seed %s", seed)
                        .isEqualTo(numbers.getOrDefault(keys.get(position), KeyTable.ABSENT));
                if (random.nextInt(4) > 0) {
                    numbers.putIfAbsent(keys.get(position), numbers.size());
                    assertThat(table.add(block, position, hash))
                            .as("seed %s", seed)
                            .isEqualTo(numbers.get(keys.get(position)));
                }
            }
            assertThat(table.size()).isEqualTo(numbers.size());
            numbers.forEach((key, number) -> assertThat(table.key(number)).isEqualTo(key));
        }
    }
}
