/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.testing;

import static java.util.Objects.requireNonNullElse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** MinIO on loopback with one empty bucket. Unlike S3Proxy, it obeys the conditions of a write. */
public final class MinioServer implements AutoCloseable {
    public static final String BUCKET = "lake";

    private static final String ACCESS_KEY = "example";
    private static final String SECRET_KEY = "example-secret";
    private static final Duration START_TIMEOUT = Duration.ofMinutes(1);

    private final Path home;
    private final URI endpoint;
    private final Process process;
    private final S3Client client;

    /** Starts the program that the variable MINIO or the PATH names, and skips the calling test if there is none. */
    public MinioServer() throws IOException, InterruptedException {
        Optional<Path> program = program();
        assumeTrue(program.isPresent(), "This test needs MinIO: put minio on the PATH, or set MINIO to the program");
        home = Files.createTempDirectory("minio-");
        endpoint = URI.create("http://127.0.0.1:" + freePort());
        ProcessBuilder command = new ProcessBuilder(
                        program.get().toString(),
                        "server",
                        "--quiet",
                        "--address",
                        endpoint.getAuthority(),
                        "--certs-dir",
                        home.resolve("certs").toString(),
                        home.resolve("data").toString())
                .redirectErrorStream(true)
                .redirectOutput(home.resolve("log").toFile());
        command.environment().clear();
        command.environment()
                .putAll(Map.of(
                        "HOME",
                        home.toString(),
                        "MINIO_ROOT_USER",
                        ACCESS_KEY,
                        "MINIO_ROOT_PASSWORD",
                        SECRET_KEY,
                        "MINIO_BROWSER",
                        "off",
                        "MINIO_UPDATE",
                        "off",
                        "MINIO_CALLHOME_ENABLE",
                        "off"));
        process = command.start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        client = S3Client.builder()
                .endpointOverride(endpoint)
                .region(Region.US_EAST_1)
                .forcePathStyle(true)
                .credentialsProvider(
                        StaticCredentialsProvider.create(AwsBasicCredentials.create(ACCESS_KEY, SECRET_KEY)))
                .build();
        awaitStart();
        client.createBucket(request -> request.bucket(BUCKET));
    }

    private static Optional<Path> program() {
        Stream<Path> onPath = Stream.of(
                        requireNonNullElse(System.getenv("PATH"), "").split(File.pathSeparator))
                .map(folder -> Path.of(folder, "minio"));
        return Optional.ofNullable(System.getenv("MINIO"))
                .map(Path::of)
                .or(() -> onPath.filter(Files::isExecutable).findFirst());
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private void awaitStart() throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(START_TIMEOUT);
        while (true) {
            try {
                client.listBuckets();
                return;
            } catch (SdkException e) {
                if (!process.isAlive() || Instant.now().isAfter(deadline)) {
                    String log = Files.readString(home.resolve("log"));
                    close();
                    throw new IOException("MinIO did not start: " + log, e);
                }
                Thread.sleep(100);
            }
        }
    }

    public URI endpoint() {
        return endpoint;
    }

    /** Returns a client that reads and changes the bucket behind Trino's back. */
    public S3Client client() {
        return client;
    }

    /** Returns the properties that give a catalog this store as {@code s3://}. */
    public Map<String, String> catalogProperties() {
        return catalogProperties(endpoint);
    }

    /** Returns the same properties for another endpoint, such as a proxy that injects faults. */
    public static Map<String, String> catalogProperties(URI endpoint) {
        return Map.of(
                "fs.s3.enabled",
                "true",
                "s3.endpoint",
                endpoint.toString(),
                "s3.region",
                Region.US_EAST_1.id(),
                "s3.path-style-access",
                "true",
                "s3.aws-access-key",
                ACCESS_KEY,
                "s3.aws-secret-key",
                SECRET_KEY);
    }

    @Override
    public void close() throws IOException {
        client.close();
        process.destroyForcibly().onExit().join();
        MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
    }
}
