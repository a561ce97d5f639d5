/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import io.hudinative.format.type.ColumnReference;

/**
 * Tells a worker to search a key column for the values that a join's filter lists, where no index has located them. The
 * search gives the same rows as a scan.
 *
 * @param mapped whether the worker may cache a map from that column's values to rows, for a file that is searched again
 */
public record ValueSearch(ColumnReference column, boolean mapped) {}
