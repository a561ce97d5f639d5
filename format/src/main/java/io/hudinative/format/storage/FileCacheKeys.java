/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.cache.CacheKeyProvider;
import java.io.IOException;
import java.util.Optional;

/**
 * Provides the keys of Trino's file system cache. Only files that never change are cached, and separately for each set
 * of credentials. Trino's default keys hold neither the bucket nor the user, so a hit could serve a file to a user whom
 * storage would have refused.
 */
public final class FileCacheKeys implements CacheKeyProvider {
    /** Trino passes a key provider only the file, so the credential scope is handed over through the thread. */
    private static final ThreadLocal<String> CREDENTIAL_SCOPE = new ThreadLocal<>();

    /** Opens a file through the cache. A file that is opened in any other way bypasses the cache. */
    static TrinoInput openCached(TrinoInputFile file, String credentialScope) throws IOException {
        CREDENTIAL_SCOPE.set(credentialScope);
        try {
            return file.newInput();
        } finally {
            CREDENTIAL_SCOPE.remove();
        }
    }

    @Override
    public Optional<String> getCacheKey(TrinoInputFile file) throws IOException {
        if (CREDENTIAL_SCOPE.get() == null) {
            return Optional.empty();
        }
        // The key includes the length, because writers append to log files before table version 8.
        return Optional.of(
                CREDENTIAL_SCOPE.get() + "@" + file.location() + "#" + file.lastModified() + "#" + file.length());
    }
}
