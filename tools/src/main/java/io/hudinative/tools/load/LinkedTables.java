/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.load;

import io.hudinative.tools.project.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** A warehouse of hard-linked copies of one table. They take no space, and share nothing in the connector's cache. */
record LinkedTables(Path warehouse, List<String> names) {
    private static final String SCHEMA = "copies";

    /** The warehouse goes when this JVM exits. Its parent must be in the table's file system. */
    static LinkedTables create(Path table, int count, Path parent) throws IOException {
        Path warehouse = Files.createTempDirectory(parent, "load-");
        LinkedTables tables = new LinkedTables(
                warehouse,
                IntStream.range(0, count)
                        .mapToObj(copy -> SCHEMA + ".trips_" + copy)
                        .toList());
        Runtime.getRuntime().addShutdownHook(new Thread(tables::delete));
        for (String name : tables.names()) {
            Folders.link(table, warehouse.resolve(name.replace('.', '/')));
        }
        return tables;
    }

    private void delete() {
        try {
            Folders.deleteIfExists(warehouse);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
