/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.server;

import io.hudinative.tools.project.Project;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;

/** Lays out a Trino installation in a temporary folder, from the project's etc/, and starts it in its own process. */
public final class ServerLauncher {
    private final List<Plugin> plugins = new ArrayList<>();
    private final Map<String, PropertiesFile> catalogs = new HashMap<>();
    private final List<String> jvmOptions = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private final Set<String> droppedConfig = new HashSet<>();
    private PropertiesFile config = PropertiesFile.EMPTY;
    private PropertiesFile coordinatorConfig = PropertiesFile.EMPTY;
    private String trinoVersion = Project.TRINO_VERSION;
    private OptionalInt port = OptionalInt.empty();

    public ServerLauncher withPlugin(Plugin plugin) {
        plugins.add(plugin);
        return this;
    }

    public ServerLauncher withCatalog(String name, PropertiesFile properties) {
        catalogs.put(name, properties);
        return this;
    }

    /** Overrides a property of etc/config.properties. */
    public ServerLauncher withConfig(String key, String value) {
        config = config.with(key, value);
        return this;
    }

    /** As {@link #withConfig}, for a property that would stop a worker from starting. */
    public ServerLauncher withCoordinatorConfig(String key, String value) {
        coordinatorConfig = coordinatorConfig.with(key, value);
        return this;
    }

    /** Leaves out a property of etc/config.properties. */
    public ServerLauncher withoutConfig(String key) {
        droppedConfig.add(key);
        return this;
    }

    /** Adds JVM options. They follow those of etc/jvm.config, and so override them. */
    public ServerLauncher withJvmOptions(String... options) {
        jvmOptions.addAll(List.of(options));
        return this;
    }

    /** Turns off the optimizing compiler: a quicker start, and slower scans. */
    public ServerLauncher withQuickStart() {
        return withJvmOptions("-XX:TieredStopAtLevel=1");
    }

    public ServerLauncher withEnvironment(String name, String value) {
        environment.put(name, value);
        return this;
    }

    /** Sets the HTTP port. The default is any free port. */
    public ServerLauncher withPort(int port) {
        this.port = OptionalInt.of(port);
        return this;
    }

    /** Selects the release of Trino, and adapts the configuration to what that release supports. */
    public ServerLauncher withTrinoVersion(String version) {
        this.trinoVersion = version;
        if (version.equals("476")) {
            // Trino 476 announces static catalogs some seconds after its start, and until then has no node for their
            // queries.
            withConfig("catalog.management", "dynamic");
        }
        return version.equals(Project.TRINO_VERSION) ? this : withoutConfig("metrics.jmx-object-names");
    }

    /** Makes the server a worker of that coordinator. */
    public ServerLauncher asWorkerOf(TrinoServer coordinator) {
        coordinatorConfig = PropertiesFile.EMPTY;
        return withConfig("coordinator", "false")
                .withConfig("discovery.uri", coordinator.uri().toString());
    }

    /** Returns once the server takes queries. */
    public TrinoServer start() throws IOException, InterruptedException {
        List<String> command = command();
        int httpPort = port.isPresent() ? port.getAsInt() : Ports.anyFree();
        TrinoServer server = new TrinoServer(Files.createTempDirectory("trino-hudi-native-"), httpPort);
        try {
            install(server);
            System.err.printf("Starting Trino %s at %s%n", trinoVersion, server.uri());
            ProcessBuilder process = new ProcessBuilder(command);
            process.environment().put("AWS_EC2_METADATA_DISABLED", "true");
            // Trino colours its log even when that is a file.
            process.environment().put("NO_COLOR", "1");
            process.environment().putAll(environment);
            server.start(process);
            return server;
        } catch (IOException | InterruptedException | RuntimeException e) {
            server.close();
            throw e;
        }
    }

    private void install(TrinoServer server) throws IOException, InterruptedException {
        Path etc = server.home().resolve("etc");
        PropertiesFile.fromEtc("config.properties")
                .with(PropertiesFile.fromEtc("node.properties"))
                .with("http-server.http.port", String.valueOf(server.uri().getPort()))
                .with("discovery.uri", server.uri().toString())
                .with("plugin.dir", "plugin")
                .with("log.levels-file", "etc/log.properties")
                .with(config)
                .with(coordinatorConfig)
                .without(droppedConfig)
                .writeTo(etc.resolve("config.properties"));
        PropertiesFile.fromEtc("log.properties").writeTo(etc.resolve("log.properties"));
        for (Map.Entry<String, PropertiesFile> catalog : catalogs.entrySet()) {
            catalog.getValue().writeTo(etc.resolve("catalog").resolve(catalog.getKey() + ".properties"));
        }
        Files.createDirectory(server.home().resolve("tmp"));
        Path pluginFolder = Files.createDirectory(server.home().resolve("plugin"));
        for (Plugin plugin : plugins) {
            plugin.installInto(pluginFolder);
        }
    }

    private List<String> command() throws IOException, InterruptedException {
        List<Path> classPath = new ArrayList<>(TrinoParts.jars("trino-main", trinoVersion));
        classPath.add(Project.ROOT.resolve("tools/target/classes"));

        // Ctrl-C in the CLI reaches every process of the terminal. It is meant for the query, not for the server.
        // Dash would drop variables with a dot in the name, as those of encryption keys have.
        List<String> command =
                new ArrayList<>(List.of("bash", "-c", "trap '' INT; exec \"$@\"", "bash", Project.jdkTool("java")));
        Files.readAllLines(Project.ROOT.resolve("etc/jvm.config")).stream()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .forEach(command::add);
        command.addAll(jvmOptions);
        command.addAll(List.of(
                "-Dconfig=etc/config.properties",
                // The server's facts then go when its folder does.
                "-Djava.io.tmpdir=tmp",
                "-cp",
                classPath.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator)),
                ServerMain.class.getName(),
                trinoVersion));
        return command;
    }
}
