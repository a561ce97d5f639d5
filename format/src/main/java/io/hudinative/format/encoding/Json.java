/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.encoding;

import static io.hudinative.format.encoding.MalformedException.checkFormat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import io.airlift.slice.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** Converts between Hudi's JSON files and records. A record declares only the fields that the connector needs. */
public final class Json {
    private static final ObjectMapper MAPPER = new ObjectMapper(JsonFactory.builder()
                    // A column's name can be a key, so a key may be as long as any other text.
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNameLength(StreamReadConstraints.DEFAULT_MAX_STRING_LEN)
                            .build())
                    .build())
            .registerModule(new Jdk8Module())
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    // A failure of storage must come out as it is, and not as damage.
    private static final ObjectMapper STREAMING = MAPPER.copy()
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS, DeserializationFeature.WRAP_EXCEPTIONS);

    private Json() {}

    /** Writes a record or a tree. An empty {@code Optional} becomes null. */
    public static <T> byte[] write(T value) {
        try {
            return MAPPER.writeValueAsBytes(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Opens a file that may be too large to hold, so that its parts can be read into records one at a time. */
    public static JsonParser stream(InputStream content) throws IOException {
        return STREAMING.createParser(content);
    }

    public static <T> T parse(Slice content, Class<T> type) {
        try {
            T value = MAPPER.readValue(content.byteArray(), content.byteArrayOffset(), content.length(), type);
            checkFormat(value != null, "its JSON is null");
            return value;
        } catch (IOException e) {
            throw new MalformedException("its JSON is not valid", e);
        }
    }
}
