/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.prune;

import io.hudinative.metadata.fact.SliceLookup;
import io.hudinative.metadata.index.ValueSearch;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.slice.FileSlice;
import java.util.List;
import java.util.Optional;

/**
 * @param constants the columns whose value its folder gives
 * @param keys if they are known and few
 */
public record PlannedSlice(
        FileSlice slice, List<PartitionValue> constants, Optional<SliceLookup> keys, Optional<ValueSearch> search) {}
