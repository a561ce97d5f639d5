/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.hudinative.format.HudiErrorCode.HUDI_INVALID_METADATA;
import static io.trino.metastore.type.TypeInfoFactory.getPrimitiveTypeInfo;
import static java.util.Locale.ENGLISH;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import io.hudinative.format.storage.Locations;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.format.type.HudiField;
import io.hudinative.format.type.HudiType;
import io.hudinative.metadata.partition.SyncedPartitioning;
import io.trino.filesystem.Location;
import io.trino.metastore.Column;
import io.trino.metastore.HiveType;
import io.trino.metastore.StorageFormat;
import io.trino.metastore.Table;
import io.trino.metastore.type.TypeInfo;
import io.trino.metastore.type.TypeInfoFactory;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads and writes metastore entries of Hudi tables, in the form that Hudi's Hive sync and Spark SQL use. */
final class MetastoreEntries {
    private static final String READ_OPTIMIZED = "hoodie.query.as.ro.table";
    /** Marks an external table whose files go with its entry, in Hive too. */
    static final String PURGE = "external.table.purge";

    private static final String PATH = "path";
    // Spark ends the location with this text if Hive cannot express the table. The real one is then in "path".
    private static final String PLACEHOLDER = "-__PLACEHOLDER__";

    private MetastoreEntries() {}

    static boolean isHudi(Table table) {
        return inputFormat(table).contains(".Hoodie")
                || "hudi".equalsIgnoreCase(table.getParameters().get("spark.sql.sources.provider"));
    }

    static TrinoException notHudi(SchemaTableName name) {
        return new TrinoException(StandardErrorCode.UNSUPPORTED_TABLE_TYPE, "Not a Hudi table: " + name);
    }

    static CatalogTable read(SchemaTableName name, Table table) {
        if (!isHudi(table)) {
            throw notHudi(name);
        }
        return new CatalogTable(
                name,
                location(name, table),
                readOptimized(table),
                Optional.ofNullable(table.getParameters().get(Table.TABLE_COMMENT)),
                Stream.concat(table.getDataColumns().stream(), table.getPartitionColumns().stream())
                        .filter(column -> !column.getComment().orElse("").isEmpty())
                        .collect(toImmutableMap(
                                column -> column.getName().toLowerCase(ENGLISH),
                                column -> column.getComment().orElseThrow(),
                                (first, _) -> first)),
                table.getParameters(),
                new SyncedPartitioning(table.getPartitionColumns().stream()
                        .map(column -> HudiField.of(column.getName(), partitionType(column)))
                        .toList()));
    }

    private static HudiType partitionType(Column column) {
        return HudiType.of(
                switch (column.getType().toString()) {
                    case "tinyint", "smallint", "int" -> HudiType.Kind.INT;
                    case "bigint" -> HudiType.Kind.LONG;
                    case "date" -> HudiType.Kind.DATE;
                    case "boolean" -> HudiType.Kind.BOOLEAN;
                    default -> HudiType.Kind.STRING;
                });
    }

    /**
     * Whether the entry stands for the base files alone. Hudi's Hive sync registers a merge-on-read table once for each
     * view, as {@code trips_rt} and {@code trips_ro}, and can give the bare name to either. A flag tells them apart, so
     * the suffix counts only in entries of old releases, which lack the flag.
     */
    private static boolean readOptimized(Table table) {
        String flag = table.getStorage().getSerdeParameters().get(READ_OPTIMIZED);
        return flag == null
                ? table.getTableName().endsWith("_ro")
                        && inputFormat(table).contains(".Hoodie")
                        && !inputFormat(table).contains("Realtime")
                : Boolean.parseBoolean(flag.strip());
    }

    private static String inputFormat(Table table) {
        return Strings.nullToEmpty(table.getStorage().getStorageFormat().getInputFormatNullable());
    }

    private static Location location(SchemaTableName name, Table table) {
        try {
            return Locations.parse(table.getStorage()
                    .getOptionalLocation()
                    .filter(location -> !location.isEmpty() && !location.endsWith(PLACEHOLDER))
                    .orElse(table.getStorage().getSerdeParameters().getOrDefault(PATH, "")));
        } catch (IllegalArgumentException e) {
            throw new TrinoException(
                    HUDI_INVALID_METADATA,
                    "The metastore's location of table %s is not valid: %s".formatted(name, e.getMessage()),
                    e);
        }
    }

