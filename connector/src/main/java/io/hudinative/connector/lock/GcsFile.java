/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_PRECON_FAILED;

import com.google.cloud.storage.Blob;
import com.google.cloud.storage.BlobId;
import com.google.cloud.storage.BlobInfo;
import com.google.cloud.storage.Storage;
import com.google.cloud.storage.Storage.BlobTargetOption;
import com.google.cloud.storage.StorageException;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.hudinative.commit.lock.VersionedFile;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import java.io.IOException;
import java.util.Optional;

/** A file on Google Cloud Storage, whose version is its generation. */
final class GcsFile implements VersionedFile {
    private static final int READ_ATTEMPTS = 10;

    private final Storage storage;
    private final Location location;
    private final BlobId id;

    GcsFile(TrinoFileSystem fileSystem, Location location) {
        this(Internals.field(fileSystem.newOutputFile(location), "storage", Storage.class), location);
    }

    GcsFile(Storage storage, Location location) {
        this.storage = storage;
        this.location = location;
        this.id = BlobId.of(location.host().orElseThrow(), location.path());
    }

    @Override
    public Location location() {
        return location;
    }

    @Override
    public Optional<Content> read() throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                Blob blob = storage.get(id);
                if (blob == null) {
                    return Optional.empty();
                }
                if (blob.getSize() > MAX_BYTES) {
                    throw new IOException("it has %s bytes, which is too many for a lock".formatted(blob.getSize()));
                }
                byte[] bytes = storage.readAllBytes(BlobId.of(id.getBucket(), id.getName(), blob.getGeneration()));
                return Optional.of(new Content(
                        Slices.wrappedBuffer(bytes), blob.getGeneration().toString()));
            } catch (StorageException e) {
                // The generation is gone if another writer replaced the file between the two requests.
                if (e.getCode() != HTTP_NOT_FOUND || attempt == READ_ATTEMPTS) {
                    throw new IOException(e.getMessage(), e);
                }
            }
        }
    }

    @Override
    public Optional<String> write(Slice bytes, Optional<String> expected) throws IOException {
        BlobTargetOption condition = expected.map(
                        generation -> BlobTargetOption.generationMatch(Long.parseLong(generation)))
                .orElseGet(BlobTargetOption::doesNotExist);
        try {
            return Optional.of(storage.create(BlobInfo.newBuilder(id).build(), bytes.getBytes(), condition)
                    .getGeneration()
                    .toString());
        } catch (StorageException e) {
            if (e.getCode() == HTTP_PRECON_FAILED) {
                return Optional.empty();
            }
            throw new IOException(e.getMessage(), e);
        }
    }
}
