/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import io.hudinative.format.cache.Retained;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.snapshot.SnapshotState;
import java.util.List;
import java.util.Optional;

/**
 * Describes how far replication has got with one table in one region.
 *
 * @param whole the newest snapshot that the primary once had and of which the replica holds every file
 * @param missingFiles the files that the replica's newest commits name, but that are absent or incomplete there
 * @param obstacle the reason why the replica cannot serve a newer snapshot, if one is visible
 */
record Replica(
        Optional<SnapshotState> whole, List<StoredFile> missingFiles, Optional<String> obstacle, boolean reachable)
        implements Retained {

    static Replica unreachable(String reason) {
        return new Replica(Optional.empty(), List.of(), Optional.of(reason), false);
    }

    static Replica holdingNothing(String obstacle) {
        return new Replica(Optional.empty(), List.of(), Optional.of(obstacle), true);
    }

    String progress() {
        return whole.map(state -> "is whole up to "
                                + state.timeline()
                                        .newest()
                                        .map(InstantTime::text)
                                        .orElse("before the first commit"))
                        .orElse(reachable ? "holds no whole snapshot" : "does not answer")
                + obstacle.map(reason -> " (" + reason + ")").orElse("");
    }

    @Override
    public long retainedBytes() {
        return whole.map(SnapshotState::retainedBytes).orElse(0L) + 200L * missingFiles.size();
    }
}
