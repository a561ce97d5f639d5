/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.system;

import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.metadata.properties.TableProperties;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** {@code "t$properties"}: the content of hoodie.properties. */
final class PropertiesTable extends TableReport {
    static final String SUFFIX = "properties";

    private final TableProperties properties;

    PropertiesTable(PinnedTables.PinnedTable table) {
        super(table.entry().name(), SUFFIX, texts("key", "value"));
        this.properties = table.snapshot().properties();
    }

    @Override
    Stream<List<?>> rows(TupleDomain<Integer> constraint, Set<Integer> requiredColumns) {
        return new TreeMap<>(properties.values())
                .entrySet().stream().map(property -> List.of(property.getKey(), property.getValue()));
    }
}
