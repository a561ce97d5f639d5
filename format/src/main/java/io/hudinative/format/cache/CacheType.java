/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.cache;

import java.util.function.ToLongBiFunction;

/**
 * Declares one cache within the {@link SharedCache}. The class that owns the cache keeps the declaration private, so
 * that no other class can read or fill it.
 *
 * @param name the name under which the cache's statistics appear in JMX
 * @param weigher estimates the bytes of heap that an entry holds, apart from a fixed overhead that covers a small key
 */
public record CacheType<K, V>(String name, ToLongBiFunction<K, V> weigher) {
    public static <K extends Retained, V extends Retained> CacheType<K, V> of(String name) {
        return new CacheType<>(name, (key, value) -> key.retainedBytes() + value.retainedBytes());
    }
}
