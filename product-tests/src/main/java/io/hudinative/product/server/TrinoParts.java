/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.server;

import io.hudinative.product.project.MavenClassPath;
import io.hudinative.product.project.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The jars of Trino's server, CLI and plugins. Maven fetches each part when it is first needed. */
final class TrinoParts {
    private static final Path POM = Project.ROOT.resolve("product-tests/src/trino/pom.xml");
    private static final Path CLASS_PATHS = Project.ROOT.resolve("product-tests/target/trino-" + Project.TRINO_VERSION);

    private TrinoParts() {}

    /** The jars of io.trino:{@code artifact} and of all that it needs at run time. */
    static List<Path> jars(String artifact) throws IOException, InterruptedException {
        return new MavenClassPath(
                        artifact,
                        POM,
                        CLASS_PATHS,
                        List.of("part=" + artifact, "trino.version=" + Project.TRINO_VERSION))
                .jars();
    }
}
