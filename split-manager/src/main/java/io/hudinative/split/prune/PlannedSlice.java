/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import io.hudinative.metadata.fact.SliceLookup;
import io.hudinative.metadata.index.ValueSearch;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.slice.FileSlice;
import java.util.List;
import java.util.Optional;

/**
 * A slice that a scan must read.
 *
 * @param constants the partition columns whose value the folder gives
 * @param keys the only record keys that the query wants of the slice, if they are known and few
 * @param search the key column, if the worker is to search it for the values of its own filter instead
 */
public record PlannedSlice(
        FileSlice slice, List<PartitionValue> constants, Optional<SliceLookup> keys, Optional<ValueSearch> search) {}
