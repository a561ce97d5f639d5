/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.timeline;

import com.google.common.collect.Comparators;
import io.hudinative.metadata.TableAccess;
import io.hudinative.metadata.cache.CacheKey;
import io.hudinative.metadata.cache.Retained;
import io.hudinative.metadata.storage.FileIdentity;
import java.util.Optional;

/** How far back the cleaner and archival have left a table readable. */
public final class Retention {
    private final TableAccess table;
    private final Timeline timeline;

    private record Earliest(String instant) implements Retained {
        @Override
        public long retainedBytes() {
            return 0;
        }
    }

    private record Key(FileIdentity file) implements CacheKey<Earliest> {}

    public Retention(TableAccess table, Timeline timeline) {
        this.table = table;
        this.timeline = timeline.unrestricted();
    }

    /** The oldest commit from which on every snapshot is kept. Savepoints keep single older ones. */
    public Optional<String> earliestCommit() {
        String bound = Comparators.max(timeline.committed().archivedBefore(), earliestRetained());
        return timeline.writes().stream()
                .map(TimelineInstant::time)
                .filter(time -> time.compareTo(bound) >= 0
                        || (time.startsWith(TimelineInstant.ZEROS)
                                && earliestRetained().isEmpty()))
                .findFirst()
                .or(timeline::newest);
    }

    /** Empty text if nothing was cleaned, or if the cleaner counts versions and not commits. */
    private String earliestRetained() {
        return timeline.instants().reversed().stream()
                .filter(instant -> instant.is("clean"))
                .map(this::earliestRetained)
                .filter(instant -> !instant.isEmpty())
                .findFirst()
                .orElse("");
    }

    private String earliestRetained(TimelineInstant clean) {
        return table.cache()
                .get(
                        new Key(table.identify(clean.file())),
                        () -> new Earliest(clean.readBody(
                                        table,
                                        body -> (clean.completed()
                                                        ? body.field("earliestCommitToRetain")
                                                        : body.field("earliestInstantToRetain")
                                                                .field("timestamp"))
                                                .asString(""))
                                .orElse("")))
                .instant();
    }
}
