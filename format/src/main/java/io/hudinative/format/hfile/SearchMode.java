/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.hfile;

/** Says whether a search of an HFile finds the keys that equal the given key, or all that start with it. */
public enum SearchMode {
    EXACT,
    PREFIX
}
