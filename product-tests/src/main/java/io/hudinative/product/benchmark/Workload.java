/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.benchmark;

import com.google.common.io.Closer;
import io.hudinative.product.server.ServerLauncher;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** A question, and the contenders that answer it. */
interface Workload {
    /** What --workloads calls it. */
    String name();

    String description();

    int defaultRounds();

    /** Whether the benchmark's table must be written for it. */
    default boolean readsTable() {
        return true;
    }

    /** What it reads besides the benchmark's table. */
    default List<BenchmarkTable> otherTables(BenchmarkTable table) {
        return List.of();
    }

    /** Before the server starts. What the catalogs need to be running goes into {@code services}. */
    default void addCatalogs(ServerLauncher launcher, Closer services) throws IOException, InterruptedException {}

    /** The first is the baseline that the others' times are divided by. */
    List<Contender> contenders(Arena arena, BenchmarkTable table) throws IOException, SQLException;
}
