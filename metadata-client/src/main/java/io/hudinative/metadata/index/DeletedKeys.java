/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableSortedSet;
import io.airlift.slice.Slice;
import io.hudinative.format.cache.Retained;
import io.hudinative.format.hfile.SearchMode;
import io.hudinative.format.log.DeleteBlock;
import io.hudinative.format.storage.FileBytes;
import it.unimi.dsi.fastutil.objects.ObjectOpenHashSet;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The keys of one delete block of the metadata table. */
final class DeletedKeys implements Retained {
    static final DeletedKeys NONE = new DeletedKeys(Set.of());

    private final Set<Slice> keys;
    // Sorting takes longer than all else that a first lookup does with them, and only a search by prefix needs it.
    private final Supplier<NavigableSet<Slice>> sorted;

    private DeletedKeys(Set<Slice> keys) {
        this.keys = keys;
        this.sorted = Suppliers.memoize(() -> ImmutableSortedSet.copyOf(keys));
    }

    static DeletedKeys read(FileBytes content) {
        List<Slice> keys = new ArrayList<>();
        DeleteBlock.read(content, (key, _) -> keys.add(key.copy()));
        return new DeletedKeys(new ObjectOpenHashSet<>(keys));
    }

    Iterator<Slice> inOrder() {
        return keys.stream().sorted().iterator();
    }

    /** Returns the deleted keys that equal the key or, in a search by prefix, start with it. */
    Stream<Slice> matching(Slice key, SearchMode match) {
        if (match == SearchMode.EXACT) {
            return keys.contains(key) ? Stream.of(key) : Stream.empty();
        }
        return sorted.get().tailSet(key, true).stream()
                .takeWhile(deleted -> deleted.length() >= key.length()
                        && deleted.slice(0, key.length()).equals(key));
    }

    @Override
    public long retainedBytes() {
        return 130L * keys.size();
    }
}
