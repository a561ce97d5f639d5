/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.metadata.slice;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.format.storage.TableAccess;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Lists a table from storage, for one query. */
public final class StorageListing implements FileListing {
    private static final String MARKER = ".hoodie_partition_metadata";

    private final TableAccess table;
    private volatile Map<String, List<StoredFile>> everything;

    public StorageListing(TableAccess table) {
        this.table = table;
    }

    /**
     * A partition is a folder at any depth that holds a marker file. Finding those lists all files, so they are kept
     * for {@link #files}.
     */
    @Override
    public Set<String> partitions() {
        if (everything == null) {
            List<String> folders = table.storage().listFolderNames("").stream()
                    .filter(name -> !name.equals(".hoodie"))
                    .toList();
            Map<String, List<StoredFile>> byFolder = table.parallel().map(folders, table.storage()::list).stream()
                    .flatMap(List::stream)
                    .collect(groupingBy(StoredFile::folder));
            everything = ImmutableMap.copyOf(Maps.filterValues(
                    byFolder,
                    files -> files.stream().anyMatch(file -> file.name().startsWith(MARKER))));
        }
        boolean rootHoldsData =
                everything.isEmpty() || table.storage().stat(MARKER).isPresent();
        return rootHoldsData ? Sets.union(everything.keySet(), Set.of("")) : everything.keySet();
    }

    @Override
    public Map<String, List<StoredFile>> files(List<String> partitions) {
        return table.parallel().map(partitions, partition -> Map.entry(partition, files(partition))).stream()
                .collect(toImmutableMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private List<StoredFile> files(String partition) {
        List<StoredFile> listed = everything == null ? null : everything.get(partition);
        return listed != null
                ? listed
                : table.storage().list(partition).stream()
                        .filter(file -> file.folder().equals(partition))
                        .toList();
    }
}
