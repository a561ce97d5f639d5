/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static io.hudinative.format.HudiErrorCode.HUDI_INVALID_METADATA;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.hudinative.connector.catalog.HudiCatalog;
import io.hudinative.connector.settings.CentralConfiguration;
import io.hudinative.connector.settings.CentralSettings;
import io.hudinative.connector.table.TableOpener;
import io.hudinative.format.type.ColumnReference;
import io.hudinative.metadata.index.BucketOptions;
import io.hudinative.region.ReplicatedWarehouse;
import io.trino.filesystem.Location;
import io.trino.spi.ErrorType;
import io.trino.spi.TrinoException;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaTableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Warns of each entry of {@code hudi.config-file} that applies to nothing, as it most likely has a typing error. The
 * file stays in force, because a table may be yet to come, and several catalogs may share the file.
 */
public final class UnmatchedSettings {
    private static final Logger log = Logger.get(UnmatchedSettings.class);

    private final CatalogName catalogName;
    private final HudiCatalog catalog;
    private final TableOpener opener;
    private final CentralConfiguration central;
    private final AtomicReference<CentralSettings> checked = new AtomicReference<>();

    @Inject
    public UnmatchedSettings(
            CatalogName catalogName, HudiCatalog catalog, TableOpener opener, CentralConfiguration central) {
        this.catalogName = catalogName;
        this.catalog = catalog;
        this.opener = opener;
        this.central = central;
    }

    /**
     * Starts the check in the background, once for each version of the file. A query has to start it, because the
     * catalog can only be searched with a user's session.
     */
    void checkOnce(ConnectorSession session) {
        CentralSettings settings = central.current();
        if (central.enabled() && !settings.equals(checked.getAndSet(settings))) {
            Thread.ofPlatform()
                    .daemon()
                    .name("hudi-" + catalogName + "-settings")
                    .start(() -> {
                        try (ThreadContextClassLoader _ =
                                new ThreadContextClassLoader(getClass().getClassLoader())) {
                            check(session, settings);
                        } catch (RuntimeException e) {
                            warn("its entries could not be checked against the catalog: " + e.getMessage());
                        }
                    });
        }
    }

    private void check(ConnectorSession session, CentralSettings settings) {
        Map<String, CentralSettings.Table> tables =
                new LinkedHashMap<>(Maps.uniqueIndex(settings.tables(), CentralSettings.Table::name));
        List<ReplicatedWarehouse> warehouses =
                new ArrayList<>(Lists.transform(settings.warehouses(), CentralSettings.Warehouse::replicated));
        for (String schema : catalog.listSchemas(session)) {
            if (warehouses.isEmpty() && tables.keySet().stream().noneMatch(name -> name.startsWith(schema + "."))) {
                continue;
            }
            for (SchemaTableName name : catalog.listRelations(session, schema).keySet()) {
                if (!warehouses.isEmpty() || tables.containsKey(name.toString())) {
                    location(session, name).ifPresent(location -> {
                        warehouses.removeIf(
                                warehouse -> warehouse.pathOf(location).isPresent());
                        Optional.ofNullable(tables.remove(name.toString()))
                                .ifPresent(table -> checkBucketOptions(session, name, table));
                    });
                }
            }
        }
        warehouses.forEach(warehouse ->
                warn("no table lies below the warehouse " + warehouse.primary().root()));
        tables.keySet()
                .forEach(name -> warn(
                        "the name '%s' matches no Hudi table, or is a second entry for one. Write it as schema.table"
                                .formatted(name)));
    }

    /** Returns the table's location, or empty for a view or a table of another format. */
    private Optional<Location> location(ConnectorSession session, SchemaTableName name) {
        try {
            return catalog.open(session, name, entry -> Optional.of(entry.location()));
        } catch (TrinoException e) {
            if (HUDI_INVALID_METADATA.matches(e) || e.getErrorCode().getType() == ErrorType.USER_ERROR) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private void checkBucketOptions(ConnectorSession session, SchemaTableName name, CentralSettings.Table table) {
        table.bucketOptions().keySet().stream()
                .filter(option -> !BucketOptions.USED.contains(option))
                .forEach(option ->
                        warn("the option %s of %s is none of %s".formatted(option, name, BucketOptions.USED)));
        List<String> hashFields = Splitter.on(',')
                .trimResults()
                .omitEmptyStrings()
                .splitToList(table.bucketOptions().getOrDefault(BucketOptions.HASH_FIELDS, ""));
        if (!hashFields.isEmpty()) {
            List<ColumnReference> keys = catalog.open(
                            session, name, entry -> opener.describe(session, entry.location()))
                    .map(definition -> definition.keys().fields())
                    .orElse(List.of());
            hashFields.stream()
                    .filter(field ->
                            keys.stream().map(ColumnReference::dottedName).noneMatch(field::equalsIgnoreCase))
                    .forEach(field ->
                            warn("the hash field %s of %s is none of its key columns %s".formatted(field, name, keys)));
        }
    }

    private void warn(String fault) {
        log.warn(
                "In hudi.config-file of catalog %s, %s",
                catalogName, CharMatcher.javaIsoControl().replaceFrom(fault, '?'));
    }
}
