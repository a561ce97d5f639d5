/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.request;

/** Bounds what all scans on the coordinator hold for their keys and files. Trino's memory pool does not cover planning. */
public final class PlanningMemory {
    // A lookup of a few keys must never be refused its index.
    private static final long ALWAYS_GRANTED_BYTES = 256 << 10;

    private long freeBytes;

    public PlanningMemory(long maxBytes) {
        this.freeBytes = maxBytes;
    }

    public Lease lease() {
        return new Lease();
    }

    /** The memory that one scan holds. Closing the lease gives it all back. */
    public final class Lease implements AutoCloseable {
        private long bytes;
        private boolean closed;

        /** Takes more bytes if they are free, and says whether it did. A negative number gives bytes back. */
        public boolean tryAdd(long more) {
            synchronized (PlanningMemory.this) {
                if (closed || (more > 0 && more > freeBytes && bytes + more > ALWAYS_GRANTED_BYTES)) {
                    return false;
                }
                bytes += more;
                freeBytes -= more;
                return true;
            }
        }

        @Override
        public void close() {
            synchronized (PlanningMemory.this) {
                tryAdd(-bytes);
                closed = true;
            }
        }
    }
}
