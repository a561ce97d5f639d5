/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.lock;

import com.google.common.collect.Maps;
import java.util.Map;

/** The keys of the options in which Hudi describes a table's lock, such as {@code hoodie.write.lock.zookeeper.url}. */
public final class LockKeys {
    public static final String PREFIX = "hoodie.write.lock.";
    public static final String PROVIDER = PREFIX + "provider";

    private LockKeys() {}

    public static boolean includes(String key) {
        return key.startsWith(PREFIX);
    }

    public static Map<String, String> among(Map<String, String> options) {
        return Map.copyOf(Maps.filterKeys(options, LockKeys::includes));
    }
}
