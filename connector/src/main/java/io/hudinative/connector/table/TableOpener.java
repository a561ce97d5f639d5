/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.table;

import com.google.inject.Inject;
import io.hudinative.connector.HudiConfig;
import io.hudinative.metadata.Counters;
import io.hudinative.metadata.TableAccess;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.snapshot.SnapshotLoader;
import io.hudinative.metadata.storage.FileSystemStorage;
import io.hudinative.metadata.storage.TableStorage;
import io.hudinative.metadata.table.TableDefinition;
import io.hudinative.metadata.table.TableProperties;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.spi.connector.ConnectorSession;
import java.util.List;
import java.util.Optional;

/** Gives a session its way to the table at a location. */
public final class TableOpener {
    private final TrinoFileSystemFactory fileSystems;
    private final NodeServices services;
    private final CredentialScopes scopes;
    private final List<Location> bootstrapLocations;

    @Inject
    public TableOpener(
            TrinoFileSystemFactory fileSystems, NodeServices services, CredentialScopes scopes, HudiConfig config) {
        this.fileSystems = fileSystems;
        this.services = services;
        this.scopes = scopes;
        this.bootstrapLocations = config.getBootstrapLocations();
    }

    public NodeServices services() {
        return services;
    }

    public TableAccess access(ConnectorSession session, Location location) {
        TableStorage storage = new FileSystemStorage(
                fileSystems.create(session), location, scopes.of(session.getIdentity()), bootstrapLocations);
        return new TableAccess(storage, services.cache(), services.parallel(), new Counters(services.counters()));
    }

    /** Empty if there is no Hudi table at the location. */
    public Optional<Snapshot> latest(ConnectorSession session, Location location) {
        return loader(session, location).map(SnapshotLoader::latest);
    }

    public Optional<TableDefinition> describe(ConnectorSession session, Location location) {
        return loader(session, location).map(SnapshotLoader::describe);
    }

    private Optional<SnapshotLoader> loader(ConnectorSession session, Location location) {
        TableAccess table = access(session, location);
        return TableProperties.read(table.storage()).map(properties -> new SnapshotLoader(table, properties));
    }
}
