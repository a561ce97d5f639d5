/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.avro;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.hudinative.format.encoding.MalformedException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/** Parses Avro schemas. Every log block and commit repeats its schema, so equal texts share one instance. */
public final class AvroSchemas {
    public static final int MAX_NESTING = 100;

    private static final int MAX_SCHEMA_CHARACTERS = 8 << 20;
    private static final Cache<String, Schema> PARSED = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MAX_SCHEMA_CHARACTERS)
            .<String, Schema>weigher((text, _) -> text.length())
            .build();

    private AvroSchemas() {}

    public static Schema parse(String text) {
        if (text.length() > MAX_SCHEMA_CHARACTERS) {
            throw MalformedException.pastLimit(
                    "a schema is longer than the limit of %s characters".formatted(MAX_SCHEMA_CHARACTERS));
        }
        return PARSED.get(text, _ -> {
            try {
                return new Schema.Parser(NameValidator.NO_VALIDATION)
                        .setValidateDefaults(false)
                        .parse(text);
            } catch (RuntimeException e) {
                throw new MalformedException("an Avro schema is not valid", e);
            }
        });
    }

    public static void checkNesting(int depth) {
        if (depth > MAX_NESTING) {
            throw MalformedException.pastLimit(
                    "a type is recursive, or nested deeper than the limit of %s levels".formatted(MAX_NESTING));
        }
    }
}
