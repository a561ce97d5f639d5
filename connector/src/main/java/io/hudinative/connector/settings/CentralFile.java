/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.settings;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.CharMatcher;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Parses the central configuration file. An error names the line at fault. */
public final class CentralFile {
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES)
            .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
            .build();

    private CentralFile() {}

    public static CentralSettings parse(Path path, byte[] json) {
        try {
            return Optional.ofNullable(MAPPER.readValue(json, CentralSettings.class))
                    .orElseThrow(() -> new TrinoException(
                            CONFIGURATION_INVALID, "%s, line 1: it must hold a JSON object".formatted(path)));
        } catch (JsonProcessingException e) {
            String reason = CharMatcher.javaIsoControl().replaceFrom(reason(e), ' ');
            throw new TrinoException(
                    CONFIGURATION_INVALID, "%s, line %s: %s".formatted(path, line(json, e), reason), e);
        } catch (IOException e) {
            throw new TrinoException(CONFIGURATION_INVALID, "%s is not text: %s".formatted(path, e.getMessage()), e);
        }
    }

    /**
     * Returns the line at fault. Jackson reports an unknown key only at the end of its object, so that is searched for.
     */
    private static int line(byte[] json, JsonProcessingException failure) {
        int reported = failure.getLocation() == null
                ? 1
                : Math.max(1, failure.getLocation().getLineNr());
        if (!(failure instanceof UnrecognizedPropertyException unknown)) {
            return reported;
        }
        JsonPointer key = JsonPointer.empty();
        for (JsonMappingException.Reference step : unknown.getPath()) {
            key = step.getFieldName() == null
                    ? key.appendIndex(step.getIndex())
                    : key.appendProperty(step.getFieldName());
        }
        try (JsonParser parser = MAPPER.createParser(json)) {
            while (parser.nextToken() != null) {
                if (parser.getParsingContext().pathAsPointer().toString().equalsIgnoreCase(key.toString())) {
                    return parser.currentTokenLocation().getLineNr();
                }
            }
            return reported;
        } catch (IOException _) {
            return reported;
        }
    }

    private static String reason(JsonProcessingException failure) {
        if (failure instanceof UnrecognizedPropertyException unknown) {
            return "\"%s\" is not one of the keys %s"
                    .formatted(unknown.getPropertyName(), unknown.getKnownPropertyIds());
        }
        return failure.getCause() instanceof IllegalArgumentException invalid
                ? invalid.getMessage()
                : failure.getOriginalMessage();
    }
}
