/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.cache;

/** Names a value of type {@code V} that can never change. Keys are records. */
@SuppressWarnings("UnusedTypeParameter")
public interface CacheKey<V extends Retained> {}
