/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static io.airlift.slice.SizeOf.estimatedSizeOf;

import io.hudinative.format.cache.Retained;

/** Equal identities have equal bytes, and were read with equal rights. */
public record FileIdentity(String scope, StoredFile file) implements Retained {
    /** What begins at some offset of a file. */
    public record Part(FileIdentity file, long offset) implements Retained {
        @Override
        public long retainedBytes() {
            return file.retainedBytes();
        }
    }

    public Part at(long offset) {
        return new Part(this, offset);
    }

    @Override
    public long retainedBytes() {
        return 64 + estimatedSizeOf(scope) + estimatedSizeOf(file.path());
    }
}
