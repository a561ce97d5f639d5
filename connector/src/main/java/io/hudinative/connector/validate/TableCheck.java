/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.validate;

import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.index.FilesIndex;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.region.ReplicaReport;
import io.hudinative.region.ReplicatedTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds what is wrong with a table's timeline, its metadata table as a whole, and its replicas. */
final class TableCheck {
    private static final String UNFINISHED =
            "the metadata table has this commit, but the table has not: its writer is about to finish or has died, or its completed file is lost";

    private TableCheck() {}

    static List<Finding> run(Snapshot snapshot, Optional<ReplicatedTable> replicated) {
        List<Finding> findings = new ArrayList<>();
        snapshot.metadataFault().ifPresent(fault -> findings.add(Finding.ofTable(Finding.Kind.DAMAGED, fault)));
        // A query must take these commits for unfinished writes, although a lost timeline file looks the same.
        snapshot.index(FilesIndex.PARTITION)
                .ifPresent(metadata -> snapshot.timeline().instants().stream()
                        .filter(instant -> instant.pendingWrite() && metadata.hasCompleted(instant.time()))
                        .forEach(instant ->
                                findings.add(Finding.about(Finding.Kind.TIMELINE, instant.file(), UNFINISHED))));
        for (ReplicaReport report : replicated.map(ReplicatedTable::report).orElse(List.of())) {
            fault(report).ifPresent(fault -> findings.add(Finding.ofTable(Finding.Kind.REPLICA, fault)));
        }
        return findings;
    }

    private static Optional<String> fault(ReplicaReport report) {
        long missing = report.missingFiles().orElse(0L);
        if (!report.healthy()) {
            return report.detail();
        }
        if (missing == 0
                && report.detail().isEmpty()
                && report.lag().filter(Duration::isPositive).isEmpty()) {
            return Optional.empty();
        }
        String newest = report.newestWholeInstant().map(InstantTime::text).orElse("no commit");
        String detail = report.detail().map(": "::concat).orElse("");
        return Optional.of("region %s is whole up to %s, and lacks %s files%s"
                .formatted(report.region().name(), newest, missing, detail));
    }
}
