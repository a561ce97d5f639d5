/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.lock;

import io.airlift.slice.Slice;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.util.Optional;

/** A small file on an object store, which is written only on the condition that nobody else has changed it. */
public interface VersionedFile {
    /** A lock's file has about a hundred bytes, so no more than this is read of one. */
    int MAX_BYTES = 64 << 10;

    /** @param version the store's name for this content: an ETag, or a generation on GCS */
    record Content(Slice bytes, String version) {}

    Location location();

    /** Reads the file past any cache, or returns empty if it is absent. */
    Optional<Content> read() throws IOException;

    /**
     * Writes the file and returns its new version, or returns empty if the store refused because of the condition.
     * Neither a refusal nor a failure proves that nothing was written, as a client repeats a request whose answer it lost.
     *
     * @param expected the version that the file must have, or empty if the file must be absent
     */
    Optional<String> write(Slice bytes, Optional<String> expected) throws IOException;

    /** As {@link #write}, but reads the file back when in doubt. No other writer may ever write the same bytes. */
    default Optional<String> writeAndConfirm(Slice bytes, Optional<String> expected) throws IOException {
        try {
            Optional<String> version = write(bytes, expected);
            return version.isPresent() ? version : versionOf(bytes);
        } catch (IOException e) {
            return Optional.of(versionOf(bytes).orElseThrow(() -> e));
        }
    }

    private Optional<String> versionOf(Slice bytes) throws IOException {
        return read().filter(content -> content.bytes().equals(bytes)).map(Content::version);
    }
}
