/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import io.airlift.slice.Slices;
import io.airlift.slice.XxHash64;
import io.hudinative.format.storage.WritableStorage;
import io.trino.filesystem.Location;
import java.util.List;
import java.util.stream.Stream;
import org.apache.zookeeper.common.PathUtils;

/** Names the nodes under which Hudi's two ZooKeeper locks queue their writers. */
final class ZooKeeperPaths {
    private static final String BASE_PATH = "hoodie.write.lock.zookeeper.base_path";
    private static final String LOCK_KEY = "hoodie.write.lock.zookeeper.lock_key";

    // Hudi's seed is a negative int, which it widens to a long.
    private static final int HASH_SEED = 0xdabadaba;

    private ZooKeeperPaths() {}

    /** Returns the node of {@code ZookeeperBasedLockProvider}. As in Hudi, the key defaults to the table's name. */
    static String configured(LockOptions options) {
        String base = options.require(BASE_PATH);
        String key = options.get(LOCK_KEY)
                .or(() -> options.get("hoodie.table.name"))
                .orElseGet(() -> options.require(LOCK_KEY));
        String path = base + "/" + key;
        try {
            PathUtils.validatePath(path);
        } catch (IllegalArgumentException e) {
            throw options.invalid(
                    BASE_PATH,
                    "with the lock key that gives %s, which ZooKeeper refuses: %s".formatted(path, e.getMessage()));
        }
        return path;
    }

    /**
     * Returns the nodes of {@code ZookeeperBasedImplicitBasePathLockProvider}. Hudi hashes the table's path as each job
     * spells it, and we cannot know how that is, so there is a node for each usual spelling.
     */
    static List<String> implicit(Location table) {
        String path = "/" + table.path();
        String scheme = table.scheme().orElseThrow();
        Stream<String> spellings = WritableStorage.isObjectStore(table)
                ? Stream.of(table.toString().replaceFirst("^s3a://", "s3://"))
                : Stream.of(table.toString(), scheme + "://" + path, scheme + ":" + path, path);
        return spellings
                .flatMap(spelling -> Stream.of(spelling, spelling + "/"))
                .distinct()
                .map(spelling -> "/tmp/%016X/lock_key".formatted(XxHash64.hash(HASH_SEED, Slices.utf8Slice(spelling))))
                .toList();
    }
}
