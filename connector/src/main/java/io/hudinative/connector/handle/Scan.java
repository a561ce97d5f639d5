/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.handle;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.history.HistoryRange;
import io.hudinative.metadata.history.IncrementalCommits;
import io.hudinative.metadata.summary.Aggregation;
import io.hudinative.metadata.summary.Ranking;
import io.hudinative.split.bucket.Bucketing;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The kind of a table scan, with all that only this kind needs. The scan of a table begins as a {@link SnapshotScan},
 * and the optimizer may turn it into a {@link SummaryScan}. A table function makes a {@link HistoryScan}.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
    @JsonSubTypes.Type(Scan.SnapshotScan.class),
    @JsonSubTypes.Type(Scan.AggregateScan.class),
    @JsonSubTypes.Type(Scan.RankingScan.class),
    @JsonSubTypes.Type(Scan.IncrementalScan.class),
    @JsonSubTypes.Type(Scan.ChangeScan.class),
    @JsonSubTypes.Type(Scan.AnalyzeScan.class),
    @JsonSubTypes.Type(Scan.ServiceScan.class)
})
public sealed interface Scan {
    /** Returns the part of the table's history that the scan reads, or empty for the latest snapshot. */
    Optional<HistoryRange> period();

    /**
     * Reads the rows of one snapshot.
     *
     * @param limit lets planning stop early. The scan may return more rows, so the engine keeps its own limit
     * @param bucketing is present if the plan relies on the table's buckets to avoid a shuffle
     */
    record SnapshotScan(Optional<HistoryRange> period, OptionalLong limit, Optional<Bucketing> bucketing)
            implements Scan {}

    /**
     * Stands for an operator above the scan of a snapshot. A filter or a limit that the engine offers later belongs
     * above that operator, so such a scan must not take it.
     */
    sealed interface SummaryScan extends Scan {}

    /** Returns the final result of an aggregation, in place of the table's rows. */
    record AggregateScan(Optional<HistoryRange> period, Aggregation aggregation) implements SummaryScan {}

    /** Returns the first rows of an {@code ORDER BY} with a {@code LIMIT}, and maybe more. The engine sorts them. */
    record RankingScan(Optional<HistoryRange> period, Ranking ranking) implements SummaryScan {}

    /**
     * Reads the latest snapshot for {@code ANALYZE}, and has the workers work out the facts of each slice.
     *
     * @param indexedColumns is present if the table has a record index, and lists the columns of its secondary indexes
     */
    record AnalyzeScan(Optional<List<ColumnReference>> indexedColumns) implements Scan {
        @Override
        public Optional<HistoryRange> period() {
            return Optional.empty();
        }
    }

    /** Runs the tasks of a table procedure, and returns no rows. */
    record ServiceScan() implements Scan {
        @Override
        public Optional<HistoryRange> period() {
            return Optional.empty();
        }
    }

    /** Reads what a range of commits wrote. Filters only prune such a scan, and the engine applies them again. */
    sealed interface HistoryScan extends Scan {
        HistoryRange range();

        @Override
        default Optional<HistoryRange> period() {
            return Optional.of(range());
        }
    }

    /**
     * Reads the latest state of the rows that the range wrote, for {@code system.incremental}.
     *
     * @param commits lists the range's commits for the workers, which do not open the timeline
     */
    record IncrementalScan(HistoryRange range, IncrementalCommits commits) implements HistoryScan {}

    /** Reads each insert, update and delete of the range, for {@code system.table_changes}. */
    record ChangeScan(HistoryRange range) implements HistoryScan {}
}
