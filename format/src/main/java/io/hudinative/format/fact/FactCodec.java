/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.fact;

import io.airlift.slice.InputStreamSliceInput;
import io.airlift.slice.OutputStreamSliceOutput;
import io.airlift.slice.SliceInput;
import io.airlift.slice.SliceOutput;
import java.io.IOException;
import java.util.function.Function;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Turns one kind of fact into bytes and back. The bytes that {@link #read} gets have passed their checksum. */
public interface FactCodec<K, V> {
    void write(K key, V value, SliceOutput out) throws IOException;

    V read(K key, SliceInput in) throws IOException;

    /** Stores a value as JSON. */
    static <K, V> FactCodec<K, V> json(Class<V> type) {
        return new FactCodec<>() {
            @Override
            public void write(K key, V value, SliceOutput out) {
                FactJson.write(value, out);
            }

            @Override
            public V read(K key, SliceInput in) {
                return FactJson.read(in, type);
            }
        };
    }

    /** Stores a value in another form, which this codec takes. */
    default <T> FactCodec<K, T> via(Function<T, V> to, Function<V, T> from) {
        FactCodec<K, V> inner = this;
        return new FactCodec<>() {
            @Override
            public void write(K key, T value, SliceOutput out) throws IOException {
                inner.write(key, to.apply(value), out);
            }

            @Override
            public T read(K key, SliceInput in) throws IOException {
                return from.apply(inner.read(key, in));
            }
        };
    }

    /** Compresses this codec's bytes, which pays for large JSON. */
    default FactCodec<K, V> compressed() {
        FactCodec<K, V> plain = this;
        return new FactCodec<>() {
            @Override
            public void write(K key, V value, SliceOutput out) throws IOException {
                try (SliceOutput compressing = new OutputStreamSliceOutput(new GZIPOutputStream(out))) {
                    plain.write(key, value, compressing);
                }
            }

            @Override
            public V read(K key, SliceInput in) throws IOException {
                try (SliceInput inflating = new InputStreamSliceInput(new GZIPInputStream(in))) {
                    return plain.read(key, inflating);
                }
            }
        };
    }
}
