/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import static io.hudinative.format.HudiErrorCode.HUDI_UNSAFE_WRITE;

import io.hudinative.commit.lock.FileLock;
import io.hudinative.commit.lock.LockKeys;
import io.hudinative.commit.lock.LockProvider;
import io.hudinative.format.storage.Locations;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.format.storage.WritableStorage;
import io.trino.filesystem.Location;
import io.trino.spi.TrinoException;
import java.util.Optional;

/** Opens a table's {@link FileLock} in the folder that its options name. */
final class FileLocks {
    private static final String FOLDER = "hoodie.write.lock.filesystem.path";

    private FileLocks() {}

    static LockProvider open(TableStorage storage, WritableStorage files, LockOptions options) {
        Location table = files.location();
        if (WritableStorage.isObjectStore(table)) {
            throw new TrinoException(
                    HUDI_UNSAFE_WRITE,
                    "Hudi table %s uses FileSystemBasedLockProvider, which does not keep Hudi's writers apart on an object store. Set %s to %s for all of its writers"
                            .formatted(table, LockKeys.PROVIDER, SharedLocks.usualProvider(table)));
        }
        String folder = options.get(FOLDER)
                .map(text -> within(files, text)
                        .orElseThrow(() -> options.invalid(
                                FOLDER,
                                "Trino takes this lock only in a folder of the table, such as "
                                        + files.absolute(".hoodie"))))
                .orElse(".hoodie");
        return new FileLock(storage, files, StoredFile.join(folder, "lock"));
    }

    /** Returns the folder's path within the table. The option is spelled for Hadoop, which may leave out the scheme or the host. */
    private static Optional<String> within(WritableStorage files, String folder) {
        Location table = Locations.parse(files.absolute(""));
        try {
            Location parsed = Locations.parse(folder, table);
            boolean lacksHost = parsed.host().isEmpty() && parsed.scheme().equals(table.scheme());
            return Locations.relativize(table, lacksHost ? Locations.parse("/" + parsed.path(), table) : parsed);
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }
}
