/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.transaction;

import static java.util.Objects.requireNonNull;

import com.google.inject.Inject;
import io.hudinative.connector.catalog.HudiCatalog;
import io.hudinative.connector.settings.CentralConfiguration;
import io.hudinative.connector.table.TableOpener;
import io.trino.spi.connector.ConnectorTransactionHandle;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** The open transactions, each with the snapshots that it has pinned. */
public final class HudiTransactions {
    private final HudiCatalog catalog;
    private final TableOpener opener;
    private final CentralConfiguration central;
    private final Map<ConnectorTransactionHandle, PinnedTables> open = new ConcurrentHashMap<>();

    public record Handle(String id) implements ConnectorTransactionHandle {}

    @Inject
    public HudiTransactions(HudiCatalog catalog, TableOpener opener, CentralConfiguration central) {
        this.central = central;
        this.catalog = catalog;
        this.opener = opener;
    }

    public ConnectorTransactionHandle begin() {
        Handle handle = new Handle(UUID.randomUUID().toString());
        open.put(handle, new PinnedTables(catalog.forTransaction(), opener, central));
        return handle;
    }

    public PinnedTables tables(ConnectorTransactionHandle transaction) {
        return requireNonNull(open.get(transaction), "the transaction has ended");
    }

    public void end(ConnectorTransactionHandle transaction) {
        Optional.ofNullable(open.remove(transaction))
                .ifPresent(tables -> tables.pending().end());
    }
}
