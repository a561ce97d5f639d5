/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.demo;

import static java.util.Comparator.naturalOrder;

import io.hudinative.tools.project.Project;
import io.hudinative.tools.project.TemporaryFolder;
import io.hudinative.tools.server.PropertiesFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Two copies of the sample lake in a temporary folder. The one in the west lacks the last commit of trips. */
record LaggingReplica(Path folder) {
    /** The folder goes when this JVM exits. */
    static LaggingReplica create() throws IOException {
        LaggingReplica copies = new LaggingReplica(TemporaryFolder.create("hudi-regions-"));
        String newest = newestCommit(Project.SAMPLE_LAKE.resolve("rides/trips"));
        try (Stream<Path> files = Files.walk(Project.SAMPLE_LAKE)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                boolean late = file.getFileName().toString().contains(newest);
                for (String region : late ? List.of("east") : List.of("east", "west")) {
                    Path copy = copies.folder.resolve(region).resolve(Project.SAMPLE_LAKE.relativize(file));
                    Files.createDirectories(copy.getParent());
                    Files.copy(file, copy);
                }
            }
        }
        return copies;
    }

    PropertiesFile catalog() throws IOException {
        return PropertiesFile.directoryCatalog(folder)
                .with("hudi.catalog.warehouse", "local:///east")
                .with("hudi.region.locations", "east=local:///east,west=local:///west")
                .with("hudi.region.local", "west")
                .with("hudi.region.failover-enabled", "true")
                .with("hudi.region.retry-interval", "1s");
    }

    private static String newestCommit(Path table) throws IOException {
        try (Stream<Path> instants = Files.list(table.resolve(".hoodie/timeline"))) {
            return instants.map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(".deltacommit"))
                    .map(name -> name.substring(0, name.indexOf('_')))
                    .max(naturalOrder())
                    .orElseThrow();
        }
    }
}
