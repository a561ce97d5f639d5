/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.storage;

/** Equal identities have equal bytes, and were read with equal rights. */
public record FileIdentity(String scope, StoredFile file) {}
