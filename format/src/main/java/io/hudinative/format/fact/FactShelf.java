/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.fact;

import com.google.common.base.Suppliers;
import io.airlift.slice.Slice;
import java.util.Optional;
import java.util.function.Supplier;

/** The part of the {@link FactStore} that belongs to one table, as one set of credentials sees it. */
public final class FactShelf {
    /** Stores nothing. */
    public static final FactShelf NONE = new FactShelf(Optional.empty(), "");

    private final Optional<FactStore> store;
    private final Supplier<String> folder;

    FactShelf(Optional<FactStore> store, String scope) {
        this.store = store;
        this.folder = Suppliers.memoize(() -> store.orElseThrow().folderOf(scope));
    }

    /** Keeps all further facts of the table in memory only, as they could show what its files keep encrypted. */
    public void markEncrypted() {
        store.ifPresent(facts -> facts.encryptedTables().add(folder.get()));
    }

    public boolean isEncrypted() {
        return store.isPresent() && store.get().encryptedTables().contains(folder.get());
    }

    /** Waits until the facts so far have been written, for work that makes them faster than the store takes them. */
    public void awaitWrites() {
        store.ifPresent(FactStore::awaitWrites);
    }

    boolean takesFacts() {
        return store.isPresent() && !isEncrypted();
    }

    /** @param bytes is empty to remove the fact */
    void put(FactName name, Slice bytes) {
        store.orElseThrow().put(folder.get(), name, bytes);
    }

    <T> Optional<T> read(Supplier<FactName> name, FactBytes.Reader<T> reader) {
        return store.flatMap(facts -> facts.read(folder.get(), name.get(), reader));
    }
}
