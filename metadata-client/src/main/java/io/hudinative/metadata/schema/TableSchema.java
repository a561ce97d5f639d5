/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.schema;

import io.hudinative.format.type.HudiType;
import java.util.Optional;

/**
 * A table's schema at one instant.
 *
 * @param type with the meta columns first
 * @param avro the writer's own schema, where a commit recorded one
 */
public record TableSchema(HudiType type, SchemaHistory history, Optional<String> avro) {}
