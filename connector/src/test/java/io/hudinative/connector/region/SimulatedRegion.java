/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.region;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.airlift.slice.Slice;
import io.hudinative.format.storage.FileBytes;
import io.hudinative.format.storage.FileSystemStorage;
import io.hudinative.format.storage.StorageErrors;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableStorage;
import io.hudinative.region.Region;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.memory.MemoryFileSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A region that holds one table in memory, records the requests to it, and fails when it is told to. */
final class SimulatedRegion {
    static final String TABLE = "schema/table";

    private final Region region;
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private volatile TrinoFileSystem fileSystem = new MemoryFileSystem();
    private volatile Fault fault = _ -> {};

    /** @param read whether it fetches a part of a file that never changes */
    record Request(String path, boolean read) {}

    interface Fault {
        void before(Request request) throws IOException, InterruptedException;
    }

    SimulatedRegion(String name) {
        this.region = Region.parse(name, "memory:///" + name);
    }

    Region region() {
        return region;
    }

    SimulatedRegion hold(TableFiles table) {
        TrinoFileSystem fresh = new MemoryFileSystem();
        try {
            fresh.newOutputFile(region.locate("schema/other_table/file")).createOrOverwrite(new byte[0]);
            for (Map.Entry<String, byte[]> file : table.contents().entrySet()) {
                fresh.newOutputFile(region.locate(TABLE + "/" + file.getKey())).createOrOverwrite(file.getValue());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        fileSystem = fresh;
        return this;
    }

    /** One more file arrives, and the others keep their modification times. */
    void receive(TableFiles source, String path) throws IOException {
        fileSystem
                .newOutputFile(region.locate(TABLE + "/" + path))
                .createOrOverwrite(source.contents().get(path));
    }

    void dropTable() {
        hold(new TableFiles(new TreeMap<>()));
    }

    void loseRoot() {
        fileSystem = new MemoryFileSystem();
    }

    void goDown() {
        fail(_ -> {
            throw new IOException("Connection refused");
        });
    }

    void fail(Fault how) {
        fault = how;
    }

    void recover() {
        fault = _ -> {};
    }

    /** Those since the last call. */
    List<Request> takeRequests() {
        List<Request> taken = List.copyOf(requests);
        requests.clear();
        return taken;
    }

    /** The base and log files that were read since the requests were last taken. */
    Set<String> takeDataReads() {
        return takeRequests().stream()
                .filter(request -> request.read() && TableFiles.isData(request.path()))
                .map(Request::path)
                .collect(toImmutableSet());
    }

    TableStorage storage(Location location) {
        return new Watched(location);
    }

    private final class Watched implements TableStorage {
        private final Location location;

        Watched(Location location) {
            this.location = location;
        }

        private TableStorage plain() {
            return new FileSystemStorage(fileSystem, location, "", List.of());
        }

        private TableStorage request(String path, boolean read) {
            requests.add(new Request(path, read));
            try {
                fault.before(new Request(path, read));
            } catch (IOException | InterruptedException e) {
                throw StorageErrors.failed(location, path, e);
            }
            return plain();
        }

        @Override
        public Location location() {
            return location;
        }

        @Override
        public String cacheScope() {
            return plain().cacheScope();
        }

        @Override
        public boolean exists() {
            return request("", false).exists();
        }

        @Override
        public List<StoredFile> list(String folder, Runnable progress) {
            return request(folder, false).list(folder, progress);
        }

        @Override
        public List<StoredFile> listInstants(String folder) {
            return request(folder, false).listInstants(folder);
        }

        @Override
        public List<String> listFolderNames(String folder) {
            return request(folder, false).listFolderNames(folder);
        }

        @Override
        public Optional<StoredFile> stat(String path) {
            return request(path, false).stat(path);
        }

        @Override
        public Optional<Slice> readCurrent(String path) {
            return request(path, false).readCurrent(path);
        }

        @Override
        public TableStorage bootstrapSource(String source) {
            return plain().bootstrapSource(source);
        }

        @Override
        public FileBytes open(StoredFile file) {
            return new FileBytes() {
                @Override
                public long length() {
                    return file.length();
                }

                @Override
                public void readFully(long position, byte[] buffer, int offset, int length) {
                    try (FileBytes bytes = request(file.path(), true).open(file)) {
                        bytes.readFully(position, buffer, offset, length);
                    }
                }

                @Override
                public void close() {}
            };
        }
    }
}
