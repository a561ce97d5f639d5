/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;
import static io.trino.testing.TestingConnectorSession.SESSION;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import io.hudinative.commit.lock.LockProvider;
import io.hudinative.commit.lock.LockProvider.Lease;
import io.hudinative.connector.lock.MetastoreLock.Metastore;
import io.hudinative.metadata.properties.TableProperties;
import io.trino.filesystem.Location;
import io.trino.hive.thrift.metastore.LockComponent;
import io.trino.hive.thrift.metastore.LockLevel;
import io.trino.hive.thrift.metastore.LockRequest;
import io.trino.hive.thrift.metastore.LockResponse;
import io.trino.hive.thrift.metastore.LockState;
import io.trino.hive.thrift.metastore.LockType;
import io.trino.hive.thrift.metastore.NoSuchLockException;
import io.trino.plugin.hive.metastore.thrift.ThriftMetastoreClient;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.thrift.TException;
import org.junit.jupiter.api.Test;

/** The metastore is a stand-in that queues requests as Hive does: the oldest one holds the lock, and the others wait. */
class TestMetastoreLock {
    private final NavigableMap<Long, LockRequest> queue = new TreeMap<>();
    private long lastId;
    private boolean down;

    @Test
    void locksTheTableThatHudiLocks() {
        lock().tryAcquire().orElseThrow();
        assertThat(queue.firstEntry().getValue().getComponent())
                .containsExactly(new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, "sales").setTablename("trips"));
    }

    @Test
    void leavesNoRequestWaiting() {
        Lease lease = lock().tryAcquire().orElseThrow();
        assertThat(lock().tryAcquire()).isEmpty();
        assertThat(lease.renew()).isTrue();
        lease.release();
        assertThat(queue).isEmpty();
    }

    @Test
    void noticesThatItsLockTimedOut() {
        Lease first = lock().tryAcquire().orElseThrow();
        queue.clear();
        Lease second = lock().tryAcquire().orElseThrow();
        assertThat(first.renew()).isFalse();
        first.release();
        assertThat(second.renew()).isTrue();
    }

    @Test
    void failsToRenewWithoutAnAnswer() {
        Lease lease = lock().tryAcquire().orElseThrow();
        down = true;
        assertTrinoExceptionThrownBy(lease::renew)
                .hasErrorCode(HUDI_WRITE_FAILED)
                .hasMessageContaining("sales.trips");
    }

    private LockProvider lock() {
        String option = "hoodie.write.lock.hivemetastore.";
        TableProperties options = new TableProperties(Map.of(option + "database", "sales", option + "table", "trips"));
        return new MetastoreLock(
                new Metastore(_ -> connect(), List.of()), SESSION, new LockOptions(Location.of("local:///t"), options));
    }

    private ThriftMetastoreClient connect() throws TException {
        if (down) {
            throw new TException("connection refused");
        }
        return Reflection.newProxy(ThriftMetastoreClient.class, (_, method, arguments) -> switch (method.getName()) {
            case "acquireLock" -> {
                queue.put(++lastId, (LockRequest) arguments[0]);
                yield state(lastId);
            }
            case "checkLock" -> state((long) arguments[0]);
            case "unlock" -> queue.remove(state((long) arguments[0]).getLockid());
            case "close" -> null;
            default -> throw new UnsupportedOperationException(method.getName());
        });
    }

    private LockResponse state(long id) throws NoSuchLockException {
        if (!queue.containsKey(id)) {
            throw new NoSuchLockException("No such lock " + id);
        }
        return new LockResponse(id, queue.firstKey() == id ? LockState.ACQUIRED : LockState.WAITING);
    }
}