    static boolean describesColumns(String parameter) {
        return parameter.startsWith(SparkSchema.PARAMETER);
    }

    /** Returns an entry for the table's merged rows. It is external, so that no engine moves its folder. */
    static Table of(CatalogEditor.Entry entry, String owner) {
        return of(entry, entry.name(), owner, false);
    }

    /** Returns the entry that takes the place of a synced name's, and that shows the same view of the new table. */
    static Table synced(CatalogEditor.Entry entry, Table old) {
        return of(entry, old.getSchemaTableName(), old.getOwner().orElse(""), readOptimized(old));
    }

    private static Table of(CatalogEditor.Entry entry, SchemaTableName name, String owner, boolean readOptimized) {
        Location location = entry.location();
        Map<String, String> parameters = new HashMap<>(SparkSchema.parameters(entry.definition()));
        parameters.putAll(Map.of("EXTERNAL", "TRUE", "spark.sql.sources.provider", "hudi"));
        parameters.putAll(entry.sharing());
        entry.comment().ifPresent(comment -> parameters.put(Table.TABLE_COMMENT, comment));
        if (entry.owned() && name.equals(entry.name())) {
            parameters.put(PURGE, "TRUE");
        }
        Predicate<ColumnReference> inPath = entry.definition().partitioning().columns()::contains;

        return Table.builder()
                .setDatabaseName(name.getSchemaName())
                .setTableName(name.getTableName())
                .setOwner(Optional.of(owner))
                .setTableType("EXTERNAL_TABLE")
                .setParameters(parameters)
                .setDataColumns(entry.definition().columns().stream()
                        .filter(inPath.negate())
                        .map(MetastoreEntries::column)
                        .toList())
                .setPartitionColumns(entry.definition().partitioning().columns().stream()
                        .filter(column -> column.depth() == 0)
                        .map(MetastoreEntries::column)
                        .toList())
                .withStorage(storage -> storage.setLocation(location.toString())
                        .setSerdeParameters(
                                Map.of(PATH, location.toString(), READ_OPTIMIZED, Boolean.toString(readOptimized)))
                        .setStorageFormat(StorageFormat.create(
                                "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe",
                                entry.mergeOnRead() && !readOptimized
                                        ? "org.apache.hudi.hadoop.realtime.HoodieParquetRealtimeInputFormat"
                                        : "org.apache.hudi.hadoop.HoodieParquetInputFormat",
                                "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat")))
                .build();
    }

    private static Column column(ColumnReference column) {
        return new Column(
                column.toString(), HiveType.fromTypeInfo(inHiveTerms(column.type())), Optional.empty(), Map.of());
    }

    /** Returns Hive's name for a type. Hive has no times and no variants, so those are described as they are stored. */
    static TypeInfo inHiveTerms(HudiType type) {
        List<TypeInfo> parts =
                type.fields().stream().map(field -> inHiveTerms(field.type())).toList();
        return switch (type.kind()) {
            case BOOLEAN, INT, FLOAT, DOUBLE, STRING, DATE ->
                getPrimitiveTypeInfo(type.kind().name().toLowerCase(ENGLISH));
            case TIME_MILLIS -> getPrimitiveTypeInfo("int");
            case LONG, TIME_MICROS -> getPrimitiveTypeInfo("bigint");
            case BYTES -> getPrimitiveTypeInfo("binary");
            case DECIMAL -> getPrimitiveTypeInfo("decimal(%s,%s)".formatted(type.precision(), type.scale()));
            case TIMESTAMP_MILLIS, TIMESTAMP_MICROS, LOCAL_TIMESTAMP_MILLIS, LOCAL_TIMESTAMP_MICROS ->
                getPrimitiveTypeInfo("timestamp");
            case VECTOR ->
                TypeInfoFactory.getListTypeInfo(
                        type.child(0).kind() == HudiType.Kind.INT ? getPrimitiveTypeInfo("tinyint") : parts.getFirst());
            case LIST -> TypeInfoFactory.getListTypeInfo(parts.getFirst());
            case MAP -> TypeInfoFactory.getMapTypeInfo(parts.getFirst(), parts.getLast());
            case STRUCT, VARIANT ->
                TypeInfoFactory.getStructTypeInfo(
                        Lists.transform(type.fields(), field -> field.name().toLowerCase(ENGLISH)), parts);
        };
    }
}
