/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.benchmark;

import com.google.common.io.Closer;
import io.hudinative.product.project.CommandFailure;
import io.hudinative.product.project.Programs;
import io.hudinative.product.project.Project;
import io.hudinative.product.server.Plugin;
import io.hudinative.product.server.ServerLauncher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "benchmark",
        sortOptions = false,
        description =
                "Times this connector beside Trino's bundled Hudi connector, in one server and on one table, which Spark writes once. docs/benchmarks.md has the method.")
public final class Benchmark implements Callable<Integer> {
    private static final List<Workload> WORKLOADS = List.of(
            new AggregateWorkload(false),
            new AggregateWorkload(true),
            new LookupWorkload(),
            new LookupFloorWorkload(),
            new LookupThroughputWorkload(),
            new RegionsWorkload(),
            new ListColumnsWorkload());
    private static final int FEWEST_ROWS = 10_000;
    private static final Duration PROFILE_TIME = Duration.ofSeconds(15);

    @Option(
            names = "--workloads",
            split = ",",
            paramLabel = "NAME",
            description =
                    "Any of aggregate, aggregate-flushed, lookup, lookup-floor, lookup-throughput, regions and list-columns. Default: all.")
    private List<String> workloadNames = new ArrayList<>();

    @Option(names = "--rows", paramLabel = "N", description = "The table's size. Default: ${DEFAULT-VALUE}.")
    private long rows = 5_000_000;

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "Timed runs of each reader. Default: 21 for scans and listings, 101 for lookups.")
    private Optional<Integer> rounds = Optional.empty();

    @Option(
            names = "--warmup",
            paramLabel = "SECONDS",
            description = "Untimed running of each reader in each workload. Default: ${DEFAULT-VALUE}.")
    private int warmUpSeconds = 20;

    @Option(
            names = "--profile",
            paramLabel = "DIR",
            description =
                    "After a workload's timings, run each reader alone under JFR, and save the server's profiles here.")
    private Optional<Path> profileFolder = Optional.empty();

    @Option(
            names = "--plugin",
            paramLabel = "ZIP",
            description = "Time this zip, such as an earlier build. Default: build the checkout.")
    private Optional<Path> pluginZip = Optional.empty();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    public static void main(String[] arguments) {
        Programs.exitWith(new Benchmark(), arguments);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Workload> workloads = workloadNames.isEmpty()
                ? WORKLOADS
                : workloadNames.stream().map(Benchmark::workload).toList();
        requireAtLeast("--rows", rows, FEWEST_ROWS);
        requireAtLeast("--rounds", rounds.orElse(1), 1);
        requireAtLeast("--warmup", warmUpSeconds, 0);

        ServerLauncher launcher = new ServerLauncher();
        if (profileFolder.isPresent()) {
            Files.createDirectories(profileFolder.get());
            launcher.withJvmOptions(FlightRecording.jvmOptions());
        }
        if (pluginZip.isEmpty()) {
            Project.buildPlugin();
        }
        BenchmarkTable table = BenchmarkTable.trips(rows);
        Files.createDirectories(BenchmarkTable.LAKE);
        boolean readsTable = workloads.stream().anyMatch(Workload::readsTable);
        if (readsTable) {
            table.writeIfAbsent();
            BundledConnector.register(table);
        }
        for (Workload workload : workloads) {
            for (BenchmarkTable other : workload.otherTables(table)) {
                other.writeIfAbsent();
            }
        }

        try (Closer services = Closer.create()) {
            for (Workload workload : workloads) {
                workload.addCatalogs(launcher, services);
            }
            try (Arena arena = new Arena(launcher, pluginZip.map(Plugin::zip).orElseGet(Plugin::packaged))) {
                System.out.println(Report.setting(readsTable ? Optional.of(table) : Optional.empty()));
                for (Workload workload : workloads) {
                    run(workload, arena, table);
                }
            }
        } catch (SQLException e) {
            throw new CommandFailure(e.getMessage(), e);
        }
        return 0;
    }

    private void run(Workload workload, Arena arena, BenchmarkTable table)
            throws IOException, InterruptedException, SQLException {
        List<Contender> contenders = workload.contenders(arena, table);
        Race race = new Race(contenders, rounds.orElse(workload.defaultRounds()));
        System.err.printf("%s: warming up for %d s%n", workload.name(), warmUpSeconds * contenders.size());
        race.warmUp(Duration.ofSeconds(warmUpSeconds));
        System.err.printf("%s: timing%n", workload.name());
        System.out.println(Report.table(workload.description(), race.measure()));

        if (profileFolder.isPresent()) {
            for (Contender contender : contenders) {
                Path file = profileFolder
                        .get()
                        .resolve((workload.name() + " " + contender.name()).replaceAll("\\W+", "-") + ".jfr");
                System.err.printf("%s: recording %s%n", workload.name(), file);
                FlightRecording recording = FlightRecording.start(arena.server());
                race.repeat(contender, PROFILE_TIME);
                recording.stopAndSave(file);
            }
        }
    }

    private static Workload workload(String name) {
        return WORKLOADS.stream()
                .filter(workload -> workload.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new CommandFailure("there is no workload %s: choose from %s"
                        .formatted(name, WORKLOADS.stream().map(Workload::name).toList())));
    }

    private static void requireAtLeast(String option, long value, long least) {
        if (value < least) {
            throw new CommandFailure("%s must be at least %d".formatted(option, least));
        }
    }
}
