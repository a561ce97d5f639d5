/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.storage;

import static java.util.stream.Collectors.joining;

import io.hudinative.tools.project.MavenClassPath;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.server.Ports;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Hadoop's minicluster in a process of its own. */
final class HdfsCluster implements AutoCloseable {
    private static final Path SOURCES = Project.ROOT.resolve("product-tests/src/hdfs");
    private static final MavenClassPath HADOOP = new MavenClassPath(
            "minicluster", SOURCES.resolve("pom.xml"), Project.ROOT.resolve("product-tests/target/hdfs"), List.of());

    private final int port = Ports.anyFree();
    private final SteppedProgram program;

    /** Starts the cluster, and returns once it takes requests. */
    HdfsCluster(Path home) throws IOException, InterruptedException {
        program = new SteppedProgram(
                new ProcessBuilder(
                                Project.jdkTool("java"),
                                "-Xmx1g",
                                "-XX:+UseSerialGC",
                                "-XX:TieredStopAtLevel=1",
                                "-cp",
                                HADOOP.jars().stream().map(Path::toString).collect(joining(File.pathSeparator)),
                                SOURCES.resolve("java/io/hudinative/product/hdfs/MiniCluster.java")
                                        .toString(),
                                String.valueOf(port))
                        .directory(home.toFile()),
                home.resolve("hdfs.log"),
                "minicluster: ready");
        awaitReady();
    }

    String uri() {
        return "hdfs://%s:%d".formatted(Ports.LOOPBACK.getHostAddress(), port);
    }

    /** Copies a folder to a local path that does not exist yet. */
    void download(String folder, Path target) throws IOException, InterruptedException {
        Files.createDirectories(target.getParent());
        program.proceed(String.join("\t", "-get", folder, target.toString()));
        awaitReady();
    }

    /** Returns the permission bits of a path, in octal. */
    String mode(String path) throws IOException, InterruptedException {
        program.proceed(String.join("\t", "-stat", "mode=%a", path));
        awaitReady();
        return program.output().replaceFirst("(?s).*mode=(\\d+).*", "$1");
    }

    private void awaitReady() throws IOException, InterruptedException {
        if (!program.awaitStep()) {
            throw new IOException("The minicluster stopped: " + program.output());
        }
    }

    void kill() {
        program.close();
    }

    @Override
    public void close() {
        kill();
    }
}
