/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** Cuts a list into shares of work. */
public final class Batches {
    private Batches() {}

    /** Returns runs of consecutive items. Each run ends with the item that brings it to the given size. */
    public static <T> List<List<T>> of(List<T> items, ToLongFunction<T> size, long bytes) {
        List<List<T>> batches = new ArrayList<>();
        long room = 0;
        for (T item : items) {
            if (room <= 0) {
                batches.add(new ArrayList<>());
                room = bytes;
            }
            batches.getLast().add(item);
            room -= size.applyAsLong(item);
        }
        return batches;
    }
}
