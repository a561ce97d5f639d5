/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import com.google.common.collect.Lists;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What {@code replicate} leaves in a replica: the primary's timeline at one moment. It is written before those commits
 * are copied, so a replica that lacks one of them is known to be behind.
 *
 * @param millis when the primary showed that timeline
 * @param earlier the commits that the replica had before, which are no commits of its own even if the primary has undone them
 */
public record ReplicaRecord(int version, long millis, List<StoredFile> instants, Set<InstantTime> earlier) {
    public static final String PATH = ".hoodie/.trino/replica.json";

    private static final int VERSION = 1;

    public static ReplicaRecord of(Instant time, Timeline primary, Set<InstantTime> earlier) {
        return new ReplicaRecord(
                VERSION, time.toEpochMilli(), Lists.transform(primary.completed(), TimelineInstant::file), earlier);
    }

    /** A record that cannot be read counts as none, as a replica is then judged by its files alone. */
    public static Optional<ReplicaRecord> read(TableAccess replica) {
        return replica.storage()
                .readCurrent(PATH)
                .flatMap(json -> StorageErrors.whenReadable(
                        () -> replica.parse(PATH, () -> Json.parse(json, ReplicaRecord.class))))
                .filter(record -> record.version() == VERSION);
    }

    public Timeline toTimeline() {
        return Timeline.of(instants);
    }
}
