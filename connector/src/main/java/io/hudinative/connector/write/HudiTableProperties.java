/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.session.PropertyMetadata.stringProperty;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.storage.Locations;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.TrinoTypes;
import io.hudinative.writer.table.TableSpec;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.MapType;
import jakarta.annotation.Nullable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** The properties of {@code CREATE TABLE} and {@code CREATE SCHEMA}. */
public final class HudiTableProperties {
    public static final String LOCATION = "location";
    public static final String EXTRA_PROPERTIES = "extra_properties";

    // Trino cannot print a map in SHOW CREATE TABLE, so the same options can be given as a list.
    private static final String EXTRA_OPTIONS = "extra_options";
    private static final String TABLE_TYPE = "table_type";
    private static final String PRIMARY_KEY = "primary_key";
    private static final String ORDERING_FIELDS = "ordering_fields";
    private static final String PARTITIONED_BY = "partitioned_by";
    private static final String INDEXES = "indexes";
    private static final String BUCKET_COUNT = "bucket_count";

    public static final List<PropertyMetadata<?>> OF_SCHEMAS =
            List.of(stringProperty(LOCATION, "The folder of the schema's new tables", null, false));

    public static final List<PropertyMetadata<?>> OF_TABLES = List.of(
            stringProperty(LOCATION, "The table's folder", null, false),
            stringProperty(TABLE_TYPE, "MERGE_ON_READ or COPY_ON_WRITE", null, false),
            names(PRIMARY_KEY, "The columns that identify a row"),
            names(ORDERING_FIELDS, "The columns whose greater value wins between two versions of a row"),
            names(PARTITIONED_BY, "The partition columns"),
            names(INDEXES, "The indexes of the metadata table"),
            PropertyMetadata.integerProperty(BUCKET_COUNT, "The number of buckets in each partition", null, false),
            names(EXTRA_OPTIONS, "Hudi's own options, each as key=value"),
            texts(EXTRA_PROPERTIES, "Hudi's own options"));

    private HudiTableProperties() {}

    public static PropertyMetadata<?> names(String name, String description) {
        return new PropertyMetadata<>(
                name,
                description,
                new ArrayType(VARCHAR),
                List.class,
                null,
                false,
                value -> (List<?>) value,
                value -> value);
    }

    public static PropertyMetadata<?> texts(String name, String description) {
        return new PropertyMetadata<>(
                name,
                description,
                new MapType(VARCHAR, VARCHAR, TrinoTypes.operators()),
                Map.class,
                null,
                false,
                value -> (Map<?, ?>) value,
                value -> value);
    }

    /** Returns what {@code SHOW CREATE TABLE} prints. A read-only catalog prints what Trino's bundled connector does. */
    public static Map<String, Object> of(PinnedTables.PinnedTable latest, HudiTableHandle table, boolean writable) {
        Map<String, Object> properties = new HashMap<>(Map.of(
                LOCATION,
                table.location(),
                PARTITIONED_BY,
                Lists.transform(table.definition().partitioning().columns(), ColumnReference::toString)));
        Optional<TableSpec> spec = Optional.of(latest)
                .filter(_ -> writable)
                .map(pinned -> TableSpec.of(pinned.snapshot(), pinned.bucketOptions()));
        spec.ifPresent(known -> {
            properties.putAll(Map.of(
                    TABLE_TYPE,
                    known.mergeOnRead() ? "MERGE_ON_READ" : "COPY_ON_WRITE",
                    PRIMARY_KEY,
                    known.primaryKey(),
                    ORDERING_FIELDS,
                    known.orderingFields(),
                    EXTRA_OPTIONS,
                    known.options().entrySet().stream()
                            .map(option -> option.getKey() + "=" + option.getValue())
                            .toList()));
            known.bucketCount().ifPresent(count -> properties.put(BUCKET_COUNT, count));
        });
        properties.values().removeIf(List.of()::equals);
        spec.flatMap(TableSpec::indexes).ifPresent(indexes -> properties.put(INDEXES, indexes));
        return properties;
    }

    public static boolean isOfViews(String property) {
        return Set.of(LOCATION, PARTITIONED_BY, EXTRA_PROPERTIES, EXTRA_OPTIONS).contains(property);
    }

    /** Returns the properties of the table that stores a materialized view. It is read more often than it is written. */
    public static Map<String, Object> ofStorage(Map<String, Object> view) {
        return ImmutableMap.<String, Object>builder()
                .putAll(view)
                .put(TABLE_TYPE, "COPY_ON_WRITE")
                .buildOrThrow();
    }

    static TableSpec spec(List<HudiField> columns, Map<String, Object> properties) {
        String type = ((String) properties.getOrDefault(TABLE_TYPE, "MERGE_ON_READ"))
                .strip()
                .toUpperCase(ENGLISH);
        if (!type.equals("MERGE_ON_READ") && !type.equals("COPY_ON_WRITE")) {
            throw new TrinoException(
                    INVALID_TABLE_PROPERTY,
                    "table_type must be MERGE_ON_READ or COPY_ON_WRITE, but is '%s'".formatted(type));
        }
        Function<String, List<String>> columnNames =
                key -> namesIn(properties, key).orElse(List.of());
        return new TableSpec(
                columns,
                type.equals("MERGE_ON_READ"),
                columnNames.apply(PRIMARY_KEY),
                columnNames.apply(ORDERING_FIELDS),
                columnNames.apply(PARTITIONED_BY),
                namesIn(properties, INDEXES),
                Optional.ofNullable((Integer) properties.get(BUCKET_COUNT)),
                options(properties));
    }

    private static Map<String, String> options(Map<String, Object> properties) {
        Map<String, String> options = new TreeMap<>();
        for (String option : Lists.transform(
                (List<?>) properties.getOrDefault(EXTRA_OPTIONS, List.of()),
                value -> text(EXTRA_OPTIONS, (String) value))) {
            List<String> parts = Splitter.on('=').limit(2).trimResults().splitToList(option);
            if (parts.size() != 2) {
                throw new TrinoException(
                        INVALID_TABLE_PROPERTY,
                        "%s has '%s', which is not of the form key=value".formatted(EXTRA_OPTIONS, option));
            }
            options.put(parts.getFirst(), parts.getLast());
        }
        options.putAll(textsIn(properties, EXTRA_PROPERTIES));
        return options;
    }

    public static Optional<List<String>> namesIn(Map<String, Object> properties, String key) {
        return Optional.ofNullable((List<?>) properties.get(key))
                .map(names -> names.stream()
                        .map(name -> text(key, (String) name).toLowerCase(ENGLISH))
                        .toList());
    }

    public static Map<String, String> textsIn(Map<String, Object> properties, String key) {
        Map<String, String> texts = new TreeMap<>();
        ((Map<?, ?>) properties.getOrDefault(key, Map.of()))
                .forEach((name, value) -> texts.put(text(key, (String) name), text(key, (String) value)));
        return texts;
    }

    public static Optional<Location> location(Map<String, Object> properties) {
        try {
            return Optional.ofNullable((String) properties.get(LOCATION)).map(Locations::parse);
        } catch (IllegalArgumentException e) {
            throw new TrinoException(INVALID_TABLE_PROPERTY, "location: " + e.getMessage(), e);
        }
    }

    private static String text(String key, @Nullable String value) {
        if (value == null) {
            throw new TrinoException(INVALID_TABLE_PROPERTY, key + " must not hold a null");
        }
        return value.strip();
    }
}
