/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.config;

import static java.util.Locale.ENGLISH;

import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;
import io.hudinative.format.storage.Locations;
import io.trino.filesystem.Location;
import jakarta.annotation.Nullable;
import jakarta.validation.constraints.AssertTrue;
import jakarta.validation.constraints.NotNull;
import java.util.List;
import java.util.Optional;

public class CatalogConfig {
    public enum Kind {
        METASTORE,
        DIRECTORY
    }

    private Kind type = Kind.METASTORE;
    private Optional<Location> warehouse = Optional.empty();
    private Optional<String> hiveCatalogName = Optional.empty();
    private boolean registerTableProcedureEnabled;
    private List<Location> readTableLocations = List.of();

    @NotNull
    public Kind getType() {
        return type;
    }

    @Config("hudi.catalog.type")
    @ConfigDescription("Where table names come from: a metastore, or the folders of a warehouse")
    public CatalogConfig setType(Kind type) {
        this.type = type;
        return this;
    }

    public Optional<Location> getWarehouse() {
        return warehouse;
    }

    @Config("hudi.catalog.warehouse")
    @ConfigDescription("The folder that holds a folder per schema, each with a folder per table")
    public CatalogConfig setWarehouse(String warehouse) {
        this.warehouse = Optional.ofNullable(warehouse).map(Locations::parse);
        return this;
    }

    public Optional<String> getHiveCatalogName() {
        return hiveCatalogName;
    }

    @Config("hudi.hive-catalog-name")
    @ConfigDescription("The catalog that reads the metastore's other tables")
    public CatalogConfig setHiveCatalogName(String hiveCatalogName) {
        this.hiveCatalogName = catalogName(hiveCatalogName);
        return this;
    }

    public static Optional<String> catalogName(@Nullable String text) {
        return Optional.ofNullable(text)
                .map(name -> name.strip().toLowerCase(ENGLISH))
                .filter(name -> !name.isEmpty());
    }

    public boolean isRegisterTableProcedureEnabled() {
        return registerTableProcedureEnabled;
    }

    @Config("hudi.register-table-procedure.enabled")
    @ConfigDescription("Allow register_table and unregister_table")
    public CatalogConfig setRegisterTableProcedureEnabled(boolean registerTableProcedureEnabled) {
        this.registerTableProcedureEnabled = registerTableProcedureEnabled;
        return this;
    }

    public List<Location> getReadTableLocations() {
        return readTableLocations;
    }

    @Config("hudi.read-table.allowed-locations")
    @ConfigDescription("The folders below which system.read_table may read tables")
    public CatalogConfig setReadTableLocations(List<String> locations) {
        this.readTableLocations = locations.stream().map(Locations::parse).toList();
        return this;
    }

    @AssertTrue(message = "hudi.catalog.warehouse must be set if, and only if, hudi.catalog.type is directory")
    public boolean isWarehouseSetForDirectory() {
        return warehouse.isPresent() == (type == Kind.DIRECTORY);
    }
}
