/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.key;

import static java.lang.Math.ceilDiv;
import static java.lang.Math.floorMod;

import java.util.List;
import java.util.stream.IntStream;

/**
 * One pass of a merge or comparison that has more keys than fit in memory. Each pass handles the keys whose hash falls
 * into its share.
 */
public record KeyPass(int pass, int passes) {
    // Every pass reads the whole input, so the number of passes is limited. Beyond the limit, each pass exceeds the
    // budget instead, and reports that memory to Trino.
    private static final int MAX_PASSES = 16;

    /** Returns the passes that are needed to hold so many bytes within the budget, which is none for zero bytes. */
    public static List<KeyPass> split(long bytes, long budget) {
        int passes = (int) Math.min(MAX_PASSES, ceilDiv(bytes, budget));
        return IntStream.range(0, passes)
                .mapToObj(pass -> new KeyPass(pass, passes))
                .toList();
    }

    public boolean includes(int hash) {
        return passes == 1 || floorMod(hash, passes) == pass;
    }
}
