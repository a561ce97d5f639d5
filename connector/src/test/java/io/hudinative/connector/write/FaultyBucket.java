/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.write;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static io.airlift.slice.Slices.utf8Slice;
import static io.airlift.slice.Slices.wrappedBuffer;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.util.concurrent.Uninterruptibles;
import io.airlift.slice.Slice;
import io.hudinative.connector.testing.MinioServer;
import io.hudinative.connector.testing.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.S3Object;

/** MinIO behind a relay on loopback, which breaks the connection of a request that is to fail. */
final class FaultyBucket implements FaultyLake, AutoCloseable {
    private static final Pattern REQUEST = Pattern.compile("(GET|HEAD|PUT|POST|DELETE) /");
    private static final Duration QUIET = Duration.ofMillis(50);

    private final MinioServer minio = new MinioServer();
    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final Map<String, Slice> byTag = new HashMap<>();
    private final Warehouse shop;
    private volatile Fault fault = Fault.none();

    FaultyBucket() throws Exception {
        Thread.startVirtualThread(() -> {
            try {
                while (!listener.isClosed()) {
                    relay(
                            listener.accept(),
                            new Socket(
                                    InetAddress.getLoopbackAddress(),
                                    minio.endpoint().getPort()));
                }
            } catch (IOException _) {
                // The relay has been closed.
            }
        });
        Map<String, String> properties =
                new HashMap<>(MinioServer.catalogProperties(URI.create("http://127.0.0.1:" + listener.getLocalPort())));
        properties.putAll(Map.of(
                "s3.max-error-retries",
                "1",
                "hudi.catalog.warehouse",
                "s3://lake/east",
                "hudi.writes.lock-timeout",
                "200ms"));
        shop = Warehouse.of("swept_s3", properties);
    }

    private void relay(Socket client, Socket server) throws IOException {
        client.setTcpNoDelay(true);
        server.setTcpNoDelay(true);
        AtomicBoolean losesAnswer = new AtomicBoolean();
        copy(client, server, text -> {
            Matcher request = REQUEST.matcher(text);
            Fault.Outcome outcome =
                    request.lookingAt() ? fault.next(!request.group(1).matches("GET|HEAD")) : Fault.Outcome.WORKS;
            losesAnswer.compareAndSet(false, outcome == Fault.Outcome.LOSES_ANSWER);
            return outcome != Fault.Outcome.FAILS;
        });
        copy(server, client, text -> !losesAnswer.get() || text.startsWith("HTTP/1.1 100"));
    }

    private static void copy(Socket from, Socket to, Predicate<String> passes) {
        Thread.startVirtualThread(() -> {
            byte[] buffer = new byte[1 << 16];
            try (from;
                    to) {
                for (int length = from.getInputStream().read(buffer);
                        length > 0 && passes.test(new String(buffer, 0, length, ISO_8859_1));
                        length = from.getInputStream().read(buffer)) {
                    to.getOutputStream().write(buffer, 0, length);
                }
            } catch (IOException _) {
                // One side has closed the connection.
            }
        });
    }

    @Override
    public Warehouse shop() {
        return shop;
    }

    @Override
    public void run(String sql, Fault next) {
        fault = next;
        try {
            shop.run(sql);
        } finally {
            // The relay cannot tell whose a request is, so the fault lasts until the statement's threads have given up.
            for (int seen = -1; seen != next.calls(false); Uninterruptibles.sleepUninterruptibly(QUIET)) {
                seen = next.calls(false);
            }
            fault = Fault.none();
        }
    }

    @Override
    public Map<String, Slice> contents(String folder) {
        return objects(folder).stream()
                .collect(toImmutableMap(
                        S3Object::key, object -> byTag.computeIfAbsent(object.eTag(), _ -> read(object.key()))));
    }

    @Override
    public void delete(String key) {
        minio.client()
                .deleteObject(request -> request.bucket(MinioServer.BUCKET).key(key));
    }

    @Override
    public void letTimePass(String folder) {
        String past = Instant.now().minusSeconds(600).toString();
        contents(folder).forEach((key, content) -> {
            if (key.endsWith("table_lock.json")) {
                put(key, utf8Slice(content.toStringUtf8().replaceFirst("\"validUntil\":\\d+", "\"validUntil\":1")));
            } else if (FaultyLake.showsLife(key)) {
                // MinIO takes an object's time from this header, as it does when it replicates.
                minio.client()
                        .putObject(
                                request -> request.bucket(MinioServer.BUCKET)
                                        .key(key)
                                        .overrideConfiguration(call -> call.putHeader("X-Minio-Source-Mtime", past)),
                                RequestBody.fromBytes(content.getBytes()));
            }
        });
    }

    private List<S3Object> objects(String folder) {
        return minio
                .client()
                .listObjectsV2Paginator(
                        request -> request.bucket(MinioServer.BUCKET).prefix(folder + "/"))
                .contents()
                .stream()
                .toList();
    }

    private Slice read(String key) {
        return wrappedBuffer(minio.client()
                .getObjectAsBytes(request -> request.bucket(MinioServer.BUCKET).key(key))
                .asByteArray());
    }

    @Override
    public void put(String key, Slice content) {
        minio.client()
                .putObject(
                        request -> request.bucket(MinioServer.BUCKET).key(key),
                        RequestBody.fromBytes(content.getBytes()));
    }

    @Override
    public void close() {
        try (minio) {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
