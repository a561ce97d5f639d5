/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import io.hudinative.commit.lock.LockProvider;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;

/**
 * Hudi's ZooKeeper locks, which are Curator's {@code InterProcessMutex}: each writer adds a numbered ephemeral node to
 * a queue, and the lowest number holds the lock. Curator itself is not used, as its mutex belongs to one thread.
 *
 * <p>Each attempt has a session of its own, so that no node outlives a failed attempt or a released lock.
 */
final class ZooKeeperLock implements LockProvider {
    private static final String URL = "hoodie.write.lock.zookeeper.url";
    private static final String SESSION_TIMEOUT = "hoodie.write.lock.zookeeper.session_timeout_ms";
    private static final String CONNECTION_TIMEOUT = "hoodie.write.lock.zookeeper.connection_timeout_ms";
    private static final Duration DEFAULT_CONNECTION_TIMEOUT = Duration.ofSeconds(15);
    private static final int JOIN_ATTEMPTS = 3;

    // Curator orders a queue by what follows this text in each name.
    private static final String MARK = "lock-";

    private final LockOptions options;
    private final String servers;
    private final List<String> queues;
    private final Duration sessionTimeout;
    private final Duration connectionTimeout;

    /** @param queues the lock is held when we are first in all of these */
    ZooKeeperLock(LockOptions options, List<String> queues) {
        this.options = options;
        this.servers = options.require(URL).replaceAll("\\s*,\\s*", ",");
        this.queues = ImmutableList.copyOf(queues);
        this.sessionTimeout = options.millis(SESSION_TIMEOUT).orElse(LEASE);
        this.connectionTimeout = options.millis(CONNECTION_TIMEOUT).orElse(DEFAULT_CONNECTION_TIMEOUT);
    }

    @Override
    public String describe() {
        return "the ZooKeeper node %s at %s".formatted(String.join(" or ", queues), servers);
    }

    @Override
    public Optional<Lease> tryAcquire() {
        ZooKeeperSession session = connect();
        Optional<Lease> lease = Optional.empty();
        try {
            String prefix = "_c_%s-%s".formatted(UUID.randomUUID(), MARK);
            List<String> nodes = new ArrayList<>();
            for (String queue : queues) {
                String first = session.run(client -> join(client, queue, prefix));
                if (!first.startsWith(prefix)) {
                    return lease;
                }
                nodes.add(queue + "/" + first);
            }
            lease = Optional.of(new SessionLease(session, nodes));
            return lease;
        } catch (KeeperException | InterruptedException | IOException e) {
            throw failure("take", e);
        } finally {
            if (lease.isEmpty()) {
                session.close();
            }
        }
    }

    private ZooKeeperSession connect() {
        try {
            return new ZooKeeperSession(servers, sessionTimeout, connectionTimeout);
        } catch (IllegalArgumentException e) {
            throw options.invalid(URL, "it must be a list of host:port: " + e.getMessage());
        } catch (IOException e) {
            throw failure("take", e);
        }
    }

    /** Joins the queue and returns the name of its first node. A repeated call adds a second node, which only waits behind ours. */
    private static String join(ZooKeeper client, String queue, String prefix)
            throws KeeperException, InterruptedException {
        for (int attempt = 1; ; attempt++) {
            try {
                createParents(client, queue);
                client.create(
                        queue + "/" + prefix,
                        "trino".getBytes(UTF_8),
                        ZooDefs.Ids.OPEN_ACL_UNSAFE,
                        CreateMode.EPHEMERAL_SEQUENTIAL);
                return client.getChildren(queue, false).stream()
                        .min(Comparator.comparing(ZooKeeperLock::number))
                        .orElse("");
            } catch (KeeperException.NoNodeException e) {
                // Curator creates a queue as a container, which the server deletes at some time after it has emptied.
                if (attempt == JOIN_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    private static String number(String node) {
        int mark = node.lastIndexOf(MARK);
        return mark < 0 ? node : node.substring(mark + MARK.length());
    }

    private static void createParents(ZooKeeper client, String path) throws KeeperException, InterruptedException {
        if (path.isEmpty() || client.exists(path, false) != null) {
            return;
        }
        createParents(client, path.substring(0, path.lastIndexOf('/')));
        try {
            client.create(path, new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
        } catch (KeeperException.NodeExistsException _) {
            // Another writer has created it meanwhile.
        }
    }

    private TrinoException failure(String verb, Exception cause) {
        if (cause instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        return new TrinoException(
                HUDI_WRITE_FAILED,
                "Cannot %s the lock in %s: %s"
                        .formatted(verb, describe(), requireNonNullElse(cause.getMessage(), cause.toString())),
                cause);
    }

    /** ZooKeeper's client keeps the session alive by itself, so a renewal only asks whether the nodes are still there. */
    private final class SessionLease implements Lease {
        private final ZooKeeperSession session;
        private final List<Op> checks;

        SessionLease(ZooKeeperSession session, List<String> nodes) {
            this.session = session;
            this.checks = nodes.stream().map(node -> Op.check(node, -1)).toList();
        }

        @Override
        public boolean renew() {
            try {
                // The leader answers a transaction, whereas a server that lags behind may answer a read.
                session.run(client -> client.multi(checks));
                return true;
            } catch (KeeperException.NoNodeException | KeeperException.SessionExpiredException _) {
                return false;
            } catch (KeeperException | InterruptedException | IOException e) {
                throw failure("renew", e);
            }
        }

        @Override
        public void release() {
            session.close();
        }
    }
}
