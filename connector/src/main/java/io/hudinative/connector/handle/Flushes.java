/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

/**
 * The times of the coordinator's last calls of {@code flush_caches}. Table handles carry them to the workers, which
 * then flush too.
 *
 * @param facts the last call that also dropped the facts on disk
 */
public record Flushes(long caches, long facts) {
    public static final Flushes NONE = new Flushes(0, 0);
}
