/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.storage;

import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.filesystem.cache.CacheKeyProvider;
import java.io.IOException;
import java.util.Optional;

/**
 * Admits to Trino's file cache only the files that never change, with an entry for each credential scope. Trino's own
 * keys hold neither the bucket nor the user, and a hit makes no request that storage could refuse.
 */
public final class FileCacheKeys implements CacheKeyProvider {
    /** Trino shows a key provider only the file, so the scope comes beside the call that opens it. */
    private static final ThreadLocal<String> CREDENTIAL_SCOPE = new ThreadLocal<>();

    /** A file that is opened in any other way is read from storage. */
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
        // The length tells a log from itself before an append.
        return Optional.of(
                CREDENTIAL_SCOPE.get() + "@" + file.location() + "#" + file.lastModified() + "#" + file.length());
    }
}
