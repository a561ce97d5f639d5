/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static io.hudinative.format.HudiErrorCode.HUDI_BAD_DATA;
import static io.hudinative.format.HudiErrorCode.HUDI_DECRYPTION_FAILED;
import static io.hudinative.format.HudiErrorCode.HUDI_FILESYSTEM_ERROR;
import static io.hudinative.format.HudiErrorCode.HUDI_LIMIT_EXCEEDED;
import static io.hudinative.format.HudiErrorCode.HUDI_MISSING_FILE;
import static java.util.Objects.requireNonNullElse;

import io.airlift.units.DataSize;
import io.hudinative.format.encoding.MalformedException;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import jakarta.annotation.Nullable;
import java.util.Optional;
import java.util.function.Supplier;

/** Builds the errors about a table's files. Each message names the table and the file, and says what to do. */
public final class StorageErrors {
    /** The folder of Hudi's metadata table. It holds only indexes, so a writer can rebuild it without losing rows. */
    public static final String METADATA_TABLE = ".hoodie/metadata";

    private StorageErrors() {}

    public static TrinoException damaged(Location table, String path, Throwable cause) {
        if (cause instanceof MalformedException malformed && malformed.pastLimit()) {
            return new TrinoException(
                    HUDI_LIMIT_EXCEEDED,
                    "Cannot read %s of Hudi table %s: %s".formatted(path, table, cause.getMessage()),
                    cause);
        }
        String reason = requireNonNullElse(cause.getMessage(), cause.toString());
        String remedy = path.startsWith(METADATA_TABLE + "/")
                ? "have the writer build the metadata table anew"
                : "roll the table back to before it was written";
        String message = "File %s of Hudi table %s is damaged: %s. Restore the file, or %s";
        return new TrinoException(HUDI_BAD_DATA, message.formatted(path, table, reason, remedy), cause);
    }

    public static TrinoException missing(Location table, String path, @Nullable Throwable cause) {
        return new TrinoException(
                HUDI_MISSING_FILE,
                "File %s of Hudi table %s is missing. If the cleaner removed it while the query ran, run the query again; otherwise restore the file"
                        .formatted(path, table),
                cause);
    }

    public static TrinoException tooLarge(Location table, String path, long maxBytes) {
        return damaged(
                table,
                path,
                MalformedException.pastLimit("it is larger than the limit of " + DataSize.succinctBytes(maxBytes)));
    }

    public static TrinoException failed(Location table, String path, Exception cause) {
        if (StorageFault.of(cause) == StorageFault.NOT_FOUND) {
            return missing(table, path, cause);
        }
        return new TrinoException(
                HUDI_FILESYSTEM_ERROR,
                "Cannot read %s of Hudi table %s: %s. %s"
                        .formatted(
                                path.isEmpty() ? "the folder" : path,
                                table,
                                cause.getMessage(),
                                isDenial(cause)
                                        ? "Access was denied: give the catalog's credentials the right to list and read that location"
                                        : "Check the storage service and the catalog's credentials"),
                cause);
    }

    static TrinoException noFileSystem(Location location, Exception cause) {
        String name = switch (location.scheme().orElse("")) {
            case "s3", "s3a", "s3n" -> "s3";
            case "gs" -> "gcs";
            case "abfs", "abfss", "wasb", "wasbs" -> "azure";
            case "local" -> "local";
            default -> "hadoop";
        };
        return new TrinoException(
                HUDI_FILESYSTEM_ERROR,
                "No file system of this catalog takes the location %s (%s). Set fs.%s.enabled=true in its properties"
                        .formatted(location, cause.getMessage(), name),
                cause);
    }

    /** Builds the error for a failed decryption, in which a wrong key cannot be told from a damaged byte. */
    public static TrinoException undecryptable(
            Location table, String subject, String reason, @Nullable Throwable cause) {
        return new TrinoException(
                HUDI_DECRYPTION_FAILED,
                "Cannot decrypt %s of Hudi table %s: %s. Give every node its key, with pme.environment-key-retriever.enabled or hudi.kms.config-file"
                        .formatted(subject, table, reason),
                cause);
    }

    /** Returns whether storage refused the request because the credentials lack a permission. */
    public static boolean isDenial(Throwable failure) {
        return StorageFault.of(failure) == StorageFault.DENIED;
    }

    /**
     * Returns the failure if one file is missing, damaged or too large, and rethrows it otherwise. A caller may then
     * get the same facts from another source, but must not hide an outage or a denial.
     */
    public static TrinoException fileFault(TrinoException failure) {
        return HUDI_BAD_DATA.matches(failure) || HUDI_MISSING_FILE.matches(failure)
                ? failure
                : HUDI_LIMIT_EXCEEDED.orRethrow(failure);
    }

    /** Runs a read, and returns empty if it fails because a file is missing, damaged or too large. */
    public static <T> Optional<T> whenReadable(Supplier<T> read) {
        try {
            return Optional.of(read.get());
        } catch (TrinoException e) {
            fileFault(e);
            return Optional.empty();
        }
    }
}
