/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.table;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Comparator.comparingInt;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import io.hudinative.format.type.HudiField;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.schema.MetaColumns;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The order in which SQL has declared a table's columns, which the schema lacks because Spark wants the partition columns
 * last. hoodie.properties has no history, so it keeps the last few orders, such as {@code id,remark,day;id,note,day}, and
 * the newest one counts of those that fit the schema best. Time travel and a rollback thus find the old order still there.
 */
public final class ColumnOrder {
    public static final String PROPERTY = "trino.column.order";
    private static final int KEPT_ORDERS = 8;

    private ColumnOrder() {}

    /** Sorts the columns. Those that another engine has added come last. */
    static void sort(List<HudiField> columns, TableProperties properties) {
        Set<String> names = columns.stream()
                .map(HudiField::name)
                .filter(not(MetaColumns::contains))
                .collect(toImmutableSet());
        parse(properties.get(PROPERTY).orElse(""))
                .min(comparingInt(order ->
                        Sets.symmetricDifference(Set.copyOf(order), names).size()))
                .ifPresent(order -> columns.sort(comparingInt(column -> MetaColumns.contains(column.name())
                        ? -1
                        : Math.floorMod(order.indexOf(column.name()), order.size() + 1))));
    }

    /** Records a new order. The table's order so far is recorded too, as a table that another engine made has none. */
    public static void change(Map<String, String> properties, TableDefinition before, List<String> declared) {
        List<String> present = before.schema().fields().stream()
                .map(HudiField::name)
                .filter(not(MetaColumns::contains))
                .toList();
        properties.put(
                PROPERTY,
                Stream.concat(Stream.of(declared, present), parse(properties.getOrDefault(PROPERTY, "")))
                        .distinct()
                        .limit(KEPT_ORDERS)
                        .map(order -> String.join(",", order))
                        .collect(joining(";")));
    }

    private static Stream<List<String>> parse(String orders) {
        return Splitter.on(';')
                .omitEmptyStrings()
                .splitToStream(orders)
                .map(Splitter.on(',').trimResults()::splitToList);
    }
}
