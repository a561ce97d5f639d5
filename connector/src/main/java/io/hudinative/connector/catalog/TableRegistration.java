/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.base.CharMatcher;
import com.google.inject.Inject;
import io.hudinative.connector.config.CatalogConfig;
import io.hudinative.connector.table.Procedures;
import io.hudinative.connector.table.TableOpener;
import io.hudinative.format.storage.Locations;
import io.hudinative.metadata.properties.TableProperties;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.writer.table.TableOptions;
import io.trino.filesystem.Location;
import io.trino.metastore.PrincipalPrivileges;
import io.trino.metastore.Table;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.procedure.Procedure;
import jakarta.annotation.Nullable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** {@code register_table} and {@code unregister_table}. They change the metastore, and never a table's files. */
public final class TableRegistration {
    private static final Procedure.Argument SCHEMA = new Procedure.Argument("SCHEMA_NAME", VARCHAR);
    private static final Procedure.Argument TABLE = new Procedure.Argument("TABLE_NAME", VARCHAR);

    private final HudiCatalog catalog;
    private final TableOpener opener;
    private final boolean enabled;

    @Inject
    public TableRegistration(HudiCatalog catalog, TableOpener opener, CatalogConfig config) {
        this.catalog = catalog;
        this.opener = opener;
        this.enabled = config.isRegisterTableProcedureEnabled();
    }

    public List<Procedure> procedures() {
        Procedure.Argument location = new Procedure.Argument("TABLE_LOCATION", VARCHAR);
        return List.of(
                Procedures.of("register_table", this, "register", SCHEMA, TABLE, location),
                Procedures.of("unregister_table", this, "unregister", SCHEMA, TABLE));
    }

    public void register(
            ConnectorSession session, ConnectorAccessControl access, String schema, String table, String uri) {
        MetastoreCatalog metastore = metastoreCatalog();
        SchemaTableName name = name(schema, table);
        Location location = location(required("table_location", uri));
        access.checkCanCreateTable(null, name, Map.of("location", location.toString()));
        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            if (!metastore.listSchemas(session).contains(name.getSchemaName())) {
                throw new SchemaNotFoundException(name.getSchemaName());
            }
            if (metastore.table(session, name).isPresent()) {
                throw new TrinoException(StandardErrorCode.TABLE_ALREADY_EXISTS, "Table already exists: " + name);
            }
            Snapshot snapshot = opener.open(session, location, Optional.empty())
                    .orElseThrow(() -> new TrinoException(
                            INVALID_PROCEDURE_ARGUMENT,
                            "There is no Hudi table at %s: it lacks %s".formatted(location, TableProperties.PATH)))
                    .snapshot();
            metastore
                    .metastore(session)
                    .createTable(
                            MetastoreEntries.of(
                                    new CatalogEditor.Entry(
                                            name,
                                            location,
                                            snapshot.properties().mergeOnRead(),
                                            snapshot.definition(),
                                            Optional.empty(),
                                            TableOptions.sharing(
                                                    snapshot.properties().values()),
                                            false),
                                    session.getUser()),
                            PrincipalPrivileges.NO_PRIVILEGES);
        }
    }

    public void unregister(ConnectorSession session, ConnectorAccessControl access, String schema, String table) {
        MetastoreCatalog metastore = metastoreCatalog();
        SchemaTableName name = name(schema, table);
        access.checkCanDropTable(null, name);
        try (ThreadContextClassLoader _ =
                new ThreadContextClassLoader(getClass().getClassLoader())) {
            Table entry = metastore.table(session, name).orElseThrow(() -> new TableNotFoundException(name));
            if (!MetastoreEntries.isHudi(entry)) {
                throw MetastoreEntries.notHudi(name);
            }
            metastore.metastore(session).dropTable(name.getSchemaName(), name.getTableName(), false);
        }
    }

    private MetastoreCatalog metastoreCatalog() {
        if (!(catalog instanceof MetastoreCatalog metastore)) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "A directory catalog needs no registration: each table below its warehouse is visible");
        }
        if (!enabled) {
            throw new TrinoException(
                    PERMISSION_DENIED,
                    "Registering and unregistering tables is disabled. To allow it, set hudi.register-table-procedure.enabled=true");
        }
        return metastore;
    }

    private static SchemaTableName name(String schema, String table) {
        SchemaTableName name = new SchemaTableName(required("schema_name", schema), required("table_name", table));
        if (!isPlainName(name.getTableName())) {
            throw new TrinoException(
                    INVALID_PROCEDURE_ARGUMENT, "table_name must hold no slash, dot, dollar sign or control character");
        }
        return name;
    }

    private static Location location(String uri) {
        try {
            return Locations.parse(uri);
        } catch (IllegalArgumentException e) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, "table_location: " + e.getMessage(), e);
        }
    }

    private static String required(String argument, @Nullable String value) {
        if (value == null || value.isBlank()) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, argument + " must not be null or empty");
        }
        return value.strip();
    }

    /** A file metastore makes a path of a table's name, and "$" marks a system table. */
    static boolean isPlainName(String table) {
        return CharMatcher.anyOf("/\\$.").or(CharMatcher.javaIsoControl()).matchesNoneOf(table);
    }
}
