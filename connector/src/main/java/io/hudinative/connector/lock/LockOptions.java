/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import static io.hudinative.format.HudiErrorCode.HUDI_UNSAFE_WRITE;

import com.google.common.primitives.Ints;
import io.hudinative.metadata.properties.TableProperties;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.time.Duration;
import java.util.Optional;

/** A table's lock options, without the spaces around their values. Its errors name the table and the option. */
record LockOptions(Location table, TableProperties properties) {
    Optional<String> get(String key) {
        return properties.get(key).map(String::strip).filter(value -> !value.isEmpty());
    }

    String require(String key) {
        return get(key).orElseThrow(() -> new TrinoException(
                HUDI_UNSAFE_WRITE,
                "The lock of Hudi table %s needs the option %s. Give it the value that the table's other writers use"
                        .formatted(table, key)));
    }

    Optional<Duration> millis(String key) {
        return get(key).map(text -> Optional.ofNullable(Ints.tryParse(text))
                .filter(number -> number > 0)
                .map(Duration::ofMillis)
                .orElseThrow(() -> invalid(key, "it must be a positive number of milliseconds")));
    }

    TrinoException invalid(String key, String reason) {
        return new TrinoException(
                HUDI_UNSAFE_WRITE,
                "Hudi table %s has %s=%s, but %s".formatted(table, key, get(key).orElse(""), reason));
    }
}
