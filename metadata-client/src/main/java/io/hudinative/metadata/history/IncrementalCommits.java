/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.history;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.airlift.slice.Slices.utf8Slice;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Sets;
import io.airlift.slice.Slice;
import io.hudinative.format.time.InstantTime;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.timeline.Commit;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.ValueSet;
import java.util.List;
import java.util.Set;

/** The commits whose rows an incremental read returns. */
public record IncrementalCommits(Set<InstantTime> active, HistoryRange.ArchivedCommits archived) {
    public static IncrementalCommits of(HistoryRange range, Snapshot end) {
        return new IncrementalCommits(
                range.commitsOf(end).stream().map(Commit::time).collect(toImmutableSet()), range.archived());
    }

    /** Returns these commits as a filter on {@code _hoodie_commit_time}. */
    public Domain domain() {
        List<Slice> times = Sets.union(active, archived.instants()).stream()
                .map(time -> utf8Slice(time.text()))
                .toList();
        ValueSet values = ValueSet.copyOf(VARCHAR, times);
        if (archived.after().isBefore(archived.before())) {
            Slice after = utf8Slice(archived.after().text());
            Slice before = utf8Slice(archived.before().text());
            values = values.union(ValueSet.ofRanges(Range.range(VARCHAR, after, false, before, false)));
        }
        return Domain.create(values, false);
    }
}
