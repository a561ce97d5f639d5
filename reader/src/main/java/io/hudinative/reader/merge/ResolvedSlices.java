/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import com.google.common.hash.HashCode;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.storage.BaseFile;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.reader.context.ReadContext;
import java.util.Optional;
import java.util.function.Function;

/**
 * Caches the {@link ResolvedSlice} of a slice by the slice's content. It also remembers the last result of each file
 * group, so that after a commit only the new log blocks need to be merged.
 */
public final class ResolvedSlices {
    // Each cache key holds its own copy of the merge rules and key fields, as every task deserializes them anew.
    private static final int RULES_BYTES = 2000;
    private static final CacheType<Key, ResolvedSlice> RESULTS =
            new CacheType<>("resolvedSlices", (_, result) -> RULES_BYTES + result.retainedBytes());
    private static final CacheType<GroupKey, Key> LAST_OF_GROUP =
            new CacheType<>("lastResolvedSlices", (_, _) -> RULES_BYTES);

    private final ReadContext context;
    private final Key key;
    private final GroupKey group;

    private record Key(String scope, HashCode slice, MergeRules rules, RecordKeys keys) {}

    /** Names a file group for as long as it has the same base file, whatever its logs are. */
    private record GroupKey(
            String scope, String folderAndId, Optional<BaseFile> base, MergeRules rules, RecordKeys keys) {}

    public ResolvedSlices(ReadContext context, FileSlice slice) {
        this.context = context;
        String scope = context.table().storage().cacheScope();
        TableDefinition table = context.definition();
        this.key = new Key(scope, slice.contentKey(), table.merge(), table.keys());
        this.group =
                new GroupKey(scope, slice.partition() + "/" + slice.fileId(), slice.base(), key.rules(), key.keys());
    }

    public Optional<ResolvedSlice> cached() {
        return context.mergeCache(RESULTS).getIfPresent(key);
    }

    /**
     * Returns the slice's result, and computes it if it is not cached.
     *
     * @param resolver is given the file group's last result, if that is still cached
     */
    public ResolvedSlice load(Function<Optional<ResolvedSlice>, ResolvedSlice> resolver) {
        return context.mergeCache(RESULTS).get(key, () -> {
            ResolvedSlice resolved = resolver.apply(context.mergeCache(LAST_OF_GROUP)
                    .getIfPresent(group)
                    .flatMap(context.mergeCache(RESULTS)::getIfPresent));
            context.mergeCache(LAST_OF_GROUP).put(group, key);
            return resolved;
        });
    }
}
