/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.hfile;

/** Which rows a key finds. */
public enum SearchMode {
    EXACT,
    PREFIX
}
