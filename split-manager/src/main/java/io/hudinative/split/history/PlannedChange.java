/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.history;

import io.hudinative.metadata.fact.SliceLookup;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.slice.SliceChange;
import java.util.List;
import java.util.Optional;

/**
 * @param constants the columns whose value its folder gives
 * @param keys if they are known and few
 */
public record PlannedChange(SliceChange change, List<PartitionValue> constants, Optional<SliceLookup> keys) {}
