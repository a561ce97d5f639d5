/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import io.hudinative.writer.ValueType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;

/** Makes random choices from a seed, so that a failing history can be replayed. */
final class Dice {
    private final SplittableRandom random;

    Dice(long seed) {
        this.random = new SplittableRandom(seed);
    }

    /** Returns new dice, which can be used without changing the later rolls of these. */
    Dice fork() {
        return new Dice(random.nextLong());
    }

    boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    /** Returns a number in the range, both ends included. */
    int between(int least, int greatest) {
        return random.nextInt(least, greatest + 1);
    }

    int rankNear(int rank, int distance) {
        return Math.clamp(rank + between(-distance, distance), 0, ValueType.RANKS - 1);
    }

    int rank() {
        return random.nextInt(ValueType.RANKS);
    }

    <T> List<T> shuffled(List<T> items) {
        List<T> shuffled = new ArrayList<>(items);
        Collections.shuffle(shuffled, random);
        return shuffled;
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
