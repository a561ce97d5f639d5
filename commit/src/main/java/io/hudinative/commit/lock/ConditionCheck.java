/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.lock;

import static io.hudinative.format.HudiErrorCode.HUDI_UNSAFE_WRITE;
import static io.hudinative.format.HudiErrorCode.HUDI_WRITE_FAILED;

import io.airlift.slice.Slices;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.io.IOException;
import java.util.Optional;

/**
 * Finds out whether a store obeys the conditions of a write. Some stores that imitate S3 accept them and then write
 * regardless, so that every writer would believe that it holds the lock.
 */
public final class ConditionCheck {
    private ConditionCheck() {}

    /**
     * Makes four small writes, of which the store must refuse two.
     *
     * @param scratch a file that does not exist and that nobody else uses, which the caller deletes
     */
    public static void verify(VersionedFile scratch, Location table) {
        try {
            Optional<String> first = scratch.writeAndConfirm(Slices.utf8Slice("1"), Optional.empty());
            require(first.isPresent(), table, "refused to create a file that did not exist");
            require(
                    scratch.write(Slices.utf8Slice("2"), Optional.empty()).isEmpty(),
                    table,
                    "ignores the condition that a file must not exist (If-None-Match)");
            require(
                    scratch.writeAndConfirm(Slices.utf8Slice("3"), first).isPresent(),
                    table,
                    "refused to overwrite a file although its version matched (If-Match)");
            require(
                    scratch.write(Slices.utf8Slice("4"), first).isEmpty(),
                    table,
                    "ignores the condition that a file must be unchanged (If-Match)");
        } catch (UnsupportedOperationException e) {
            throw unsafe(table, "does not implement conditional writes", Optional.of(e));
        } catch (IOException e) {
            throw new TrinoException(
                    HUDI_WRITE_FAILED, "Cannot write %s: %s".formatted(scratch.location(), e.getMessage()), e);
        }
    }

    private static void require(boolean obeyed, Location table, String fault) {
        if (!obeyed) {
            throw unsafe(table, fault, Optional.empty());
        }
    }

    private static TrinoException unsafe(Location table, String fault, Optional<Exception> cause) {
        return new TrinoException(
                HUDI_UNSAFE_WRITE,
                "Hudi table %s uses StorageBasedLockProvider, but its store %s, so that lock cannot keep writers apart. Upgrade the store, or give all writers a ZooKeeper or Hive metastore lock"
                        .formatted(table, fault),
                cause.orElse(null));
    }
}
