/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import io.airlift.slice.Slice;
import io.hudinative.commit.lock.VersionedFile;
import io.hudinative.format.TimeLimit;
import io.trino.filesystem.Location;
import java.io.IOException;
import java.util.Optional;

/** Gives up on a request that gets no answer, as a store's client may retry for far longer than a lease lasts. */
record TimedFile(VersionedFile file, TimeLimit limit) implements VersionedFile {
    @Override
    public Location location() {
        return file.location();
    }

    @Override
    public Optional<Content> read() throws IOException {
        return limit.run(0, () -> false, file::read);
    }

    @Override
    public Optional<String> write(Slice bytes, Optional<String> expected) throws IOException {
        return limit.run(0, () -> false, () -> file.write(bytes, expected));
    }
}
