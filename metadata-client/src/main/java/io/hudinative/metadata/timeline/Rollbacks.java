/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.hudinative.format.avro.AvroValue;
import io.hudinative.format.cache.CacheType;
import io.hudinative.format.storage.FileIdentity;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads which writes a rollback or a restore takes back. Hudi deletes their files from the timeline. */
public final class Rollbacks {
    private static final CacheType<FileIdentity, Set<InstantTime>> TARGETS =
            new CacheType<>("rollbacks", (file, targets) -> file.retainedBytes() + 100L * targets.size());

    private Rollbacks() {}

    /** The rollbacks and restores of the timeline, also those that are still running. */
    public static List<TimelineInstant> of(Timeline timeline) {
        return timeline.instants().stream()
                .filter(instant -> instant.is(Action.ROLLBACK) || instant.is(Action.RESTORE))
                .toList();
    }

    /** Returns the restore that Trino has begun and not finished, if there is one. */
    public static Optional<TimelineInstant> trinosRestore(TableAccess table, Timeline timeline) {
        return timeline.instants().stream()
                .filter(instant -> instant.is(Action.RESTORE) && !instant.completed())
                .filter(restore -> restore.readBody(
                                table, plan -> plan.field("byTrino").isTrue())
                        .orElse(false))
                .findFirst();
    }

    public static Set<InstantTime> targets(TableAccess table, TimelineInstant rollback) {
        return table.cache(TARGETS)
                .get(
                        table.identify(rollback.file()),
                        () -> rollback.readBody(
                                        table,
                                        body -> times(rollback, body)
                                                .map(time -> InstantTime.of(time.asString("")))
                                                .filter(time -> !time.equals(InstantTime.BEGINNING))
                                                .collect(toImmutableSet()))
                                .map(Set::copyOf)
                                .orElse(Set.of()));
    }

    private static Stream<AvroValue> times(TimelineInstant rollback, AvroValue body) {
        if (rollback.is(Action.RESTORE)) {
            Stream<AvroValue> items = body.field("instantsToRollback").items().stream();
            return rollback.completed() ? items : items.map(item -> item.field("commitTime"));
        }
        return rollback.completed()
                ? body.field("commitsRollback").items().stream()
                : Stream.of(body.field("instantToRollback").field("commitTime"));
    }
}
