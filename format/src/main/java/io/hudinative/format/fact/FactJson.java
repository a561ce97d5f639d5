/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.fact;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.airlift.slice.DynamicSliceOutput;
import io.airlift.slice.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** Writes records as JSON for the fact store, both to store them and to name facts by their keys. */
public final class FactJson {
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .addModule(new Jdk8Module())
            .addMixIn(HashCode.class, HashCodeAsText.class)
            .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .build();

    abstract static class HashCodeAsText {
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        static HashCode fromString(String text) {
            return HashCode.fromString(text);
        }

        @JsonValue
        @Override
        public abstract String toString();
    }

    private FactJson() {}

    public static <T> Slice write(T value) {
        DynamicSliceOutput out = new DynamicSliceOutput(1024);
        write(value, out);
        return out.slice();
    }

    static <T> void write(T value, OutputStream out) {
        try {
            MAPPER.writeValue(out, value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static <T> T read(InputStream json, Class<T> type) {
        try {
            return MAPPER.readValue(json, type);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Returns a hash of all that a record holds, which is the same on every node and after a restart. It is a
     * cryptographic hash, so that no table's author can give a fact of theirs the name of another.
     */
    public static HashCode fingerprint(Record value) {
        return Hashing.sha256().hashBytes(write(value).toByteBuffer());
    }
}
