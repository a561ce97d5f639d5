/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.key;

import static io.airlift.slice.Slices.utf8Slice;
import static java.util.stream.Collectors.joining;

import io.airlift.slice.Slice;
import io.trino.spi.block.VariableWidthBlock;
import io.trino.spi.block.VariableWidthBlockBuilder;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Generates short keys over a small alphabet, so that many repeat, are empty, or are prefixes of one another. */
public final class RandomKeys {
    private RandomKeys() {}

    public static List<Slice> keys(Random random, int count) {
        return Stream.generate(() -> utf8Slice(random.ints(random.nextInt(7), 0, 4)
                        .mapToObj(List.of("\0", "a", "b", "\u00e9")::get)
                        .collect(joining())))
                .limit(count)
                .toList();
    }

    /** Returns the keys as a region of a larger block, as the pages of a file often are. */
    public static VariableWidthBlock block(List<Slice> keys) {
        VariableWidthBlockBuilder builder = new VariableWidthBlockBuilder(null, keys.size() + 1, 0);
        builder.writeEntry(utf8Slice("outside"));
        keys.forEach(builder::writeEntry);
        return builder.buildValueBlock().getRegion(1, keys.size());
    }
}
