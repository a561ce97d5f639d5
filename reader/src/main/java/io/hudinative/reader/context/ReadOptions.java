/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.context;

import io.trino.parquet.ParquetReaderOptions;
import java.util.Optional;

/**
 * The settings that govern how a slice is read.
 *
 * @param mergeMemoryBytes roughly the most memory that one split uses to merge. Larger logs are streamed and merged in
 *     several passes
 * @param mergeCache whether decoded logs, resolved slices and key maps are shared between queries
 * @param queryId lets the splits of one query share what holds only for its snapshot
 */
public record ReadOptions(
        ParquetReaderOptions parquet, long mergeMemoryBytes, boolean mergeCache, Optional<String> queryId) {}
