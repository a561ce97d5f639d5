/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.write;

import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;
import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import com.google.common.collect.Lists;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.commit.table.PropertiesFile;
import io.hudinative.commit.timeline.Bodies;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.table.ColumnOrder;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.Rollbacks;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Undoes completed commits as one action. Each is rolled back by itself, and the states in between may lack files that
 * have been cleaned. So a pending restore names them all first: from then on our readers leave them out, Hudi's writers
 * keep off the table, and our next write finishes what a failure has left. Hudi's readers ignore a pending restore, so
 * the table is closed to them meanwhile.
 */
public record Restoration(LockedTable table) {
    private static final int PLAN_VERSION = 2;

    // Hudi parses this property as a number whenever it opens a table, and quotes the value in its error. We never read
    // it.
    private static final String LAYOUT_VERSION = "hoodie.timeline.layout.version";
    private static final String CLOSED = ", but closed until Trino has finished rollback_to_instant";

    public void undo(List<TimelineInstant> commits, InstantTime kept) {
        InstantTime time = table.newTime();
        table.lock().check();
        try {
            table.timelineFiles()
                    .start(
                            time,
                            Action.RESTORE,
                            Optional.of(new Bodies.HoodieRestorePlan(
                                    Lists.transform(
                                            commits,
                                            commit -> new Bodies.HoodieInstantInfo(
                                                    commit.time().text(),
                                                    commit.action().label())),
                                    PLAN_VERSION,
                                    kept.text(),
                                    true)));
            table.changed();
            finish(table.timeline().find(time).orElseThrow());
        } catch (TrinoException e) {
            throw new TrinoException(
                    HUDI_WRITE_FAILED,
                    "The rollback to instant %s was interrupted. If $history shows a pending restore, it has taken effect, and the next write finishes it. %s"
                            .formatted(kept, e.getMessage()),
                    e);
        }
    }

    void finish(TimelineInstant restore) {
        Set<InstantTime> targets = Rollbacks.targets(table.access(), restore);
        // A single commit leaves the timeline in one step.
        if (targets.size() > 1) {
            PropertiesFile.update(table, values -> markLayout(values, CLOSED));
        }
        table.timeline().instants().stream()
                .filter(instant -> instant.write() && targets.contains(instant.time()))
                .sorted(comparing(TimelineInstant::cursor).reversed())
                .forEach(new Rollback(table)::undo);
        PropertiesFile.update(table, values -> {
            markLayout(values, "");
            ColumnOrder.retain(values, not(targets::contains));
        });
        // The rollbacks stay as the record of what was done.
        table.timelineFiles().deletePending(restore);
        table.changed();
    }

    private static void markLayout(Map<String, String> properties, String mark) {
        properties.computeIfPresent(LAYOUT_VERSION, (_, version) -> version.replace(CLOSED, "") + mark);
    }
}
