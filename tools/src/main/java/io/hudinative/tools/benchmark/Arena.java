/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import io.hudinative.tools.server.PropertiesFile;
import io.hudinative.tools.server.ServerLauncher;
import io.hudinative.tools.server.TrinoCluster;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The cluster that holds both connectors, and the connections to it. */
final class Arena implements AutoCloseable {
    static final String FLUSH_CACHES = "CALL system.flush_caches()";

    /**
     * A catalog whose facts stay on disk, and which {@link #RESTART} puts into the state of a server that has just
     * started.
     */
    static final String RESTARTED = "restarted";

    static final String RESTART = "CALL system.flush_caches(keep_facts => true)";

    private final ServerLauncher launcher;
    private final TrinoCluster cluster;
    private final List<Connection> connections = new ArrayList<>();
    private Optional<HudiPeers> peers = Optional.empty();

    /** @param cold a catalog with caches of its own, which can be emptied without harm to the warm one's */
    record Catalogs(String bundled, String cold, String warm) {
        static final Catalogs LOCAL = new Catalogs("bundled", "cold", "hudi");
    }

    Arena(ServerLauncher launcher) throws IOException, InterruptedException, SQLException {
        PropertiesFile lake = PropertiesFile.directoryCatalog(BenchmarkTable.LAKE);
        cluster = TrinoCluster.start(launcher.withCatalog(Catalogs.LOCAL.warm(), lake)
                .withCatalog(Catalogs.LOCAL.cold(), lake)
                .withCatalog(RESTARTED, lake));
        this.launcher = launcher;
    }

    /** Returns the process that runs Hudi's own readers, and starts it on first use. */
    HudiPeers peers() throws IOException {
        if (peers.isEmpty()) {
            peers = Optional.of(new HudiPeers());
        }
        return peers.get();
    }

    /** Starts a second worker. The coordinator takes a while to miss it, so no query may follow once it is closed. */
    TrinoServer addWorker() throws IOException, InterruptedException, SQLException {
        TrinoServer worker = launcher.start();
        TrinoCluster.awaitWorkers(cluster.coordinator(), worker, 2);
        return worker;
    }

    TrinoCluster cluster() {
        return cluster;
    }

    /** A session of this project's connector, with properties such as "read_optimized = true". */
    Connection connectNative(String... sessionProperties) throws SQLException {
        Connection connection = connect(Catalogs.LOCAL.warm());
        JdbcContender.execute(
                connection,
                Stream.of(sessionProperties)
                        .map(property -> "SET SESSION hudi." + property)
                        .toList());
        return connection;
    }

    Connection connectBundled() throws SQLException {
        return connect(Catalogs.LOCAL.bundled());
    }

    Connection connect(String catalog) throws SQLException {
        connections.add(cluster.coordinator().connect(catalog));
        return connections.getLast();
    }

    @Override
    public void close() throws IOException, SQLException {
        try (cluster;
                HudiPeers _ = peers.orElse(null)) {
            for (Connection connection : connections) {
                connection.close();
            }
        }
    }
}
