/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.region;

import io.hudinative.format.time.InstantTime;
import io.trino.filesystem.Location;
import java.util.Optional;

/**
 * One region's copy of a table, as an operator wants to see it.
 *
 * @param lag how long ago it first lacked a commit, if that is known
 * @param missingFiles of the primary's snapshot, or else of the newest that the copy shows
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
