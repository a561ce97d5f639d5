/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import java.io.IOException;
import java.time.Duration;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;

/** A session with ZooKeeper, which outlasts a broken connection. Closing it deletes its ephemeral nodes. */
final class ZooKeeperSession implements AutoCloseable {
    // ZooKeeper's client logs a dozen lines for each session, so its level is raised. The field keeps the logger alive.
    private static final Logger CLIENT_LOG = Logger.getLogger("org.apache.zookeeper");
    private static final Duration PAUSE = Duration.ofMillis(10);

    static {
        if (CLIENT_LOG.getLevel() == null) {
            CLIENT_LOG.setLevel(Level.WARNING);
        }
    }

    private final ZooKeeper client;
    private final Duration connectionTimeout;

    /** Requests that do no harm when they are repeated. */
    interface Requests<T> {
        T send(ZooKeeper client) throws KeeperException, InterruptedException;
    }

    ZooKeeperSession(String servers, Duration sessionTimeout, Duration connectionTimeout) throws IOException {
        this.client = new ZooKeeper(servers, Math.toIntExact(sessionTimeout.toMillis()), _ -> {});
        this.connectionTimeout = connectionTimeout;
    }

    /** Sends the requests, and repeats them after a broken connection until the connection timeout has passed. */
    <T> T run(Requests<T> requests) throws KeeperException, InterruptedException, IOException {
        long start = System.nanoTime();
        do {
            // A request that is sent while the client connects would wait for the session timeout instead.
            if (client.getState().isConnected() || !client.getState().isAlive()) {
                try {
                    return requests.send(client);
                } catch (KeeperException.ConnectionLossException e) {
                    CLIENT_LOG.log(Level.FINE, "The connection broke, and the client is making another", e);
                }
            }
            Thread.sleep(PAUSE);
        } while (System.nanoTime() - start < connectionTimeout.toNanos());
        throw new IOException("no connection within %s ms".formatted(connectionTimeout.toMillis()));
    }

    @Override
    public void close() {
        // An interrupted client would drop its connection without ending the session, which would keep the lock.
        boolean interrupted = Thread.interrupted();
        try {
            client.close();
        } catch (InterruptedException _) {
            interrupted = true;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
