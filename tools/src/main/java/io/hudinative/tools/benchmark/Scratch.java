/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import io.hudinative.tools.project.TemporaryFolder;
import io.hudinative.tools.server.PropertiesFile;
import io.hudinative.tools.server.ServerLauncher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** The folder of the tables that one run writes, and their catalogs. It goes when the run ends. */
record Scratch(Path folder) {
    /** Every side writes with this codec, which is the default of both connectors. */
    static final String CODEC = "zstd";

    static final String HUDI = "writes";
    static final String ICEBERG = "writes_iceberg";

    /** More catalogs of the same Hudi tables, for sides that must not fill each other's caches. */
    static final List<String> HUDI_TWINS = List.of("writes_1", "writes_2", "writes_3", "writes_4");

    static Scratch install(ServerLauncher launcher) throws IOException {
        // The system's temporary folder may be in memory, and these tables take gigabytes.
        Path folder = TemporaryFolder.createIn(BenchmarkTable.LAKE.getParent(), "scratch-");
        PropertiesFile hudi = PropertiesFile.directoryCatalog(Files.createDirectory(folder.resolve("hudi")))
                .withWrites();
        HUDI_TWINS.forEach(name -> launcher.withCatalog(name, hudi));
        launcher.withCatalog(HUDI, hudi)
                .withCatalog(
                        ICEBERG,
                        IcebergCopy.catalog(folder, CODEC.toUpperCase(Locale.ROOT))
                                .with("iceberg.unique-table-location", "false"));
        return new Scratch(folder);
    }

    Path hudiFolder(String schema) {
        return folder.resolve("hudi").resolve(schema);
    }

    Path icebergFolder(String schema) {
        return folder.resolve("iceberg").resolve(schema);
    }
}
