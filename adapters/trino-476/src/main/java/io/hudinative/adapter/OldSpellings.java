/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.adapter;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Locale.ENGLISH;

import io.hudinative.internals.Release;
import io.trino.spi.TrinoException;
import java.util.HashMap;
import java.util.Map;

/** Gives catalog properties that later releases renamed the names that 476's libraries know. */
final class OldSpellings {
    private OldSpellings() {}

    static Map<String, String> of(Map<String, String> config) {
        Map<String, String> renamed = new HashMap<>();
        config.forEach((name, value) -> translate(name, value).forEach((old, setting) -> {
            if (renamed.put(old, setting) != null) {
                throw new TrinoException(
                        CONFIGURATION_INVALID, "The catalog sets %s under both of its names. Keep one".formatted(old));
            }
        }));
        return renamed;
    }

    private static Map<String, String> translate(String name, String value) {
        return switch (name) {
            case "fs.s3.enabled", "fs.gcs.enabled", "fs.azure.enabled", "fs.local.enabled" ->
                Map.of(name.replace("fs.", "fs.native-"), value);
            case "s3.socket-timeout" -> Map.of("s3.socket-read-timeout", value);
            case "s3.auth-type", "gcs.auth-type" ->
                switch (value.strip().toUpperCase(ENGLISH).replace('-', '_')) {
                    // Trino 476 infers these types from the other properties.
                    case "DEFAULT", "IAM_ROLE", "APPLICATION_DEFAULT", "SERVICE_ACCOUNT" -> Map.of();
                    case "WEB_IDENTITY" -> Map.of("s3.use-web-identity-token-credentials-provider", "true");
                    case "ACCESS_TOKEN" -> Map.of("gcs.use-access-token", "true");
                    default ->
                        throw new TrinoException(
                                NOT_SUPPORTED,
                                "%s=%s cannot be used on Trino %s"
                                        .formatted(
                                                name, value, Release.current().server()));
                };
            default -> Map.of(name, value);
        };
    }
}
