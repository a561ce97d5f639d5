/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.reader.context;

import io.trino.parquet.ParquetReaderOptions;

/**
 * @param mergeMemoryBytes about the most that one split holds to merge. Larger logs are streamed, in several passes
 * @param mergeCache whether decoded logs, resolved slices and key maps are shared between queries
 */
public record ReadOptions(ParquetReaderOptions parquet, long mergeMemoryBytes, boolean mergeCache) {}
