/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.fact;

import io.hudinative.format.cache.CacheType;
import java.nio.ByteBuffer;

/**
 * Declares a cache whose entries also go to the {@link FactStore}, and so outlive the process.
 *
 * @param cache has a key that holds all on which the value depends, and that can be written as JSON
 * @param version must rise whenever the codec changes, or the way in which the value is worked out. Facts of another
 *     version are then not found
 */
public record FactType<K extends Record, V>(CacheType<K, V> cache, int version, FactCodec<K, V> codec) {
    private record Subject(String kind, int version, Record key) {}

    FactName name(K key) {
        ByteBuffer hash = ByteBuffer.wrap(
                FactJson.fingerprint(new Subject(cache.name(), version, key)).asBytes());
        return new FactName(hash.getLong(), hash.getLong());
    }
}
