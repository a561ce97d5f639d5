/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.lock;

import java.time.Duration;
import java.util.Optional;

/** One kind of lock that Hudi's writers can share. An instance stands for one table's lock. */
public interface LockProvider {
    /** How long a lock outlives a Trino that has died, where the kind of lock lets us choose. */
    Duration LEASE = Duration.ofSeconds(30);

    /** Takes the lock if it is free, or if its holder's lease has run out. This does not wait for another holder. */
    Optional<Lease> tryAcquire();

    /** Names the lock for an operator, for example by its file. */
    String describe();

    /** A lock that this process has taken. Its methods are called by one thread at a time. */
    interface Lease {
        /** Extends the lease, and returns false if the lock has been lost. It is called every few seconds, and before a commit. */
        boolean renew();

        /** Frees the lock, unless another writer has taken it over. */
        void release();
    }
}
