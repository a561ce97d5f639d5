/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.statistics;

import io.hudinative.format.cache.CacheType;
import io.hudinative.format.fact.FactCodec;
import io.hudinative.format.fact.FactType;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.format.type.ColumnReference;
import io.trino.spi.statistics.ColumnStatistics;
import io.trino.spi.statistics.Estimate;
import java.util.Map;
import java.util.Optional;

/**
 * What the last {@code ANALYZE} of a table counted. Hudi's own statistics have no distinct counts.
 *
 * @param columns by name
 */
public record AnalyzedColumns(long rows, Map<String, Counts> columns) {
    private static final FactType<Key, AnalyzedColumns> LATEST = new FactType<>(
            new CacheType<>(
                    "analyzedColumns",
                    (_, analyzed) -> 200L * analyzed.columns().size()),
            1,
            FactCodec.json(AnalyzedColumns.class));
    // A column whose values are nearly all distinct is taken to stay so as the table grows. Any other keeps its count.
    private static final double NEARLY_ALL = 0.9;

    public record Counts(long values, long distinct) {}

    private record Key(String scope) {}

    static Optional<AnalyzedColumns> latest(TableAccess table) {
        return table.facts(LATEST).getIfPresent(new Key(table.storage().cacheScope()));
    }

    public void publish(TableAccess table) {
        table.facts(LATEST).put(new Key(table.storage().cacheScope()), this);
    }

    /** Adds the column's counts to what is known of it in a scan of so many rows. */
    Optional<ColumnStatistics> refine(ColumnReference column, Optional<ColumnStatistics> known, double scannedRows) {
        Counts counts = columns.get(column.toString());
        if (counts == null || rows == 0) {
            return known;
        }
        double distinct = counts.distinct() >= NEARLY_ALL * counts.values()
                ? scannedRows * counts.distinct() / rows
                : counts.distinct();
        return Optional.of(new ColumnStatistics(
                known.map(ColumnStatistics::getNullsFraction).orElse(Estimate.of(1 - (double) counts.values() / rows)),
                Estimate.of(Math.min(scannedRows, distinct)),
                Estimate.unknown(),
                known.flatMap(ColumnStatistics::getRange)));
    }
}
