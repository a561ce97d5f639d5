/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static io.trino.spi.session.PropertyMetadata.stringProperty;
import static io.trino.spi.type.VarcharType.VARCHAR;

import io.hudinative.connector.handle.HudiTableHandle;
import io.hudinative.format.type.ColumnReference;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.type.ArrayType;
import java.util.List;
import java.util.Map;

/** The table properties that {@code SHOW CREATE TABLE} prints. */
final class HudiTableProperties {
    private static final String LOCATION = "location";
    private static final String PARTITIONED_BY = "partitioned_by";

    static final List<PropertyMetadata<?>> PROPERTIES = List.of(
            stringProperty(LOCATION, "The table's folder", null, false),
            new PropertyMetadata<>(
                    PARTITIONED_BY,
                    "The partition columns",
                    new ArrayType(VARCHAR),
                    List.class,
                    List.of(),
                    false,
                    value -> (List<?>) value,
                    value -> value));

    private HudiTableProperties() {}

    static Map<String, Object> of(HudiTableHandle table) {
        List<String> partitionColumns = table.definition().partitioning().columns().stream()
                .map(ColumnReference::toString)
                .toList();
        return partitionColumns.isEmpty()
                ? Map.of(LOCATION, table.location())
                : Map.of(LOCATION, table.location(), PARTITIONED_BY, partitionColumns);
    }
}
