/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import com.google.common.io.Closer;
import io.hudinative.tools.server.ServerLauncher;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** A question, and the contenders that answer it. */
interface Workload {
    /** Returns the name by which --workloads selects this workload. Several workloads may share a name. */
    String name();

    String description();

    int defaultRounds();

    /** Returns how many questions the workload asks in turn. A round has each of them once. */
    default int questions() {
        return 1;
    }

    /** Returns the tables that must be written for this workload, given the benchmark's main table. */
    default List<BenchmarkTable> tables(BenchmarkTable table) {
        return List.of(table);
    }

    default boolean needsIceberg() {
        return false;
    }

    /** Before the server starts. What the catalogs need to be running goes into {@code services}. */
    default void addCatalogs(ServerLauncher launcher, Closer services) throws IOException, InterruptedException {}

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
