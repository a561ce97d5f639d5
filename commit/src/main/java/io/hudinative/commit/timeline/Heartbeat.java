/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.timeline;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.airlift.log.Logger;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;

/** Keeps an action's heartbeat fresh. Any writer may undo an action whose heartbeat is older than {@link #EXPIRY}. */
public final class Heartbeat {
    public static final Duration EXPIRY = Duration.ofMinutes(2);

    private static final Logger log = Logger.get(Heartbeat.class);
    private static final int INTERVAL_SECONDS = 20;

    // The writer gives up early, because another's clock may be ahead.
    private static final Duration LAPSE = EXPIRY.minusSeconds(INTERVAL_SECONDS);

    private final WorkFiles work;
    private final ScheduledFuture<?> task;
    private Instant last = Instant.now();
    private boolean stopped;

    public Heartbeat(WorkFiles work, ScheduledExecutorService timer) {
        this.work = work;
        work.beat();
        this.task = timer.scheduleWithFixedDelay(this::beat, INTERVAL_SECONDS, INTERVAL_SECONDS, SECONDS);
    }

    /** Whether the heartbeat was ever so old that another writer may have begun to undo the action. */
    public synchronized boolean lapsed() {
        return last.plus(LAPSE).isBefore(Instant.now());
    }

    public synchronized void stop() {
        stopped = true;
        task.cancel(false);
    }

    private synchronized void beat() {
        try {
            Instant now = Instant.now();
            if (!stopped && !lapsed()) {
                work.beat();
                last = now;
            }
        } catch (RuntimeException e) {
            log.warn(e, "Cannot renew the heartbeat of instant %s", work.time());
        }
    }
}
