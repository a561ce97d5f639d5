/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.server;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;

/** A coordinator that reads no split, and its worker, each in a process of its own. */
public record TrinoCluster(TrinoServer coordinator, TrinoServer worker) implements AutoCloseable {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    /** Returns once the coordinator can give the worker splits. */
    public static TrinoCluster start(ServerLauncher launcher) throws IOException, InterruptedException, SQLException {
        // If a later step fails, the servers end with this JVM.
        TrinoServer coordinator = launcher.withCoordinatorConfig("node-scheduler.include-coordinator", "false")
                .start();
        TrinoServer worker = launcher.asWorkerOf(coordinator).start();
        awaitWorkers(coordinator, worker, 1);
        return new TrinoCluster(coordinator, worker);
    }

    public static void awaitWorkers(TrinoServer coordinator, TrinoServer newest, int count)
            throws InterruptedException, SQLException {
        String workers = "SELECT node_id FROM runtime.nodes WHERE state = 'active' AND NOT coordinator";
        while (coordinator.query("system", workers).values().size() < count) {
            newest.requireRunning();
            Thread.sleep(POLL_INTERVAL);
        }
    }

    @Override
    public void close() {
        try (coordinator) {
            worker.close();
        }
    }
}
