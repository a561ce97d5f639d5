/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.table;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Comparator.comparingInt;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import io.hudinative.format.time.InstantTime;
import io.hudinative.format.type.HudiField;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.schema.MetaColumns;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The order in which SQL has declared a table's columns, which the schema lacks because Spark wants the partition columns
 * last. hoodie.properties has no history, so it keeps the last few orders, each after the commit that brought it, such as
 * {@code 20260301120000000:id,remark,day;id,note,day}. A snapshot takes, among the orders of its own commits, the newest one that
 * fits its schema best. Time travel and a rollback thus find the old order still there.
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
        entries(properties.values())
                .map(ColumnOrder::names)
                .min(comparingInt(order ->
                        Sets.symmetricDifference(Set.copyOf(order), names).size()))
                .ifPresent(order -> columns.sort(following(order)));
    }

    /** Whether the recorded orders sort the columns in different ways. */
    public static boolean disagree(List<HudiField> columns, Map<String, String> properties) {
        return entries(properties)
                        .map(entry ->
                                columns.stream().sorted(following(names(entry))).toList())
                        .distinct()
                        .count()
                > 1;
    }

    private static Comparator<HudiField> following(List<String> order) {
        return comparingInt(column -> MetaColumns.contains(column.name())
                ? -1
                : Math.floorMod(order.indexOf(column.name()), order.size() + 1));
    }

    /** Records a commit's order. The table's order so far is recorded too, as another engine may have given it that. */
    public static void change(
            Map<String, String> properties, InstantTime commit, TableDefinition before, List<String> declared) {
        List<String> present = before.schema().fields().stream()
                .map(HudiField::name)
                .filter(not(MetaColumns::contains))
                .toList();
        List<String> entries = new ArrayList<>(entries(properties).toList());
        if (entries.stream().map(ColumnOrder::names).noneMatch(present::equals)) {
            entries.addFirst(String.join(",", present));
        }
        if (!declared.equals(present)) {
            entries.addFirst(commit + ":" + String.join(",", declared));
        }
        properties.put(PROPERTY, entries.stream().limit(KEPT_ORDERS).collect(joining(";")));
    }

    /** Removes the orders of the commits that fail the test. */
    public static void retain(Map<String, String> properties, Predicate<InstantTime> commits) {
        properties.computeIfPresent(
                PROPERTY,
                (_, _) -> entries(properties)
                        .filter(entry -> !entry.contains(":")
                                || commits.test(InstantTime.of(entry.substring(0, entry.indexOf(':')))))
                        .collect(joining(";")));
    }

    private static Stream<String> entries(Map<String, String> properties) {
        return Splitter.on(';').trimResults().omitEmptyStrings().splitToStream(properties.getOrDefault(PROPERTY, ""));
    }

    private static List<String> names(String entry) {
        return Splitter.on(',').trimResults().splitToList(entry.substring(entry.indexOf(':') + 1));
    }
}
