/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.cache;

import java.util.function.ToLongBiFunction;

/**
 * Declares one cache. Its owner keeps this private, so that no other class can read or fill that cache.
 *
 * @param name under which its hit rate shows
 * @param weigher the heap that an entry holds beyond a key of a few numbers
 */
public record CacheType<K, V>(String name, ToLongBiFunction<K, V> weigher) {
    public static <K extends Retained, V extends Retained> CacheType<K, V> of(String name) {
        return new CacheType<>(name, (key, value) -> key.retainedBytes() + value.retainedBytes());
    }
}
