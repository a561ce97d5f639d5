/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import io.trino.metastore.HiveMetastore;
import io.trino.plugin.hive.TrinoViewHiveMetastore;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.SchemaTableName;
import java.util.Optional;

/** Keeps views in a metastore, in the form of Trino's other connectors. */
record MetastoreViews(ConnectorSession session, HiveMetastore metastore, TrinoViewHiveMetastore views)
        implements ViewStore {
    @Override
    public void create(SchemaTableName name, ConnectorViewDefinition view, boolean replace) {
        views.createView(session, name, view, replace);
    }

    @Override
    public void drop(SchemaTableName name) {
        views.dropView(name);
    }

    @Override
    public void rename(SchemaTableName name, SchemaTableName newName) {
        MetastoreEditor.checkName(newName);
        metastore.renameTable(
                name.getSchemaName(), name.getTableName(), newName.getSchemaName(), newName.getTableName());
    }

    @Override
    public void setComment(SchemaTableName name, Optional<String> comment) {
        views.updateViewComment(session, name, comment);
    }

    @Override
    public void setColumnComment(SchemaTableName name, String column, Optional<String> comment) {
        views.updateViewColumnComment(session, name, column, comment);
    }
}
