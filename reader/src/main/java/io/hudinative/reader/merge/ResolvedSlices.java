/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.merge;

import com.google.common.hash.HashCode;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.fact.FactCodec;
import io.hudinative.format.fact.FactType;
import io.hudinative.format.storage.BaseFile;
import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.metadata.table.MergeRules;
import io.hudinative.metadata.table.RecordKeys;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.reader.context.ReadContext;
import java.util.Optional;
import java.util.function.Function;

/**
 * Keeps the {@link ResolvedSlice} of a slice, in memory and on disk, by the slice's content. It also remembers the last
 * result of each file group, so that after a commit only the new log blocks need to be merged.
 */
public final class ResolvedSlices {
    // Each cache key holds its own copy of the merge rules and key fields, as every task deserializes them anew.
    private static final int RULES_BYTES = 2000;
    private static final FactType<Key, ResolvedSlice> RESULTS = new FactType<>(
            new CacheType<>("resolvedSlices", (_, result) -> RULES_BYTES + result.retainedBytes()),
            1,
            new ResolvedSliceCodec<>());
    private static final FactType<GroupKey, HashCode> LAST_OF_GROUP = new FactType<>(
            new CacheType<>("lastResolvedSlices", (_, _) -> RULES_BYTES), 1, FactCodec.json(HashCode.class));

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

    /** Whether the result is at hand without a read of the fact store. */
    public boolean inMemory() {
        return context.mergeFacts(RESULTS).memory().getIfPresent(key).isPresent();
    }

    public Optional<ResolvedSlice> cached() {
        return context.mergeFacts(RESULTS).getIfPresent(key);
    }

    /**
     * Returns the slice's result, and computes it if it is not cached.
     *
     * @param resolver is given the file group's last result, if that is still cached
     */
    public ResolvedSlice load(Function<Optional<ResolvedSlice>, ResolvedSlice> resolver) {
        return context.mergeFacts(RESULTS).get(key, () -> {
            ResolvedSlice resolved = resolver.apply(context.mergeFacts(LAST_OF_GROUP)
                    .getIfPresent(group)
                    .map(last -> new Key(key.scope(), last, key.rules(), key.keys()))
                    .flatMap(context.mergeFacts(RESULTS)::getIfPresent));
            context.mergeFacts(LAST_OF_GROUP).put(group, key.slice());
            return resolved;
        });
    }
}
