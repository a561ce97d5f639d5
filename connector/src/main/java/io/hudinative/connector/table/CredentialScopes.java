/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.table;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.trino.spi.security.ConnectorIdentity;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Tells which users have the same rights on storage, and so may share what is cached. */
public final class CredentialScopes {
    // Each makes a file system choose credentials by user.
    private static final Map<String, String> PER_USER_SETTINGS = Map.of(
            "s3.security-mapping.enabled", "true",
            "hive.hdfs.impersonation.enabled", "true",
            "gcs.use-access-token", "true",
            "gcs.auth-type", "access_token");

    private final boolean perUser;

    public CredentialScopes(Map<String, String> catalogProperties) {
        this.perUser = PER_USER_SETTINGS.entrySet().stream()
                        .anyMatch(setting -> catalogProperties
                                .getOrDefault(setting.getKey(), "")
                                .strip()
                                .replace('-', '_')
                                .equalsIgnoreCase(setting.getValue()))
                || catalogProperties.containsKey("hive.s3.security-mapping.config-file");
    }

    public String of(ConnectorIdentity identity) {
        if (!perUser && identity.getExtraCredentials().isEmpty()) {
            return "";
        }
        // Hashed, so that no secret sits in a cache key. Each part has its length first, so that no two run together.
        Hasher hasher = Hashing.sha256().newHasher().putInt(identity.getGroups().size());
        Stream.of(
                        Stream.of(identity.getUser()),
                        identity.getGroups().stream().sorted(),
                        new TreeMap<>(identity.getExtraCredentials())
                                .entrySet().stream().flatMap(entry -> Stream.of(entry.getKey(), entry.getValue())))
                .flatMap(parts -> parts)
                .forEach(part -> hasher.putInt(part.length()).putUnencodedChars(part));
        return hasher.hash().toString();
    }
}
