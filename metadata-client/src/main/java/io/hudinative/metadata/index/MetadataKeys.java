/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static io.airlift.slice.Slices.utf8Slice;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Longs;
import io.airlift.slice.XxHash64;
import java.util.Base64;

/** The hashes that the keys of statistics and bloom filters are made of. */
public final class MetadataKeys {

    private static final long SEED = 0xFFFFFFFFDABADABAL;

    private MetadataKeys() {}

    public static String column(String name) {
        return Base64.getEncoder().encodeToString(Longs.toByteArray(XxHash64.hash(SEED, utf8Slice(name))));
    }

    public static String partition(String path) {
        return column(partitionName(path));
    }

    @SuppressWarnings("deprecation") // The format uses MD5 as a plain hash.
    public static String file(String name) {
        return Base64.getEncoder()
                .encodeToString(Hashing.md5().hashString(name, UTF_8).asBytes());
    }

    public static String partitionName(String path) {
        return path.isEmpty() ? "." : path;
    }

    public static String partitionPath(String name) {
        return name.equals(".") ? "" : name;
    }
}
