/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import com.google.common.io.Closer;
import io.hudinative.tools.server.ServerLauncher;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** A question, and the contenders that answer it. */
interface Workload {
    /** What --workloads calls it. Several may share a name. */
    String name();

    String description();

    int defaultRounds();

    /** How many questions it asks in turn. A round has each of them once. */
    default int questions() {
        return 1;
    }

    /** The tables that must be written for it, given the benchmark's own. */
    default List<BenchmarkTable> tables(BenchmarkTable table) {
        return List.of(table);
    }

    default boolean needsIceberg() {
        return false;
    }

    /** Before the server starts. What the catalogs need to be running goes into {@code services}. */
    default void addCatalogs(ServerLauncher launcher, Closer services) throws IOException, InterruptedException {}

    /** The first is the baseline that the others' times are divided by. */
    List<Contender> contenders(Arena arena, BenchmarkTable table) throws IOException, SQLException;

    default String report(List<Timings> results) {
        return Report.table(description(), results);
    }
}
