/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static io.hudinative.format.HudiErrorCode.HUDI_FILESYSTEM_ERROR;
import static io.hudinative.format.HudiErrorCode.HUDI_REGION_UNAVAILABLE;
import static io.trino.spi.connector.RelationColumnsMetadata.forRedirectedTable;
import static io.trino.spi.connector.RelationColumnsMetadata.forTable;
import static io.trino.spi.connector.RelationCommentMetadata.forRelation;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.airlift.log.Logger;
import io.hudinative.connector.catalog.CatalogTable;
import io.hudinative.connector.catalog.HudiCatalog;
import io.hudinative.connector.catalog.StoredView;
import io.hudinative.connector.catalog.TableColumns;
import io.hudinative.connector.table.FairPool;
import io.hudinative.connector.table.TableOpener;
import io.hudinative.connector.transaction.PinnedTables;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.metadata.snapshot.StagedProperties;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.RelationColumnsMetadata;
import io.trino.spi.connector.RelationCommentMetadata;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Lists the tables, views, columns and comments of a whole schema or catalog, as BI tools ask for them. It takes no
 * snapshot of any table, and one damaged table does not hide the others.
 */
final class RelationListing {
    private static final Logger log = Logger.get(RelationListing.class);

    private final ConnectorSession session;
    private final HudiCatalog catalog;
    private final TableOpener opener;
    private final Map<SchemaTableName, RelationType> relations = new LinkedHashMap<>();

    RelationListing(ConnectorSession session, PinnedTables tables, Optional<String> schema) {
        this.session = session;
        this.catalog = tables.catalog();
        this.opener = tables.opener();
        schema.map(List::of)
                .orElseGet(() -> catalog.listSchemas(session))
                .forEach(name -> relations.putAll(catalog.listRelations(session, name)));
    }

    Map<SchemaTableName, RelationType> types() {
        return relations;
    }

    Map<SchemaTableName, ConnectorViewDefinition> views() {
        Set<SchemaTableName> names =
                Maps.filterValues(relations, RelationType.VIEW::equals).keySet();
        return ImmutableMap.copyOf(describe(names, name -> view(name).map(view -> Map.entry(name, view))));
    }

    Map<SchemaTableName, StoredView> materializedViews() {
        Set<SchemaTableName> names =
                Maps.filterValues(relations, RelationType.TABLE::equals).keySet();
        return ImmutableMap.copyOf(describe(
                names,
                name -> catalog.open(
                                session,
                                name,
                                entry -> opener.browse(
                                        session,
                                        entry.location(),
                                        (table, _) -> StagedProperties.readInEffect(table)
                                                .flatMap(properties -> Optional.of(StoredView.of(table, properties)))))
                        .flatMap(view -> view.map(stored -> Map.entry(name, stored)))));
    }

    List<RelationColumnsMetadata> columns(UnaryOperator<Set<SchemaTableName>> filter) {
        return describe(
                filter.apply(relations.keySet()),
                name -> view(name)
                        .map(view -> RelationColumnsMetadata.forView(name, view.getColumns()))
                        .or(() -> catalog.redirection(session, name).map(_ -> forRedirectedTable(name)))
                        .or(() -> catalog.open(session, name, this::columns)));
    }

    private Optional<RelationColumnsMetadata> columns(CatalogTable entry) {
        return opener.describe(session, entry.location())
                .map(table -> forTable(entry.name(), TableColumns.metadata(session, entry, table, opener)));
    }

    List<RelationCommentMetadata> comments(UnaryOperator<Set<SchemaTableName>> filter) {
        return describe(
                filter.apply(relations.keySet()),
                name -> view(name)
                        .map(view -> forRelation(name, view.getComment()))
                        .or(() -> catalog.redirection(session, name)
                                .map(_ -> RelationCommentMetadata.forRedirectedTable(name)))
                        .or(() -> catalog.open(
                                session,
                                name,
                                entry -> catalog.comment(session, entry).map(comment -> forRelation(name, comment)))));
    }

    private Optional<ConnectorViewDefinition> view(SchemaTableName name) {
        return relations.get(name) == RelationType.VIEW ? catalog.view(session, name) : Optional.empty();
    }

    private <T> List<T> describe(Set<SchemaTableName> names, Function<SchemaTableName, Optional<T>> describer) {
        return opener.services()
                .newParallel(FairPool.Owner.of(session, "listings"))
                .flatMap(List.copyOf(names), name -> {
                    try {
                        return describer.apply(name).stream();
                    } catch (RuntimeException e) {
                        // A passing fault fails the listing, because a client would take a missing table for a dropped
                        // one.
                        if ((HUDI_FILESYSTEM_ERROR.matches(e) && !StorageErrors.isDenial(e))
                                || HUDI_REGION_UNAVAILABLE.matches(e)) {
                            throw e;
                        }
                        if (!(e instanceof TrinoException trino
                                && trino.getErrorCode()
                                        .equals(StandardErrorCode.UNSUPPORTED_TABLE_TYPE.toErrorCode()))) {
                            String reason = CharMatcher.javaIsoControl().replaceFrom(name + ": " + e.getMessage(), '?');
                            log.warn("Leaving a table out of a listing: %s", reason);
                        }
                        return Stream.empty();
                    }
                });
    }
}
