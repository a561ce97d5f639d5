/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.table;

import static java.util.Locale.ENGLISH;

import com.google.common.collect.Maps;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.hudinative.format.fact.FactJson;
import io.trino.spi.security.ConnectorIdentity;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells which users have the same rights on storage, and so may share what is cached. */
public final class CredentialScopes {
    private static final Pattern STORAGE_SETTING =
            Pattern.compile("(s3|gcs|azure|alluxio|hive\\.(s3|gcs|azure|hdfs))\\..*");
    // These settings are known to give every user the same credentials. Any other may choose them by user.
    private static final Pattern SAME_FOR_ALL_USERS = Pattern.compile(
            String.join(
                    "|",
                    "\\w+\\.(endpoint|application-id|(read|write)-block-size)=.*",
                    "s3\\.(aws-.*-key|canned-acl|connection-.*|cross-region-access|external-id|http-proxy.*|iam-role|max-.*|path-style-access|region|requester-pays|retry-mode|role-session-name|signer-type|socket-.*|sse\\..*|storage-class|streaming\\..*|sts\\..*|tcp-keep-alive|use-web-identity.*)=.*",
                    "gcs\\.(batch-size|client\\..*|json-key.*|page-size|project-id)=.*",
                    "azure\\.(access-key|connection-.*|http-request-timeout|max-.*|multipart-write-enabled|oauth\\..*|user-assigned-managed-identity\\..*)=.*",
                    "hive\\.hdfs\\.(authentication\\.type|socks-proxy|trino\\..*|wire-encryption\\.enabled)=.*",
                    "\\w+\\.auth-type=(default|application-default|service-account|access-key|oauth|anonymous|iam-role|web-identity)",
                    ".*=false"),
            Pattern.DOTALL);

    private final boolean perUser;
    private final String storageIdentity;

    private record Settings(Map<String, String> values) {}

    public CredentialScopes(Map<String, String> catalogProperties) {
        this.perUser = catalogProperties.entrySet().stream()
                .filter(setting -> STORAGE_SETTING.matcher(setting.getKey()).matches())
                .map(setting -> setting.getKey() + "="
                        + setting.getValue().strip().replace('_', '-').toLowerCase(ENGLISH))
                .anyMatch(setting -> !SAME_FOR_ALL_USERS.matcher(setting).matches());
        this.storageIdentity = FactJson.fingerprint(new Settings(Maps.filterKeys(
                        catalogProperties,
                        name -> STORAGE_SETTING.matcher(name).matches()
                                || name.equals("local.location")
                                || name.equals("hive.config.resources"))))
                .toString();
    }

    /** Stands for the settings that decide which files a location names, and who may read them. */
    String storageIdentity() {
        return storageIdentity;
    }

    public String of(ConnectorIdentity identity) {
        if (!perUser && identity.getExtraCredentials().isEmpty()) {
            return "";
        }
        // The scope is a hash, so that no secret sits in a cache key. Each part has its length first, so that two parts
        // cannot run together.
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
