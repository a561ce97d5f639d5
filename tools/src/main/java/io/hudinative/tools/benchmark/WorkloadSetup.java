/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import com.google.common.io.Closer;
import io.hudinative.tools.server.ServerLauncher;
import java.io.IOException;
import java.util.List;

/** What a workload needs before the cluster starts, whether it reads or writes. */
sealed interface WorkloadSetup permits Workload, WriteWorkload {
    /** Returns the name by which --workloads selects this workload. Several workloads may share a name. */
    String name();

    /** Returns the tables that must be written for this workload, given the benchmark's main table. */
    default List<BenchmarkTable> tables(BenchmarkTable table) {
        return List.of(table);
    }

    default boolean needsIceberg() {
        return false;
    }

    /** Before the server starts. What the catalogs need to be running goes into {@code services}. */
    default void addCatalogs(ServerLauncher launcher, Closer services) throws IOException, InterruptedException {}
}
