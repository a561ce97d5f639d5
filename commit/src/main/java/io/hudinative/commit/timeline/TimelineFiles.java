/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.timeline;

import io.hudinative.format.avro.AvroRecords;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.storage.WritableStorage;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.TimelineInstant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Writes the files of a timeline, which is the data table's or the metadata table's. An action has a file for each
 * state: {@code <time>.<action>.requested}, {@code <time>.<action>.inflight} and {@code <time>_<completion>.<action>}.
 *
 * @param completionTimes whether the table is of version 8 or later. Before, a completed file's name has one time, and commits are JSON
 */
public record TimelineFiles(WritableStorage files, String folder, boolean completionTimes) {
    public static TimelineFiles of(WritableStorage files, TableProperties properties) {
        return new TimelineFiles(files, properties.timelineFolder(), properties.hasCompletionTimes());
    }

    /** @param properties the metadata table's own */
    public static TimelineFiles ofMetadata(WritableStorage files, TableProperties properties) {
        return new TimelineFiles(
                files, MetadataTimeline.FOLDER + "/" + properties.timelineFolder(), properties.hasCompletionTimes());
    }

    /** Puts an action on the timeline, as requested and then as running. */
    public void start(InstantTime time, Action action, Optional<Record> plan) {
        byte[] body = plan.map(AvroRecords::container).orElse(new byte[0]);
        if (action != Action.SAVEPOINT) {
            files.publish(requested(time, action), body);
        }
        files.publish(
                inflight(time, action),
                switch (plan.orElse(null)) {
                    // Hudi would take an empty file here for a clustering's, and fail when it finds no plan.
                    case Bodies.HoodieRequestedReplaceMetadata replace
                    when replace.clusteringPlan().isEmpty() ->
                        encode(
                                action,
                                new Bodies.HoodieCommitMetadata(Map.of(), false, Map.of(), replace.operationType()));
                    // Hudi reads a clean's plan from the file of whichever state the clean is in.
                    case null, default -> action == Action.CLEAN ? body : new byte[0];
                });
    }

    /** @param action as it was started */
    public void complete(InstantTime time, Action action, InstantTime completion, Record body) {
        files.publish(completed(time, action, completion), encode(action, body));
    }

    private byte[] encode(Action action, Record body) {
        return action.writesData() && !completionTimes ? Json.write(body) : AvroRecords.container(body);
    }

    public String completed(InstantTime time, Action action, InstantTime completion) {
        Action renamed = switch (action) {
            case COMPACTION -> Action.COMMIT;
            case CLUSTERING -> Action.REPLACECOMMIT;
            default -> action;
        };
        return "%s/%s%s.%s".formatted(folder, time, completionTimes ? "_" + completion : "", renamed.label());
    }

    public String requested(InstantTime time, Action action) {
        return "%s/%s.%s.requested".formatted(folder, time, label(action));
    }

    public String inflight(InstantTime time, Action action) {
        return "%s/%s%s.inflight".formatted(folder, time, action == Action.COMMIT ? "" : "." + label(action));
    }

    /** Returns the actions under which an instant may have been started. A completed commit may have been a compaction. */
    public static List<Action> startedAs(TimelineInstant instant) {
        return switch (instant.action()) {
            case COMMIT -> List.of(Action.COMMIT, Action.COMPACTION);
            case DELTACOMMIT -> List.of(Action.DELTACOMMIT, Action.LOGCOMPACTION);
            case REPLACECOMMIT -> List.of(Action.REPLACECOMMIT, Action.CLUSTERING);
            default -> List.of(instant.action());
        };
    }

    /** Deletes an instant's files of the states before completion. */
    public void deletePending(TimelineInstant instant) {
        files.delete(startedAs(instant).stream()
                .map(action -> inflight(instant.time(), action))
                .toList());
        files.delete(startedAs(instant).stream()
                .map(action -> requested(instant.time(), action))
                .toList());
    }

    private String label(Action action) {
        return (action == Action.CLUSTERING && !completionTimes ? Action.REPLACECOMMIT : action).label();
    }
}
