/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.write;

import io.airlift.log.Logger;
import io.hudinative.format.Cancellation;
import io.hudinative.format.storage.WritableStorage;

/** Runs a step whose failure must not change a statement's outcome, even in a cancelled query. */
public final class Cleanup {
    private static final Logger log = Logger.get(Cleanup.class);

    private Cleanup() {}

    public static void attempt(String purpose, WritableStorage table, Runnable step) {
        try {
            Cancellation.despite(step);
        } catch (RuntimeException e) {
            log.warn(e, "Cannot %s in %s", purpose, table.location());
        }
    }
}
