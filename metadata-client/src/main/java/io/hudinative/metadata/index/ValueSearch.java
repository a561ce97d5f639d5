/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

import io.hudinative.format.type.ColumnReference;

/**
 * Where no index has placed a join's keys: has a worker find the rows with the values that its filter lists for a key
 * column. It gives the same rows as a scan.
 *
 * @param mapped whether a file that is asked again may have its map of that column kept
 */
public record ValueSearch(ColumnReference column, boolean mapped) {}
