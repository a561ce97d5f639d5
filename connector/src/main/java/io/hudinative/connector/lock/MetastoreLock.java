/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;
import static java.util.Objects.requireNonNullElse;

import io.hudinative.commit.lock.LockProvider;
import io.trino.hive.thrift.metastore.LockComponent;
import io.trino.hive.thrift.metastore.LockLevel;
import io.trino.hive.thrift.metastore.LockRequest;
import io.trino.hive.thrift.metastore.LockResponse;
import io.trino.hive.thrift.metastore.LockState;
import io.trino.hive.thrift.metastore.LockType;
import io.trino.hive.thrift.metastore.NoSuchLockException;
import io.trino.plugin.hive.metastore.thrift.IdentityAwareMetastoreClientFactory;
import io.trino.plugin.hive.metastore.thrift.ThriftMetastoreClient;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import org.apache.thrift.TException;

/**
 * Hudi's {@code HiveMetastoreBasedLockProvider}: an exclusive lock on a table's name in a Hive metastore. The lease is
 * the metastore's {@code hive.txn.timeout}, which a client cannot choose.
 */
final class MetastoreLock implements LockProvider {
    private static final String DATABASE = "hoodie.write.lock.hivemetastore.database";
    private static final String TABLE = "hoodie.write.lock.hivemetastore.table";
    private static final String URIS = "hoodie.write.lock.hivemetastore.uris";

    private final Metastore metastore;
    private final ConnectorSession session;
    private final String database;
    private final String table;

    /** The catalog's Thrift metastore. */
    record Metastore(IdentityAwareMetastoreClientFactory clients, List<URI> uris) {}

    MetastoreLock(Metastore metastore, ConnectorSession session, LockOptions options) {
        this.metastore = metastore;
        this.session = session;
        this.database = options.require(DATABASE);
        this.table = options.require(TABLE);
        // A lock in another metastore would keep nobody out.
        List<String> theirs = options.properties().list(URIS);
        if (!theirs.isEmpty() && theirs.stream().noneMatch(this::isCatalogs)) {
            throw options.invalid(
                    URIS,
                    "Trino takes this lock in the catalog's metastore, %s. Name the same server in hive.metastore.uri"
                            .formatted(metastore.uris()));
        }
    }

    private boolean isCatalogs(String uri) {
        return metastore.uris().stream().anyMatch(own -> address(own.toString()).equalsIgnoreCase(address(uri)));
    }

    private static String address(String uri) {
        return uri.replaceFirst("/+$", "");
    }

    @Override
    public String describe() {
        return "the Hive metastore's lock on %s.%s".formatted(database, table);
    }

    @Override
    public Optional<Lease> tryAcquire() {
        LockComponent component = new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, database).setTablename(table);
        LockRequest request =
                new LockRequest(List.of(component), session.getUser(), hostName()).setAgentInfo(session.getQueryId());
        LockResponse response;
        // The request is never repeated, as a second one would wait behind the first.
        try (ThriftMetastoreClient client = connect()) {
            response = client.acquireLock(request);
        } catch (TException e) {
            throw failure("take", e);
        }
        Lease lease = new MetastoreLease(response.getLockid());
        if (response.getState() == LockState.ACQUIRED) {
            return Optional.of(lease);
        }
        // A request that is left waiting blocks all later ones.
        lease.release();
        return Optional.empty();
    }

    private ThriftMetastoreClient connect() throws TException {
        return metastore.clients().createMetastoreClientFor(Optional.of(session.getIdentity()));
    }

    /** The name only tells an operator who holds the lock. */
    private static String hostName() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException _) {
            return "trino";
        }
    }

    private TrinoException failure(String verb, TException cause) {
        return new TrinoException(
                HUDI_WRITE_FAILED,
                "Cannot %s %s: %s"
                        .formatted(verb, describe(), requireNonNullElse(cause.getMessage(), cause.toString())),
                cause);
    }

    private final class MetastoreLease implements Lease {
        private final long id;

        MetastoreLease(long id) {
            this.id = id;
        }

        /** Trino's client has no heartbeat for a lock outside a transaction, but the metastore counts a check as one. */
        @Override
        public boolean renew() {
            try (ThriftMetastoreClient client = connect()) {
                return client.checkLock(id).getState() == LockState.ACQUIRED;
            } catch (NoSuchLockException _) {
                return false;
            } catch (TException e) {
                throw failure("renew", e);
            }
        }

        @Override
        public void release() {
            try (ThriftMetastoreClient client = connect()) {
                client.unlock(id);
            } catch (NoSuchLockException _) {
                // The metastore has already timed the lock out.
            } catch (TException e) {
                throw failure("release", e);
            }
        }
    }
}
