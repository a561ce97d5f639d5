/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.demo;

import io.hudinative.tools.project.CommandFailure;
import io.hudinative.tools.project.Programs;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.server.Plugin;
import io.hudinative.tools.server.Ports;
import io.hudinative.tools.server.PropertiesFile;
import io.hudinative.tools.server.ServerLauncher;
import io.hudinative.tools.server.TrinoCli;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jline.utils.Signals;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        sortOptions = false,
        description =
                "Builds the plugin, starts Trino on 127.0.0.1 and opens the Trino CLI in the catalog hudi. The server stops when the demo does.")
public final class Demo implements Callable<Integer> {
    private static final String CATALOG = "hudi";
    private static final int SERVING_PORT = 8080;

    /** The output formats of Trino's CLI that need no terminal. */
    enum OutputFormat {
        ALIGNED,
        VERTICAL,
        MARKDOWN,
        CSV,
        CSV_HEADER,
        CSV_UNQUOTED,
        CSV_HEADER_UNQUOTED,
        TSV,
        TSV_HEADER,
        JSON
    }

    @Option(names = "--execute", paramLabel = "SQL", description = "Print the result of these statements, and exit.")
    private Optional<String> sql = Optional.empty();

    @Option(
            names = "--output-format",
            paramLabel = "FORMAT",
            description = "For --execute: ${COMPLETION-CANDIDATES}. Default: ${DEFAULT-VALUE}.")
    private OutputFormat outputFormat = OutputFormat.ALIGNED;

    @Option(names = "--serve", description = "Open no CLI, and leave the server up for JDBC until Ctrl-C.")
    private boolean serve;

    @Option(
            names = "--warehouse",
            paramLabel = "DIR",
            description =
                    "A folder of <schema>/<table> folders. Default: a copy of the sample lake, which takes writes and goes when the demo ends.")
    private Optional<String> warehouseFolder = Optional.empty();

    @Option(
            names = "--writes",
            description =
                    "Let statements change the folder of --warehouse, which may then be empty. Without this it is only read.")
    private boolean writes;

    @Option(
            names = "--regions",
            description =
                    "Serve copies of the sample lake from two regions on local folders, of which the replica lags.")
    private boolean regions;

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "Default: " + SERVING_PORT + " with --serve, or else any free port.")
    private Optional<Integer> port = Optional.empty();

    @Option(names = "--trino", paramLabel = "N", description = "The release of Trino. Default: ${DEFAULT-VALUE}.")
    private String trinoVersion = Project.TRINO_VERSION;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    public static void main(String[] arguments) {
        Programs.exitWith(new Demo(), arguments);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        // Whatever is wrong with the arguments shows before the slow part.
        if (serve && sql.isPresent()) {
            throw new CommandFailure("--serve and --execute cannot be used together");
        }
        if (sql.filter(String::isBlank).isPresent()) {
            throw new CommandFailure("--execute needs a statement");
        }
        if (regions && warehouseFolder.isPresent()) {
            throw new CommandFailure("--regions uses the sample lake, so it cannot be used with --warehouse");
        }
        Optional<LaggingReplica> replica = regions ? Optional.of(LaggingReplica.create()) : Optional.empty();
        Warehouse warehouse = openWarehouse(replica);
        PropertiesFile catalog =
                replica.isPresent() ? replica.get().catalog() : PropertiesFile.directoryCatalog(warehouse.folder());
        ServerLauncher launcher = new ServerLauncher()
                .withTrinoVersion(trinoVersion)
                .withCatalog(CATALOG, writes || warehouseFolder.isEmpty() ? catalog.withWrites() : catalog);
        if (port.isPresent() || serve) {
            launcher.withPort(Ports.requireFree(port.orElse(SERVING_PORT)));
        }
        if (warehouseFolder.isEmpty()) {
            launcher.withQuickStart();
        }

        launcher.withPlugin(Plugin.zip(Project.buildPlugin(trinoVersion)));
        String suggestions = replica.map(Suggestions::forRegions)
                .orElseGet(() -> warehouseFolder.isEmpty()
                        ? Suggestions.FOR_SAMPLE_LAKE + "\n" + Suggestions.FOR_WRITING_SAMPLE_LAKE
                        : Suggestions.forWarehouse(warehouse));
        if (serve && regions) {
            System.err.println(suggestions);
        }
        return serve ? serve(launcher) : openCli(launcher, warehouse, suggestions);
    }

    private Warehouse openWarehouse(Optional<LaggingReplica> replica) throws IOException {
        if (replica.isPresent()) {
            return Warehouse.open(replica.get().folder().resolve("east").toString(), true);
        }
        return warehouseFolder.isPresent()
                ? Warehouse.open(warehouseFolder.get(), writes)
                : Warehouse.copyOfSampleLake();
    }

    private static int serve(ServerLauncher launcher) throws IOException, InterruptedException {
        try (TrinoServer server = launcher.start()) {
            System.out.printf(
                    "Trino is ready. Ctrl-C stops it.%n  JDBC: %s%n  Log:  %s%n",
                    server.jdbcUrl(CATALOG), server.log());
            server.awaitClose();
            return 0;
        }
    }

    private int openCli(ServerLauncher launcher, Warehouse warehouse, String suggestions)
            throws IOException, InterruptedException {
        TrinoCli cli = TrinoCli.fetch();
        List<String> arguments = new ArrayList<>(List.of("--catalog", CATALOG));
        warehouse.onlySchema().ifPresent(schema -> arguments.add("--schema=" + schema));
        try (TrinoServer server = launcher.start()) {
            if (sql.isPresent()) {
                arguments.addAll(List.of("--output-format=" + outputFormat, "--execute=" + sql.get()));
            } else {
                System.err.println();
                System.err.println(suggestions);
                System.err.println("\"quit\" stops the server.");
                // Ctrl-C cancels the CLI's query, and must not end the demo.
                Signals.register("INT", () -> {});
            }
            return Programs.exitStatus(cli.command(server, arguments).inheritIO());
        }
    }
}
