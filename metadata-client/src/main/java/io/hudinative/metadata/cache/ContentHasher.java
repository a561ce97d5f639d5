/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.hudinative.format.storage.StoredFile;

/**
 * Builds a 128-bit cache key from the content that a cached value was worked out from. Unlike a counter, such a key is
 * the same on every node and after a restart.
 */
public final class ContentHasher {
    private final Hasher hasher = Hashing.murmur3_128().newHasher();

    public ContentHasher add(String text) {
        // The length keeps ("ab", "c") apart from ("a", "bc").
        hasher.putInt(text.length()).putString(text, UTF_8);
        return this;
    }

    public ContentHasher add(long number) {
        hasher.putLong(number);
        return this;
    }

    public ContentHasher add(HashCode key) {
        hasher.putBytes(key.asBytes());
        return this;
    }

    public ContentHasher add(StoredFile file) {
        return add(file.path()).add(file.length()).add(file.modifiedMillis());
    }

    public HashCode hash() {
        return hasher.hash();
    }
}
