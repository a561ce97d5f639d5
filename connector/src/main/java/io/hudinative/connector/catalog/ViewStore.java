/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import java.util.Optional;

/** Where a catalog keeps its views. */
public interface ViewStore {
    void create(SchemaTableName name, ConnectorViewDefinition view, boolean replace);

    void drop(SchemaTableName name);

    void rename(SchemaTableName name, SchemaTableName newName);

    void setComment(SchemaTableName name, Optional<String> comment);

    void setColumnComment(SchemaTableName name, String column, Optional<String> comment);
}
