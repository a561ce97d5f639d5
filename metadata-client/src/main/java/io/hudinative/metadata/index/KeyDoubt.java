/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.index;

/** Where a slice could hold a key that the record index does not place in it. */
public enum KeyDoubt {
    ANYWHERE,
    /** The index has every key of the base file, so only a log can have brought it. */
    NEW_IN_LOGS
}
