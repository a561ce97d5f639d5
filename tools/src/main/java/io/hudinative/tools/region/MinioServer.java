/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.region;

import static java.util.Objects.requireNonNullElse;

import io.hudinative.tools.project.CommandFailure;
import io.hudinative.tools.server.Ports;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** MinIO on loopback, with empty buckets and the keys of {@link S3Server}. Unlike S3Proxy, it obeys the conditions of a write. */
public final class MinioServer implements Closeable {
    public static final String HOW_TO_INSTALL = "put minio on the PATH, or set MINIO to the program";

    private static final Duration START_TIMEOUT = Duration.ofMinutes(1);

    private final int port = Ports.anyFree();
    private final Process process;

    /** Returns once the server takes requests. It keeps all its files below {@code home}. */
    public MinioServer(Path home, List<String> buckets) throws IOException, InterruptedException {
        Path program = program().orElseThrow(() -> new CommandFailure("MinIO not found: " + HOW_TO_INSTALL));
        // At its first start, MinIO takes each folder of its drive for a bucket.
        for (String bucket : buckets) {
            Files.createDirectories(home.resolve("data").resolve(bucket));
        }
        Path log = home.resolve("server.log");
        ProcessBuilder command = new ProcessBuilder(
                        program.toString(),
                        "server",
                        "--quiet",
                        "--address",
                        address(),
                        "--certs-dir",
                        home.resolve("certs").toString(),
                        home.resolve("data").toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        command.environment().clear();
        command.environment()
                .putAll(Map.of(
                        "HOME",
                        home.toString(),
                        "MINIO_ROOT_USER",
                        S3Server.ACCESS_KEY,
                        "MINIO_ROOT_PASSWORD",
                        S3Server.SECRET_KEY,
                        "MINIO_BROWSER",
                        "off",
                        "MINIO_UPDATE",
                        "off",
                        "MINIO_CALLHOME_ENABLE",
                        "off"));
        process = command.start();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        Instant deadline = Instant.now().plus(START_TIMEOUT);
        while (!ready()) {
            if (process.waitFor(Duration.ofMillis(100)) || Instant.now().isAfter(deadline)) {
                throw new CommandFailure("MinIO did not start: " + Files.readString(log));
            }
        }
    }

    /** Returns the program that the variable MINIO or the PATH names. */
    public static Optional<Path> program() {
        Stream<Path> onPath = Stream.of(
                        requireNonNullElse(System.getenv("PATH"), "").split(File.pathSeparator))
                .map(folder -> Path.of(folder, "minio"));
        return Optional.ofNullable(System.getenv("MINIO"))
                .map(Path::of)
                .or(() -> onPath.filter(Files::isExecutable).findFirst())
                .filter(Files::isExecutable);
    }

    public int port() {
        return port;
    }

    private String address() {
        return Ports.LOOPBACK.getHostAddress() + ":" + port;
    }

    private boolean ready() {
        try {
            HttpURLConnection request = (HttpURLConnection) URI.create("http://" + address() + "/minio/health/cluster")
                    .toURL()
                    .openConnection(Proxy.NO_PROXY);
            request.setReadTimeout(1000);
            return request.getResponseCode() == HttpURLConnection.HTTP_OK;
        } catch (IOException _) {
            return false;
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
