/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.catalog;

import io.trino.filesystem.Location;
import io.trino.spi.connector.SchemaTableName;
import java.util.Optional;

/** @param readOptimized whether this name stands for the base files alone */
public record CatalogTable(SchemaTableName name, Location location, boolean readOptimized, Optional<String> comment) {}
