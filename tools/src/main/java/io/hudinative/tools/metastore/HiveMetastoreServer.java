/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.metastore;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.hudinative.tools.project.CommandFailure;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.server.PropertiesFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A Hive metastore in a process of its own, with Hudi's Hive sync and Spark SQL to fill it. It needs a JDK 17. */
public final class HiveMetastoreServer implements Closeable {
    private final Path home = Files.createTempDirectory("hive-metastore-");
    private final Path log = home.resolve("server.log");
    private final Process process;
    private final String uri;

    /** Returns once it takes requests. The process ends with its input, and so cannot outlive this one. */
    public HiveMetastoreServer() throws IOException {
        System.err.println("Starting a Hive metastore");
        process = new ProcessBuilder(Project.script("spark-oracle"), "metastore", home.toString())
                .redirectError(log.toFile())
                .start();
        uri = reply("start");
    }

    /** A catalog of any connector on this metastore, whose tables are local folders. */
    public PropertiesFile catalog(String connector) {
        return PropertiesFile.EMPTY
                .with("connector.name", connector)
                .with("hive.metastore.uri", uri)
                .with("fs.local.enabled", "true")
                .with("local.location", "/");
    }

    /** Runs Hudi's HiveSyncTool, with any further settings as key=value. */
    public void sync(String schema, String table, Path folder, String... settings) throws IOException {
        run(Stream.concat(Stream.of("sync", schema, table, location(folder)), Stream.of(settings))
                .toList());
    }

    /** Repeats a table's entry, without its partitions, for a copy of its folder. That is far quicker than a sync. */
    public void copyEntry(String schema, String original, String name, Path folder) throws IOException {
        run(List.of("copy", schema, original, name, location(folder)));
    }

    /** Drops a partition, such as "region=north", from the metastore alone, as if no sync had followed its write. */
    public void forgetPartition(String schema, String table, String partition) throws IOException {
        run(List.of("forget-partition", schema, table, partition));
    }

    /** Returns each row as its values with spaces between them. Each statement has a Spark session of its own. */
    public List<String> sparkSql(String statement) throws IOException {
        return Splitter.on('\t').omitEmptyStrings().splitToList(run(List.of("sql", statement.replace('\n', ' '))));
    }

    /**
     * Respells the locations so far as local:///, after which Hudi and Spark cannot use them. Trino's local file system
     * lists files under that scheme alone, and its Hudi and Hive connectors find none below a file: location.
     */
    public void useLocalScheme() throws IOException {
        run(List.of("use-local-scheme"));
    }

    /** Returns a local folder's URI in the form that Hadoop writes. */
    public static String location(Path folder) {
        return "file:" + folder.toAbsolutePath();
    }

    private String run(List<String> command) throws IOException {
        Writer commands = process.outputWriter(UTF_8);
        commands.write(String.join("\t", command) + "\n");
        commands.flush();
        return reply(String.join(" ", command));
    }

    private String reply(String request) throws IOException {
        String line = process.inputReader(UTF_8).readLine();
        if (line == null) {
            throw new CommandFailure(
                    "the Hive metastore failed at \"%s\": %s".formatted(request, Files.readString(log, ISO_8859_1)));
        }
        return line;
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        process.onExit().join();
        MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
    }
}
