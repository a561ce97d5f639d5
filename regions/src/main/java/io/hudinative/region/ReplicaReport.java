/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import io.hudinative.format.time.InstantTime;
import io.trino.filesystem.Location;
import java.util.Optional;

/**
 * Describes one region's copy of a table, as a row of the {@code $replicas} system table.
 *
 * @param lag how long ago the copy first lacked a commit, if that is known
 * @param missingFiles how many files of the primary's snapshot the copy lacks. With the primary down, the copy's own
 *     newest snapshot is used
 */
public record ReplicaReport(
        Region region,
        Location location,
        boolean primary,
        boolean healthy,
        Optional<InstantTime> newestWholeInstant,
        Optional<java.time.Duration> lag,
        Optional<Long> missingFiles,
        RegionHealth health,
        Optional<String> detail) {}
