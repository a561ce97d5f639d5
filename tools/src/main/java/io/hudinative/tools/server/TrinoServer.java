/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.hudinative.tools.project.CommandFailure;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.result.Rows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A Trino process and its temporary folder. Both go when this is closed, or when this JVM exits. */
public final class TrinoServer implements AutoCloseable {
    public static final String USER = "hudi";

    private static final Duration START_TIMEOUT = Duration.ofMinutes(5);
    private static final Path KEPT_LOG = Project.ROOT.resolve("tools/target/last-server.log");

    private final Path home;
    private final URI uri;
    private volatile Optional<Process> process = Optional.empty();
    private volatile boolean closed;

    TrinoServer(Path home, int port) {
        this.home = home;
        this.uri = URI.create("http://%s:%d".formatted(Ports.LOOPBACK.getHostAddress(), port));
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    public URI uri() {
        return uri;
    }

    public String jdbcUrl(String catalog) {
        return "jdbc:trino://%s/%s?user=%s".formatted(uri.getAuthority(), catalog, USER);
    }

    public Connection connect(String catalog) throws SQLException {
        return DriverManager.getConnection(jdbcUrl(catalog));
    }

    public Rows query(String catalog, String sql) throws SQLException {
        return queryAs(USER, catalog, sql);
    }

    public Rows queryAs(String user, String catalog, String sql) throws SQLException {
        try (Connection connection =
                DriverManager.getConnection("jdbc:trino://%s/%s".formatted(uri.getAuthority(), catalog), user, null)) {
            return Rows.query(connection, sql);
        }
    }

    /** Empties the connector's own caches. */
    public void flushCaches(String catalog) throws SQLException {
        try (Connection connection = connect(catalog);
                Statement statement = connection.createStatement()) {
            statement.execute("CALL system.flush_caches()");
        }
    }

    public long pid() {
        return process.orElseThrow().pid();
    }

    public Path log() {
        return home.resolve("server.log");
    }

    /** Returns once the server is closed, and fails if it stops by itself. */
    public void awaitClose() throws InterruptedException {
        process.orElseThrow().waitFor();
        if (!closed) {
            requireRunning();
        }
    }

    public void requireRunning() {
        Process started = process.orElseThrow();
        if (!started.isAlive()) {
            throw new CommandFailure(
                    "Trino stopped with exit status %d; its log is %s".formatted(started.exitValue(), KEPT_LOG));
        }
    }

    Path home() {
        return home;
    }

    void start(ProcessBuilder builder) throws IOException, InterruptedException {
        Process started = builder.directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log().toFile())
                .start();
        process = Optional.of(started);
        Instant deadline = Instant.now().plus(START_TIMEOUT);
        while (readLog().stream().noneMatch(line -> line.contains("SERVER STARTED"))) {
            if (started.waitFor(Duration.ofMillis(200))) {
                throw new CommandFailure("Trino did not start (%s); its log is %s".formatted(reasonInLog(), KEPT_LOG));
            }
            if (Instant.now().isAfter(deadline)) {
                throw new CommandFailure("Trino did not start in %d minutes; its log is %s"
                        .formatted(START_TIMEOUT.toMinutes(), KEPT_LOG));
            }
        }
    }

    /** The first numbered configuration error, or else the first error, or else the JVM's last words. */
    private String reasonInLog() throws IOException {
        List<String> lines = readLog();
        return lines.stream()
                .filter(line -> line.startsWith("1) "))
                .findFirst()
                .or(() -> lines.stream()
                        .filter(line -> line.contains("\tERROR\t"))
                        .findFirst())
                .map(line -> line.substring(line.lastIndexOf('\t') + 1))
                .orElse(lines.isEmpty() ? "it printed nothing" : lines.getLast());
    }

    private synchronized List<String> readLog() throws IOException {
        // The server may be in the middle of a character, which Files.readAllLines would refuse.
        return closed ? List.of() : MoreFiles.asCharSource(log(), UTF_8).readLines();
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        // A write that this cuts short leaves no row, and a later write rolls it back.
        process.ifPresent(running -> running.destroyForcibly().onExit().join());
        try {
            if (Files.exists(log())) {
                Files.copy(log(), KEPT_LOG, StandardCopyOption.REPLACE_EXISTING);
            }
            MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
