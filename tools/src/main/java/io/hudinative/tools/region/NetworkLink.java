/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.region;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Comparator.comparingLong;

import io.hudinative.tools.server.Ports;
import java.io.Closeable;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A proxy on loopback that stands for the network to one S3 server. It counts, and can delay, hang and cut. */
public final class NetworkLink implements Closeable {
    private static final Pattern REQUEST = Pattern.compile("^(GET|HEAD|PUT|POST|DELETE) (\\S+) HTTP/");
    /** Matches the paths of base and log files, including those of the metadata table. */
    private static final Pattern DATA_PATH =
            Pattern.compile("(?!.*/history/)[^?]*(\\.parquet|\\.hfile|\\.log\\.[^/?]*)");

    private final ServerSocket listener = new ServerSocket(0, 200, Ports.LOOPBACK);
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final int serverPort;
    private final List<Request> requests = Collections.synchronizedList(new ArrayList<>());
    private final List<Exchange> exchanges = Collections.synchronizedList(new ArrayList<>());
    private final AtomicLong dataBytes = new AtomicLong();
    private final AtomicReference<Runnable> trigger = new AtomicReference<>();
    private volatile Duration delay = Duration.ZERO;
    private volatile State state = State.OPEN;

    /** @param target the path and the query */
    public record Request(String method, String target) {
        /** Returns whether the request fetches bytes of a base or log file outside the metadata table. */
        public boolean readsData() {
            return method.equals("GET") && DATA_PATH.matcher(target).matches() && !target.contains("/.hoodie/");
        }
    }

    /** @param endNanos when the last bytes of the response so far passed */
    private record Exchange(String target, long startNanos, AtomicLong endNanos) {
        Exchange(String target) {
            this(target, System.nanoTime(), new AtomicLong(Long.MAX_VALUE));
        }
    }

    public enum State {
        OPEN,
        /** Connections stay open, and nothing arrives. */
        HANGING,
        /** Connections are closed as soon as they carry anything. */
        CUT
    }

    public NetworkLink(int serverPort) throws IOException {
        this.serverPort = serverPort;
        threads.execute(this::accept);
    }

    public String endpoint() {
        return "http://%s:%d".formatted(Ports.LOOPBACK.getHostAddress(), listener.getLocalPort());
    }

    /** Sets the delay that is added to each request. */
    public void setDelay(Duration delay) {
        this.delay = delay;
    }

    public void setState(State state) {
        this.state = state;
    }

    /** Runs once, when a part of a response for one of the table's base files has passed and the rest has not. */
    public void midwayThroughNextBaseFile(Runnable action) {
        trigger.set(action);
    }

    public long requests() {
        return requests.size();
    }

    /** Returns the requests in the order of their arrival, without the first {@code skipped}. */
    public List<Request> requestsAfter(long skipped) {
        return List.copyOf(requests).stream().skip(skipped).toList();
    }

    /** The longest chain of those requests of which each began after the one before it had ended. */
    public int depthAfter(long skipped) {
        int depth = 0;
        long free = Long.MIN_VALUE;
        for (Exchange exchange : List.copyOf(exchanges).stream()
                .skip(skipped)
                .sorted(comparingLong(done -> done.endNanos().get()))
                .toList()) {
            if (exchange.startNanos() >= free) {
                depth++;
                free = exchange.endNanos().get();
            }
        }
        return depth;
    }

    /** Returns the bytes sent in response to requests for base and log files. */
    public long dataBytes() {
        return dataBytes.get();
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                threads.execute(() -> serve(client));
            }
        } catch (IOException _) {
            threads.shutdownNow();
        }
    }

    private void serve(Socket client) {
        try (client;
                Socket server = new Socket(Ports.LOOPBACK, serverPort)) {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            AtomicReference<Exchange> current = new AtomicReference<>(new Exchange(""));
            // When either direction ends, both sockets are closed, which ends the other.
            threads.invokeAny(List.of(
                    () -> forwardRequests(client, server, current), () -> forwardResponses(server, client, current)));
        } catch (IOException | ExecutionException | RejectedExecutionException _) {
            // To the client this is a connection that was cut.
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    /** A client sends a request only when it has the last response, so each request begins a read. */
    private Socket forwardRequests(Socket client, Socket server, AtomicReference<Exchange> current)
            throws InterruptedException {
        byte[] buffer = new byte[16 << 10];
        try {
            for (int count = client.getInputStream().read(buffer);
                    count > 0;
                    count = client.getInputStream().read(buffer)) {
                Matcher request = REQUEST.matcher(new String(buffer, 0, count, ISO_8859_1));
                if (request.find()) {
                    current.set(new Exchange(request.group(2)));
                    exchanges.add(current.get());
                    requests.add(new Request(request.group(1), request.group(2)));
                    Thread.sleep(delay);
                }
                pass(server, buffer, 0, count);
            }
        } catch (IOException _) {
            // The caller closes both ends.
        }
        return client;
    }

    private Socket forwardResponses(Socket server, Socket client, AtomicReference<Exchange> current)
            throws InterruptedException {
        byte[] buffer = new byte[256 << 10];
        try {
            for (int count = server.getInputStream().read(buffer);
                    count > 0;
                    count = server.getInputStream().read(buffer)) {
                current.get().endNanos().set(System.nanoTime());
                boolean data = DATA_PATH.matcher(current.get().target()).matches();
                dataBytes.addAndGet(data ? count : 0);
                // Anything this long is more than a header.
                Runnable action = data && count > 2000 && current.get().target().endsWith(".parquet")
                        ? trigger.getAndSet(null)
                        : null;
                int sent = action == null ? 0 : count / 2;
                if (action != null) {
                    pass(client, buffer, 0, sent);
                    action.run();
                }
                pass(client, buffer, sent, count - sent);
            }
        } catch (IOException _) {
            // The caller closes both ends.
        }
        return server;
    }

    private void pass(Socket target, byte[] buffer, int offset, int count) throws IOException, InterruptedException {
        while (state == State.HANGING) {
            Thread.sleep(20);
        }
        if (state == State.CUT) {
            throw new IOException("The link is cut");
        }
        target.getOutputStream().write(buffer, offset, count);
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
