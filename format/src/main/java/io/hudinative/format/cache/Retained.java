/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.format.cache;

/** A cache key or value that can estimate how much heap it holds. */
public interface Retained {
    long retainedBytes();
}
