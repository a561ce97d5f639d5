/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class TestDeadRows {
    @Test
    void agreesWithABitSet() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            int rowCount = 1 + random.nextInt(300);
            DeadRows dead = new DeadRows(rowCount);
            BitSet model = new BitSet();
            random.ints(random.nextInt(3 * rowCount), 0, rowCount).forEach(row -> {
                dead.set(row, true);
                model.set(row);
            });
            assertThat(dead.count()).as("seed %s", seed).isEqualTo(model.cardinality());
            assertThat(IntStream.range(0, rowCount).filter(dead::contains).toArray())
                    .as("seed %s", seed)
                    .isEqualTo(model.stream().toArray());

            int first = random.nextInt(rowCount);
            int[] offsets = new int[random.nextInt(rowCount - first + 1)];
            int live = dead.selectLive(first, offsets.length, offsets);
            assertThat(Arrays.copyOf(offsets, live))
                    .as("seed %s", seed)
                    .isEqualTo(IntStream.range(0, offsets.length)
                            .filter(offset -> !model.get(first + offset))
                            .toArray());
        }
    }
}
