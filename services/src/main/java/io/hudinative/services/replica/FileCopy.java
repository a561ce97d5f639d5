/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.services.replica;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.airlift.slice.Slice;
import io.hudinative.commit.write.Cleanup;
import io.hudinative.format.Cancellation;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.storage.WritableStorage;
import java.io.IOException;
import java.util.Optional;

/** Copies files of a table to a replica, and reads each copy back. A copy appears whole or not at all. */
public record FileCopy(TableStorage source, TableStorage replica, WritableStorage files) {
    private static final int CHUNK_BYTES = 8 << 20;

    public void copy(StoredFile file) {
        copy(file, file.path());
    }

    void copy(StoredFile file, String path) {
        Hasher sent = Hashing.crc32c().newHasher();
        files.overwrite(
                path,
                out -> forEachChunk(source, file, chunk -> {
                    sent.putBytes(chunk.toByteBuffer());
                    chunk.getBytes(0, out, chunk.length());
                }));
        Hasher stored = Hashing.crc32c().newHasher();
        Optional<StoredFile> copy = replica.stat(path).filter(found -> found.length() == file.length());
        try {
            if (copy.isPresent()) {
                forEachChunk(replica, copy.get(), chunk -> stored.putBytes(chunk.toByteBuffer()));
            }
            if (copy.isEmpty() || !stored.hash().equals(sent.hash())) {
                throw new IOException("the copy differs from the original");
            }
        } catch (IOException | RuntimeException e) {
            // A later run takes a file of the right length for a checked one.
            Cleanup.attempt("delete a copy that is not verified", files, () -> files.delete(path));
            throw files.failed(path, e);
        }
    }

    private interface Sink {
        void accept(Slice chunk) throws IOException;
    }

    private static void forEachChunk(TableStorage storage, StoredFile file, Sink sink) throws IOException {
        for (long position = 0; position < file.length(); position += CHUNK_BYTES) {
            Cancellation.check();
            sink.accept(storage.read(file, position, (int) Math.min(CHUNK_BYTES, file.length() - position)));
        }
    }
}
