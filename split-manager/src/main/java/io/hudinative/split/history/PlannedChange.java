/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split.history;

import io.hudinative.metadata.fact.SliceLookup;
import io.hudinative.metadata.partition.PartitionValue;
import io.hudinative.metadata.slice.SliceChange;
import java.util.List;
import java.util.Optional;

/**
 * One commit to one file group, which a change feed reads in one split.
 *
 * @param constants the partition columns whose value the folder gives
 * @param keys the only record keys that the query wants, if they are known and few
 */
public record PlannedChange(SliceChange change, List<PartitionValue> constants, Optional<SliceLookup> keys) {}
