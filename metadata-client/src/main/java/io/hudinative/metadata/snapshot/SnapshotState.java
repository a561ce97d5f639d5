/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.snapshot;

import io.hudinative.metadata.cache.CacheKey;
import io.hudinative.metadata.cache.Retained;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.metadata.table.TableProperties;
import io.hudinative.metadata.timeline.Commit;
import io.hudinative.metadata.timeline.Timeline;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What queries share of a snapshot. It holds no file system, so it carries no user's credentials.
 *
 * @param commits the timeline's visible writes
 * @param metadataFault why the metadata table is not used, if the table has one
 */
record SnapshotState(
        TableProperties properties,
        Timeline timeline,
        List<Commit> commits,
        TableDefinition definition,
        Optional<MetadataTimeline> metadata,
        Optional<String> metadataFault,
        PartitionVersions versions)
        implements Retained {
    record Key(String scope) implements CacheKey<SnapshotState> {}

    @Override
    public long retainedBytes() {
        return 20_000
                + 500L
                        * (timeline.instants().size()
                                + definition.schema().fields().size())
                + 100L * versions.changed().size()
                + Stream.concat(commits.stream(), metadata.stream().flatMap(table -> table.commits().stream()))
                        .mapToLong(commit -> commit.metadata().retainedBytes())
                        .sum();
    }
}
