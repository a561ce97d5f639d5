/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.split;

import io.hudinative.metadata.slice.FileSlice;
import io.hudinative.split.proof.RowSampler;
import io.hudinative.split.prune.KeyProbe;
import io.hudinative.split.request.PlanningMemory;
import java.util.function.ToLongFunction;

/**
 * What planning needs beyond the table's metadata.
 *
 * @param certainRows how many rows a slice has at least, by its files' headers and footers
 */
public record PlanningTools(
        KeyProbe keyProbe, RowSampler sampler, ToLongFunction<FileSlice> certainRows, PlanningMemory.Lease memory) {}
