/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.lock;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/** Passes connections on to a server on loopback, and can break one just after the server has accepted a PUT. */
final class LossyRelay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final AtomicBoolean armed = new AtomicBoolean();

    LossyRelay(int serverPort) throws IOException {
        Thread.startVirtualThread(() -> {
            try {
                while (!listener.isClosed()) {
                    relay(listener.accept(), new Socket(InetAddress.getLoopbackAddress(), serverPort));
                }
            } catch (IOException _) {
                // The relay has been closed.
            }
        });
    }

    URI endpoint() {
        return URI.create("http://127.0.0.1:" + listener.getLocalPort());
    }

    void loseNextAnswerToPut() {
        armed.set(true);
    }

    boolean hasLostIt() {
        return !armed.get();
    }

    private void relay(Socket client, Socket server) {
        AtomicBoolean put = new AtomicBoolean();
        copy(client, server, text -> {
            if (text.startsWith("PUT ") || text.startsWith("GET ")) {
                put.set(text.startsWith("PUT "));
            }
            return true;
        });
        copy(server, client, text -> !(put.get() && text.contains("HTTP/1.1 200") && armed.getAndSet(false)));
    }

    private static void copy(Socket from, Socket to, Predicate<String> passes) {
        Thread.startVirtualThread(() -> {
            byte[] buffer = new byte[8192];
            try (from;
                    to) {
                int length = from.getInputStream().read(buffer);
                while (length > 0 && passes.test(new String(buffer, 0, length, ISO_8859_1))) {
                    to.getOutputStream().write(buffer, 0, length);
                    length = from.getInputStream().read(buffer);
                }
            } catch (IOException _) {
                // One side has closed the connection.
            }
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
