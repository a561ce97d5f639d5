/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import java.io.IOException;
import java.sql.SQLException;

/** A workload that changes tables. No round can be repeated, so it has no warm-up and runs its own {@link Series}. */
non-sealed interface WriteWorkload extends WorkloadSetup {
    /** The rows to write are staged in an Iceberg table. */
    @Override
    default boolean needsIceberg() {
        return true;
    }

    /** Prints each result as soon as it is known. */
    void run(Workshop workshop) throws IOException, InterruptedException, SQLException;
}
