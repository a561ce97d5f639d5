/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.settings;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.Comparator.comparing;
import static java.util.Locale.ENGLISH;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.region.Region;
import io.hudinative.region.ReplicatedWarehouse;
import io.hudinative.split.request.Index;
import io.trino.spi.connector.SchemaTableName;
import jakarta.annotation.Nullable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The content of the central configuration file. Each part checks itself, so that an error has that part's line. */
public record CentralSettings(List<Warehouse> warehouses, List<Table> tables) {
    static final CentralSettings EMPTY = new CentralSettings(List.of(), List.of());

    private static final Pattern NAME_PART = Pattern.compile("\\s*(\"[^\"]*\"|`[^`]*`|[^.]+)");
    private static final CharMatcher QUOTES = CharMatcher.anyOf("\"`");

    public CentralSettings {
        warehouses = ImmutableList.copyOf(requireNonNullElse(warehouses, List.of()));
        tables = ImmutableList.copyOf(requireNonNullElse(tables, List.of()));
        checkDistinct(
                "location",
                warehouses.stream()
                        .flatMap(warehouse -> warehouse.replicated().regions().stream())
                        .map(Region::root));
        checkDistinct("table", tables.stream().map(Table::name));
    }

    /** @param regions each region's location, by name */
    public record Warehouse(String primary, Map<String, String> regions) {
        public Warehouse {
            checkArgument(primary != null && regions != null, "a warehouse needs \"primary\" and \"regions\"");
            regions = ImmutableMap.copyOf(regions);
            String name = Region.normalizeName(primary);
            checkArgument(
                    replicated(primary, regions).primary().name().equals(name),
                    "the primary %s is not one of the regions %s",
                    name,
                    regions.keySet());
        }

        public ReplicatedWarehouse replicated() {
            return replicated(primary, regions);
        }

        private static ReplicatedWarehouse replicated(String primary, Map<String, String> regions) {
            return new ReplicatedWarehouse(regions.entrySet().stream()
                    .map(region -> Region.parse(region.getKey(), region.getValue()))
                    .sorted(comparing(region -> !region.name().equals(Region.normalizeName(primary))))
                    .toList());
        }
    }

    /**
     * The settings of one table.
     *
     * @param name has the form {@code schema.table}
     * @param indexes turns indexes on or off, by their names
     * @param bucketOptions holds Hudi's write options for the bucket index, which a table does not record
     */
    public record Table(String name, Map<String, Boolean> indexes, Map<String, String> bucketOptions) {
        public Table {
            checkArgument(name != null && name.contains("."), "a table needs a \"name\" of the form schema.table");
            name = name.strip().toLowerCase(ENGLISH);
            indexes = normalize(indexes);
            bucketOptions = normalize(bucketOptions);
            List<String> known = Arrays.stream(Index.values()).map(Index::label).toList();
            indexes.keySet()
                    .forEach(index ->
                            checkArgument(known.contains(index), "%s is not one of the indexes %s", index, known));
            BucketOptions.check(bucketOptions);
        }

        public boolean allows(Index index) {
            return indexes.getOrDefault(index.label(), true);
        }

        private static <V> Map<String, V> normalize(@Nullable Map<String, V> settings) {
            return settings == null
                    ? Map.of()
                    : settings.entrySet().stream()
                            .collect(toImmutableMap(
                                    entry -> entry.getKey().strip().toLowerCase(ENGLISH), Map.Entry::getValue));
        }
    }

    /**
     * Returns the settings with names that are written as in SQL, such as {@code hudi."sales".trips}, reduced to
     * {@code sales.trips}. A second entry for one table keeps its name, and so matches nothing.
     */
    CentralSettings inCatalog(String catalog) {
        Set<String> taken = tables.stream().map(Table::name).collect(toCollection(HashSet::new));
        List<Table> renamed = new ArrayList<>();
        for (Table table : tables) {
            List<String> parts = NAME_PART
                    .matcher(table.name())
                    .results()
                    .map(part -> QUOTES.trimFrom(part.group().strip()))
                    .filter(part -> !part.isEmpty())
                    .toList();
            String name = String.join(
                    ".", parts.size() == 3 && parts.getFirst().equals(catalog) ? parts.subList(1, 3) : parts);
            renamed.add(
                    name.contains(".") && taken.add(name)
                            ? new Table(name, table.indexes(), table.bucketOptions())
                            : table);
        }
        return new CentralSettings(warehouses, renamed);
    }

    public Table table(SchemaTableName name) {
        String dotted = name.getSchemaName() + "." + name.getTableName();
        return tables.stream()
                .filter(table -> table.name().equals(dotted))
                .findFirst()
                .orElseGet(() -> new Table(dotted, Map.of(), Map.of()));
    }

    private static void checkDistinct(String kind, Stream<String> values) {
        Set<String> seen = new HashSet<>();
        values.forEach(value -> checkArgument(seen.add(value), "the %s %s is listed twice", kind, value));
    }
}
