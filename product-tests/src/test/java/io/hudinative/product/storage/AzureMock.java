/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.storage;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.hudinative.tools.project.Programs;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.server.Ports;
import io.hudinative.tools.server.PropertiesFile;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/**
 * The calls of Azure's blob API that a reader makes, for a flat namespace, on loopback. It checks no signature. Trino
 * calls Azure on port 443 alone, so the mock is also a proxy that leads every connection to itself.
 */
final class AzureMock implements AutoCloseable {
    private static final String PASSWORD = "example";
    private static final String MODIFIED = "Thu, 01 Jan 2026 00:00:00 GMT";

    private final Bucket bucket;
    private final Path keyStore;
    private final ServerSocket proxy = new ServerSocket(0, 0, Ports.LOOPBACK);
    private final HttpsServer server =
            HttpsServer.create(new InetSocketAddress(Ports.LOOPBACK, 0), 0, "/", this::handle);

    AzureMock(Bucket bucket, Path home) throws IOException, InterruptedException, GeneralSecurityException {
        this.bucket = bucket;
        keyStore = home.resolve("azure.p12");
        Programs.run(
                "making a certificate",
                new ProcessBuilder(
                        Project.jdkTool("keytool"),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=localhost",
                        "-ext",
                        "san=dns:example.blob.localhost,dns:example.dfs.localhost",
                        "-keystore",
                        keyStore.toString(),
                        "-storepass",
                        PASSWORD));
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(keyStore.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        server.start();
        inBackground(() -> {
            while (!proxy.isClosed()) {
                Socket client = proxy.accept();
                inBackground(() -> tunnel(client));
            }
        });
    }

    PropertiesFile catalog() {
        return PropertiesFile.EMPTY
                .with("connector.name", "hudi_native")
                .with("hudi.catalog.type", "directory")
                .with("hudi.catalog.warehouse", "abfs://lake@example.dfs.localhost/")
                .with("fs.azure.enabled", "true")
                .with("azure.endpoint", "localhost")
                .with("azure.auth-type", "ACCESS_KEY")
                .with("azure.access-key", "ZXhhbXBsZQ==");
    }

    /** Returns the JVM options that direct a server's Azure client to this mock, and make it trust the certificate. */
    String[] jvmOptions() {
        return new String[] {
            "-Dhttps.proxyHost=" + Ports.LOOPBACK.getHostAddress(),
            "-Dhttps.proxyPort=" + proxy.getLocalPort(),
            "-Djavax.net.ssl.trustStore=" + keyStore,
            "-Djavax.net.ssl.trustStorePassword=" + PASSWORD
        };
    }

    private void tunnel(Socket client) throws IOException {
        try (client;
                Socket target = new Socket(Ports.LOOPBACK, server.getAddress().getPort())) {
            BufferedReader request = new BufferedReader(new InputStreamReader(client.getInputStream(), US_ASCII));
            if (request.lines().anyMatch(String::isEmpty)) {
                client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(US_ASCII));
                inBackground(() -> client.getInputStream().transferTo(target.getOutputStream()));
                target.getInputStream().transferTo(client.getOutputStream());
            }
        }
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Map<String, String> parameters = Bucket.parameters(exchange);
            String key = exchange.getRequestURI().getPath().replaceFirst("^/lake/*", "");
            Headers headers = exchange.getResponseHeaders();
            if ("getAccessControl".equals(parameters.get("action"))) {
                headers.set("x-ms-error-code", "HierarchicalNamespaceNotEnabled");
                exchange.sendResponseHeaders(400, -1);
            } else if ("list".equals(parameters.get("comp"))) {
                Bucket.reply(exchange, 200, "application/xml", list(parameters));
            } else if ("container".equals(parameters.get("restype"))) {
                exchange.sendResponseHeaders(200, -1);
            } else if (!bucket.has(key)) {
                headers.set("x-ms-error-code", "BlobNotFound");
                exchange.sendResponseHeaders(404, -1);
            } else {
                headers.set("ETag", "\"1\"");
                headers.set("Last-Modified", MODIFIED);
                if (exchange.getRequestMethod().equals("HEAD")) {
                    headers.set("Content-Length", String.valueOf(bucket.size(key)));
                    exchange.sendResponseHeaders(200, -1);
                } else {
                    bucket.send(exchange, key, "x-ms-range");
                }
            }
        }
    }

    private String list(Map<String, String> parameters) throws IOException {
        StringBuilder blobs = new StringBuilder();
        for (String key : bucket.list(parameters.getOrDefault("prefix", ""), parameters.containsKey("delimiter"))) {
            if (key.endsWith("/")) {
                blobs.append("<BlobPrefix><Name>%s</Name></BlobPrefix>".formatted(key));
            } else if (key.compareTo(parameters.getOrDefault("startFrom", "")) >= 0) {
                blobs.append("""
                        <Blob><Name>%s</Name><Properties>
                        <Last-Modified>%s</Last-Modified><Content-Length>%d</Content-Length>
                        </Properties></Blob>""".formatted(key, MODIFIED, bucket.size(key)));
            }
        }
        return "<EnumerationResults><Blobs>%s</Blobs></EnumerationResults>".formatted(blobs);
    }

    private interface SocketWork {
        void run() throws IOException;
    }

    private static void inBackground(SocketWork work) {
        Thread.startVirtualThread(() -> {
            try {
                work.run();
            } catch (IOException _) {
                // One side has closed its socket, which is how all this work ends.
            }
        });
    }

    @Override
    public void close() throws IOException {
        proxy.close();
        server.stop(0);
    }
}
