/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.region;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.hudinative.tools.project.CommandFailure;
import io.hudinative.tools.project.MavenClassPath;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.server.Ports;
import io.hudinative.tools.server.PropertiesFile;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** S3Proxy in a process of its own, with a local folder as its one bucket. */
public final class S3Server implements Closeable {
    public static final String ACCESS_KEY = "example-key";
    public static final String SECRET_KEY = "example-secret";

    private static final Duration START_TIMEOUT = Duration.ofMinutes(3);
    private static final MavenClassPath S3_PROXY = new MavenClassPath(
            "s3proxy",
            Project.ROOT.resolve("tools/src/s3/pom.xml"),
            Project.ROOT.resolve("tools/target/s3"),
            List.of());

    private final Path home = Files.createTempDirectory("s3-server-");
    private final int port = Ports.anyFree();
    private volatile Optional<Process> process = Optional.empty();

    public S3Server(String bucket, Path folder) throws IOException {
        Path buckets = Files.createDirectory(home.resolve("buckets"));
        Files.createSymbolicLink(buckets.resolve(bucket), folder.toAbsolutePath());
        Files.writeString(home.resolve("s3proxy.conf"), """
                s3proxy.endpoint=http://%s:%d
                s3proxy.authorization=aws-v2-or-v4
                s3proxy.identity=%s
                s3proxy.credential=%s
                s3proxy.ignore-unknown-headers=true
                jclouds.provider=filesystem
                jclouds.filesystem.basedir=buckets
                """.formatted(
                        Ports.LOOPBACK.getHostAddress(), port, ACCESS_KEY, SECRET_KEY));
        // By default S3Proxy logs each step of each request, which takes longer than serving it.
        Files.writeString(home.resolve("logback.xml"), """
                <configuration>
                  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
                    <encoder><pattern>%level %logger %message%n</pattern></encoder>
                  </appender>
                  <root level="info"><appender-ref ref="console"/></root>
                </configuration>
                """);
        Runtime.getRuntime().addShutdownHook(new Thread(this::kill));
    }

    /** Returns a catalog of this connector whose warehouse is a bucket, reached through the link. */
    public static PropertiesFile directoryCatalog(String bucket, NetworkLink link) {
        return PropertiesFile.EMPTY
                .with("connector.name", "hudi_native")
                .with("hudi.catalog.type", "directory")
                .with("hudi.catalog.warehouse", "s3://" + bucket + "/")
                .with("fs.s3.enabled", "true")
                .with("s3.region", "us-east-1")
                .with("s3.endpoint", link.endpoint())
                .with("s3.path-style-access", "true")
                .with("s3.aws-access-key", ACCESS_KEY)
                .with("s3.aws-secret-key", SECRET_KEY)
                .with("s3.max-error-retries", "2");
    }

    public int port() {
        return port;
    }

    /** Starts the server, and returns once it takes requests. After a kill, it comes back at the same port. */
    public void start() throws IOException, InterruptedException {
        Path log = home.resolve("server.log");
        ProcessBuilder command = new ProcessBuilder(
                        Project.jdkTool("java"),
                        "-Xmx512m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-Dlogback.configurationFile=logback.xml",
                        "-cp",
                        S3_PROXY.jars().stream().map(Path::toString).collect(joining(File.pathSeparator)),
                        "org.gaul.s3proxy.Main",
                        "--properties",
                        "s3proxy.conf")
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        command.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        Process started = command.start();
        process = Optional.of(started);
        Instant deadline = Instant.now().plus(START_TIMEOUT);
        while (!Files.readString(log, ISO_8859_1).contains("Started Server")) {
            if (started.waitFor(Duration.ofMillis(100)) || Instant.now().isAfter(deadline)) {
                throw new CommandFailure("S3Proxy did not start: " + Files.readString(log, ISO_8859_1));
            }
        }
    }

    public boolean running() {
        return process.filter(Process::isAlive).isPresent();
    }

    public void kill() {
        process.ifPresent(running -> running.destroyForcibly().onExit().join());
    }

    @Override
    public void close() throws IOException {
        kill();
        // This removes the link to the bucket's folder, and does not follow it.
        MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
    }
}
