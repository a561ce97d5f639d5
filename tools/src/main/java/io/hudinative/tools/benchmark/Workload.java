/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** A question, and the contenders that answer it. */
non-sealed interface Workload extends WorkloadSetup {
    String description();

    int defaultRounds();

    /** Returns how many questions the workload asks in turn. A round has each of them once. */
    default int questions() {
        return 1;
    }

    /** Starts what must run beside the contenders, and returns what stops it. */
    default Runnable startSurroundings(Arena arena, BenchmarkTable table)
            throws IOException, InterruptedException, SQLException {
        return () -> {};
    }

    /** Returns the contenders. The first is the baseline by which the others' times are divided. */
    List<Contender> contenders(Arena arena, BenchmarkTable table) throws IOException, SQLException;

    default String report(List<Timings> results) {
        return Report.table(description(), results);
    }
}
