/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import static io.airlift.slice.SizeOf.estimatedSizeOf;

import io.hudinative.format.cache.Retained;

/**
 * Identifies a file in cache keys. Files with equal identities have the same bytes and were read with the same
 * credentials, so a cache never shows a user what storage would refuse.
 */
public record FileIdentity(String scope, StoredFile file) implements Retained {
    /** Identifies a structure that begins at an offset of a file, such as an HFile inside a log block. */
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
