/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.writer;

import java.lang.reflect.Field;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hudi.common.model.HoodieTimelineTimeZone;
import org.apache.hudi.common.table.timeline.HoodieInstantTimeGenerator;

/**
 * Hudi's clock, which has one time zone for the whole process. The Java client sets that when it creates a table, and
 * does not read it from a table that exists.
 */
final class InstantClock {
    private static HoodieTimelineTimeZone current = HoodieTimelineTimeZone.LOCAL;

    private InstantClock() {}

    static synchronized void setZone(HoodieTimelineTimeZone zone) {
        HoodieInstantTimeGenerator.setCommitTimeZone(zone);
        if (zone == current) {
            return;
        }
        current = zone;
        // Hudi would wait for hours, until the time in the new zone has passed the last one that it gave in the old.
        try {
            Field last = HoodieInstantTimeGenerator.class.getDeclaredField("LAST_INSTANT_TIME");
            last.setAccessible(true);
            AtomicReference.class.getMethod("set", Object.class).invoke(last.get(null), "0");
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
