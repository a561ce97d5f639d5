/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.hudinative.format.encoding.Json;
import io.hudinative.format.storage.TableAccess;
import io.hudinative.metadata.properties.TableProperties;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The description of one index in index.json, such as the columns that it covers. Tables before version 8 have none.
 */
public record IndexDefinition(
        String indexName,
        String indexType,
        String indexFunction,
        List<String> sourceFields,
        Map<String, String> indexOptions,
        String version) {
    public static final String EXPRESSION_PREFIX = "expr_index_";

    public record Definitions(Map<String, IndexDefinition> indexDefinitions) {}

    public IndexDefinition {
        indexName = Strings.nullToEmpty(indexName);
        indexType = Strings.nullToEmpty(indexType);
        indexFunction = Strings.nullToEmpty(indexFunction);
        sourceFields = sourceFields == null ? List.of() : ImmutableList.copyOf(sourceFields);
        indexOptions = indexOptions == null ? Map.of() : ImmutableMap.copyOf(indexOptions);
        version = requireNonNullElse(version, "V1");
    }

    /** Reads the definitions, by the name of the metadata table's partition that holds each index. */
    public static Map<String, IndexDefinition> read(TableAccess table, TableProperties properties) {
        Optional<String> path = properties.get("hoodie.table.index.defs.path");
        if (path.isEmpty()) {
            return Map.of();
        }
        // Some releases record an absolute location, which goes stale when the table is copied.
        String relative = path.get().substring(Math.max(0, path.get().lastIndexOf(".hoodie/")));
        return table.storage()
                .readCurrent(relative)
                .map(content -> table.parse(
                        relative, () -> Json.parse(content, Definitions.class).indexDefinitions()))
                .<Map<String, IndexDefinition>>map(
                        definitions -> ImmutableMap.copyOf(Maps.filterValues(definitions, Objects::nonNull)))
                .orElse(Map.of());
    }
}
