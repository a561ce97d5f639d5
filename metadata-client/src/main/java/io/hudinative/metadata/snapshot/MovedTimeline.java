/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import static io.hudinative.format.HudiErrorCode.HUDI_INVALID_METADATA;

import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.timeline.Action;
import io.hudinative.metadata.timeline.ArchiveEvidence;
import io.hudinative.metadata.timeline.Timeline;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.spi.TrinoException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * An upgrade to table version 8 moves the timeline's files from {@code .hoodie} to {@code .hoodie/timeline}, one by
 * one, and a downgrade moves them back. Both rewrite hoodie.properties last. So while one runs, and after one has died,
 * some or all instants lie in the folder that the properties do not name.
 */
record MovedTimeline(TableAccess table, TableProperties properties) {
    static final String OLD_FOLDER = ".hoodie";
    static final String NEW_FOLDER = ".hoodie/timeline";

    String otherFolder() {
        return properties.hasCompletionTimes() ? OLD_FOLDER : NEW_FOLDER;
    }

    /**
     * Returns the whole timeline, given the instants in the folder that the properties name and those in the other one.
     */
    Timeline join(Timeline named, Timeline other) {
        Set<InstantTime> completed = named.committed().completed();
        List<TimelineInstant> absent = other.writes().stream()
                .filter(write -> !completed.contains(write.time()))
                .toList();
        if (absent.stream().anyMatch(write -> !named.committed().contains(write.time()))) {
            return Timeline.of(Stream.concat(named.instants().stream(), other.instants().stream())
                    .map(TimelineInstant::file)
                    .toList());
        }
        // Older writes may also be what a copy of the table kept from before an upgrade that ended long ago. Either way
        // they read as archived ones, which is right unless they replaced files and the archive does not say so.
        ArchiveEvidence archive = new ArchiveEvidence(table, properties.archiveFolders(), named);
        for (TimelineInstant write : absent) {
            if (write.is(Action.REPLACECOMMIT)
                    && archive.completionTime(write.time()).isEmpty()) {
                throw new TrinoException(
                        HUDI_INVALID_METADATA,
                        "Hudi table %s has the commit %s outside its timeline, as an unfinished upgrade or downgrade leaves it. Have the writer finish that, and run the query again"
                                .formatted(table.location(), write.file().path()));
            }
        }
        return named;
    }
}
