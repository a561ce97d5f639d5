/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import com.google.inject.Inject;
import io.hudinative.connector.catalog.CatalogEditor;
import io.hudinative.connector.scan.CoordinatorFacts;
import io.hudinative.connector.scan.SummaryPlanning;
import io.hudinative.connector.scan.WorkerAffinity;
import io.hudinative.connector.write.TableWriters;
import io.trino.spi.catalog.CatalogName;
import io.trino.spi.type.TypeManager;

/** What the metadata of every transaction needs of the catalog. */
public record MetadataServices(
        CatalogName catalog,
        TypeManager types,
        CoordinatorFacts facts,
        SummaryPlanning summaries,
        TableWriters writers,
        CatalogEditor editor,
        WorkerAffinity workers) {
    @Inject
    public MetadataServices {}
}
