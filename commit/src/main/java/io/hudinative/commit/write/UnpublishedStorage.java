/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.commit.write;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.metadata.properties.TableProperties;
import io.trino.filesystem.Location;
import java.util.List;
import java.util.Optional;

/** The storage of a table that is being created. It shows a hoodie.properties that is not stored yet. */
final class UnpublishedStorage implements TableStorage {
    private final TableStorage stored;
    private final Slice properties;

    UnpublishedStorage(TableStorage stored, byte[] properties) {
        this.stored = stored;
        this.properties = Slices.wrappedBuffer(properties);
    }

    @Override
    public Optional<Slice> readCurrent(String path) {
        return path.equals(TableProperties.PATH) ? Optional.of(properties) : stored.readCurrent(path);
    }

    @Override
    public Location location() {
        return stored.location();
    }

    @Override
    public String cacheScope() {
        return stored.cacheScope();
    }

    @Override
    public boolean exists() {
        return stored.exists();
    }

    @Override
    public List<StoredFile> list(String folder, Runnable progress) {
        return stored.list(folder, progress);
    }

    @Override
    public List<StoredFile> listInstants(String folder) {
        return stored.listInstants(folder);
    }

    @Override
    public List<String> listFolderNames(String folder) {
        return stored.listFolderNames(folder);
    }

    @Override
    public Optional<StoredFile> stat(String path) {
        return stored.stat(path);
    }

    @Override
    public FileBytes open(StoredFile file) {
        return stored.open(file);
    }

    @Override
    public TableStorage bootstrapSource(String location) {
        return stored.bootstrapSource(location);
    }
}
