/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.table;

import static io.trino.spi.type.BooleanType.BOOLEAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.inject.Inject;
import io.airlift.units.Duration;
import io.hudinative.connector.config.FactsConfig;
import io.hudinative.connector.handle.Flushes;
import io.hudinative.format.cache.SharedCache;
import io.hudinative.format.fact.FactFolder;
import io.hudinative.format.fact.FactShelf;
import io.hudinative.format.fact.FactStore;
import io.hudinative.format.storage.LocalDisk;
import io.hudinative.format.storage.TableStorage;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.security.ConnectorIdentity;
import jakarta.annotation.PreDestroy;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Sets up the catalog's {@link FactStore} on one node, and empties it and the cache when a user asks for that. */
public final class NodeFacts {
    // A fact can always be worked out again, so a slow store gets little patience.
    private static final Duration TIMEOUT = new Duration(10, SECONDS);
    // The temporary folder may be small, and is not this connector's alone.
    private static final int TEMPORARY_BYTES_PER_BYTE_OF_FACTS = 10;

    private final SharedCache cache;
    private final Optional<FactStore> store;
    private volatile Flushes flushes = Flushes.NONE;

    @Inject
    public NodeFacts(
            FactsConfig config,
            CatalogName catalog,
            NodeServices services,
            TrinoFileSystemFactory fileSystems,
            LocalDisk disk,
            CredentialScopes scopes) {
        this.cache = services.cache();
        String name = "catalog-" + URLEncoder.encode(catalog.toString(), UTF_8);
        String user = System.getProperty("user.name");
        long maxBytes = config.getMaxSize().toBytes();
        FactFolder folder;
        if (config.getLocation().isEmpty()) {
            Path temporary = Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
            Path own = temporary.resolve("trino-hudi-facts-" + URLEncoder.encode(user, UTF_8));
            folder = FactFolder.local(List.of(own, own.resolve(name)), cache);
            maxBytes = Math.min(maxBytes, temporary.toFile().getTotalSpace() / TEMPORARY_BYTES_PER_BYTE_OF_FACTS);
        } else {
            Location location = config.getLocation().get();
            Optional<Path> path = location.scheme().equals(Optional.of("file"))
                    ? Optional.of(Path.of("/" + location.path()))
                    : disk.path(location);
            folder = path.isPresent()
                    ? FactFolder.local(List.of(path.get().toAbsolutePath().resolve(name)), cache)
                    : FactFolder.remote(
                            () -> fileSystems.create(ConnectorIdentity.ofUser(user)),
                            location.appendPath(name),
                            services.timeLimit(TIMEOUT),
                            cache);
        }
        this.store = maxBytes == 0
                ? Optional.empty()
                : Optional.of(new FactStore(
                        folder,
                        maxBytes,
                        scopes.storageIdentity(),
                        services.newBackgroundThreads("facts", 1),
                        () -> services.newParallel(new FairPool.Owner("facts", "facts")),
                        services.counters()));
    }

    FactShelf shelf(TableStorage table) {
        return store.map(facts -> facts.shelf(table.cacheScope())).orElse(FactShelf.NONE);
    }

    public Flushes flushes() {
        return flushes;
    }

    public Procedure flushProcedure() {
        return Procedures.of(
                "flush_caches", this, "flushCaches", new Procedure.Argument("KEEP_FACTS", BOOLEAN, false, false));
    }

    /**
     * Implements {@code system.flush_caches}. It serves benchmarks, and users who have repaired a file in place.
     *
     * @param keepFacts leaves what a restart would
     */
    public void flushCaches(boolean keepFacts) {
        long now = Math.max(System.currentTimeMillis(), flushes.caches() + 1);
        flushUpTo(new Flushes(now, keepFacts ? flushes.facts() : now));
        awaitWrites();
    }

    public void awaitWrites() {
        store.ifPresent(FactStore::awaitWrites);
    }

    /**
     * Makes the flushes that this node has not made yet. The lock makes a query's other splits wait, as they would
     * otherwise read entries that are about to go.
     */
    public synchronized void flushUpTo(Flushes wanted) {
        if (flushes.facts() < wanted.facts()) {
            store.ifPresent(facts -> facts.dropBefore(wanted.facts()));
        }
        if (flushes.caches() < wanted.caches()) {
            store.ifPresent(FactStore::forgetIndexes);
            cache.clear();
        }
        flushes = new Flushes(Math.max(flushes.caches(), wanted.caches()), Math.max(flushes.facts(), wanted.facts()));
    }

    @PreDestroy
    public void shutdown() {
        store.ifPresent(FactStore::close);
    }
}
