/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import io.hudinative.writer.ValueType;
import java.util.List;
import java.util.SplittableRandom;

/** Seeded choices. */
final class Dice {
    private final SplittableRandom random;

    Dice(long seed) {
        this.random = new SplittableRandom(seed);
    }

    /** Dice whose use leaves the rolls of these as they are. */
    Dice fork() {
        return new Dice(random.nextLong());
    }

    boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    /** Both ends included. */
    int between(int least, int greatest) {
        return random.nextInt(least, greatest + 1);
    }

    int rankNear(int rank, int distance) {
        return Math.clamp(rank + between(-distance, distance), 0, ValueType.RANKS - 1);
    }

    int rank() {
        return random.nextInt(ValueType.RANKS);
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
