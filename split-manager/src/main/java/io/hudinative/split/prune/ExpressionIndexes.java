/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.index.BloomFilterIndex;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.IndexDefinition;
import io.hudinative.metadata.index.MetadataTable;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.split.request.ExpressionCondition;
import io.hudinative.split.request.Index;
import io.hudinative.split.request.ScanRequest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the expression indexes that can serve a scan. Such an index holds statistics or bloom filters of a function of
 * a column, such as {@code upper(name)}. Spark computed it, so it is used only where Spark's function gives what
 * Trino's does.
 */
public final class ExpressionIndexes {

    private ExpressionIndexes() {}

    public static List<SlicePruner> pruners(Snapshot snapshot, ScanRequest request, PartitionFolders folders) {
        TableDefinition table = snapshot.definition();
        if (!request.uses(Index.EXPRESSION_INDEX) || table.merge().computesValues()) {
            return List.of();
        }
        List<ExpressionCondition> conditions = new ArrayList<>(request.expressions());
        request.domains()
                .forEach((column, domain) ->
                        conditions.add(new ExpressionCondition(column, "identity", List.of(), domain)));
        conditions.removeIf(on -> table.history().altered(on.column())
                || table.partitioning().columns().contains(on.column()));
        List<SlicePruner> pruners = new ArrayList<>();
        for (String partition : snapshot.properties().metadataPartitions()) {
            Optional<MetadataTable> metadata = partition.startsWith(IndexDefinition.EXPRESSION_PREFIX)
                    ? snapshot.index(partition)
                    : Optional.empty();
            metadata.flatMap(known -> known.definition(partition))
                    .ifPresent(index -> conditions.stream()
                            .filter(on -> index.sourceFields()
                                            .equals(List.of(on.column().dottedName()))
                                    && meansTheSame(index, on))
                            .flatMap(on -> pruner(snapshot, request, folders, metadata.get(), partition, on).stream())
                            .forEach(pruners::add));
        }
        return pruners;
    }

    private static Optional<SlicePruner> pruner(
            Snapshot snapshot,
            ScanRequest request,
            PartitionFolders folders,
            MetadataTable metadata,
            String partition,
            ExpressionCondition condition) {
        boolean text = condition.domain().getType().equals(VARCHAR);
        // The index stores its statistics under the column's name, but with the type of the function's result.
        ColumnReference result = condition.column().withType(text ? HudiType.STRING : HudiType.of(HudiType.Kind.LONG));
        Map<ColumnReference, RangeFilter> filters = Map.of(result, new RangeFilter(condition.domain()));
        return switch (metadata.definition(partition).orElseThrow().indexType()) {
            case ColumnStatsIndex.PARTITION ->
                snapshot.statistics(partition)
                        .map(index -> new ColumnStatsPruner(
                                Index.EXPRESSION_INDEX,
                                index,
                                filters,
                                request,
                                folders,
                                new ColumnKeys(snapshot.table()),
                                false));
            case BloomFilterIndex.PARTITION ->
                WantedKeys.texts(condition.domain())
                        .map(values -> new BloomFilterPruner(
                                Index.EXPRESSION_INDEX, metadata, partition, values, (_, _) -> true));
            default -> Optional.empty();
        };
    }

    /** Functions of timestamps are left out: Spark applied them in its session's time zone, which is recorded nowhere. */
    private static boolean meansTheSame(IndexDefinition index, ExpressionCondition condition) {
        HudiType.Kind kind = condition.column().type().kind();
        boolean text = kind == HudiType.Kind.STRING;
        String function = condition.function();
        if (!index.indexFunction().equalsIgnoreCase(function)) {
            return false;
        }
        return switch (function) {
            case "identity" -> text || kind == HudiType.Kind.INT || kind == HudiType.Kind.LONG;
            case "year", "month", "day" -> kind == HudiType.Kind.DATE;
            // Spark and Trino both count code points.
            case "length" -> text;
            case "substring" ->
                text
                        && condition.arguments().size() == 2
                        && condition.arguments().stream().allMatch(argument -> argument > 0)
                        && Lists.transform(condition.arguments(), String::valueOf)
                                .equals(Arrays.asList(
                                        index.indexOptions().get("pos"),
                                        index.indexOptions().get("len")));
            // The two engines agree wherever Trino's result is ASCII, except that Spark lowers a dotted capital I to
            // two characters.
            case "upper" -> text && onlyValuesOf(condition, CharMatcher.ascii());
            case "lower" -> text && onlyValuesOf(condition, CharMatcher.ascii().and(CharMatcher.isNot('i')));
            default -> false;
        };
    }

    private static boolean onlyValuesOf(ExpressionCondition condition, CharMatcher characters) {
        return WantedKeys.texts(condition.domain())
                .filter(values -> values.stream().allMatch(characters::matchesAllOf))
                .isPresent();
    }
}
