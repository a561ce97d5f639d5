/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.server;

import com.google.common.base.Splitter;
import io.hudinative.product.project.CommandFailure;
import io.hudinative.product.project.Programs;
import io.hudinative.product.project.Project;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** The jars of Trino's server, CLI and plugins. Maven fetches each part when it is first needed. */
final class TrinoParts {
    private static final Path POM = Project.ROOT.resolve("product-tests/src/trino/pom.xml");
    private static final Path CLASS_PATHS = Project.ROOT.resolve("product-tests/target/trino-" + Project.TRINO_VERSION);

    private TrinoParts() {}

    /** The jars of io.trino:{@code artifact} and of all that it needs at run time. */
    static List<Path> jars(String artifact) throws IOException, InterruptedException {
        Path classPath = CLASS_PATHS.resolve(artifact + ".classpath");
        if (!isCurrent(classPath)) {
            resolve(artifact, classPath);
        }
        return read(classPath);
    }

    private static boolean isCurrent(Path classPath) throws IOException {
        return Files.exists(classPath)
                && Files.getLastModifiedTime(classPath).compareTo(Files.getLastModifiedTime(POM)) > 0
                && read(classPath).stream().allMatch(Files::exists);
    }

    private static List<Path> read(Path classPath) throws IOException {
        return Splitter.on(File.pathSeparatorChar)
                .splitToStream(Files.readString(classPath))
                .map(Path::of)
                .toList();
    }

    private static void resolve(String artifact, Path classPath) throws IOException, InterruptedException {
        System.err.println("Fetching " + artifact + " from Maven Central (once)");
        Files.createDirectories(CLASS_PATHS);
        Path log = CLASS_PATHS.resolve(artifact + ".log");
        Path staged = Files.createTempFile(CLASS_PATHS, artifact, ".tmp");
        ProcessBuilder maven = new ProcessBuilder(
                        "mvn",
                        "--batch-mode",
                        "--file",
                        POM.toString(),
                        "dependency:build-classpath",
                        "-DincludeScope=runtime",
                        "-Dpart=" + artifact,
                        "-Dtrino.version=" + Project.TRINO_VERSION,
                        "-Dmdep.outputFile=" + staged)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        maven.environment().put("JAVA_HOME", System.getProperty("java.home"));
        if (Programs.exitStatus(maven) != 0) {
            throw new CommandFailure("Maven could not fetch %s; its log is %s".formatted(artifact, log));
        }
        Files.move(staged, classPath, StandardCopyOption.ATOMIC_MOVE);
    }
}
