/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.cache;

/** A cached value, which knows about how much heap it holds. */
public interface Retained {
    long retainedBytes();
}
