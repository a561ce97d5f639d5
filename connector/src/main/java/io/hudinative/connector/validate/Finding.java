/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.validate;

import static java.util.Locale.ENGLISH;

import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.metadata.slice.FileSlice;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One row of {@code system.validate}. A field that does not apply is empty text, which the row shows as null. */
public record Finding(Kind kind, String partition, String file, String key, String detail) {
    static final List<String> COLUMNS = List.of("kind", "partition_path", "file", "record_key", "detail");

    public enum Kind {
        DAMAGED,
        TIMELINE,
        LISTING,
        STATISTICS,
        KEY_LOST,
        KEY_MISPLACED,
        KEY_DUPLICATED,
        KEY_CHANGED,
        BUCKET_MISPLACED,
        TIME_MISPLACED,
        REPLICA,
        MORE
    }

    static Finding about(Kind kind, StoredFile file, String detail) {
        return new Finding(kind, file.folder(), file.name(), "", detail);
    }

    static Finding ofKey(Kind kind, FileSlice slice, String key, String detail) {
        return new Finding(kind, slice.partition(), slice.firstFile().name(), key, detail);
    }

    static Finding ofTable(Kind kind, String detail) {
        return new Finding(kind, "", "", "", detail);
    }

    /** Runs a check. A damaged file becomes a finding, so that it does not keep the other checks from running. */
    static Stream<Finding> orDamage(String partition, Supplier<Stream<Finding>> check) {
        try {
            return check.get().toList().stream();
        } catch (TrinoException e) {
            StorageErrors.fileFault(e);
            return Stream.of(new Finding(Kind.DAMAGED, partition, "", "", e.getMessage()));
        }
    }

    List<String> values() {
        return List.of(kind.name().toLowerCase(ENGLISH), partition, file, key, detail);
    }
}
