/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import static java.util.Comparator.comparing;

import com.google.common.io.Closer;
import io.hudinative.tools.project.CommandFailure;
import io.hudinative.tools.project.Programs;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.region.MinioServer;
import io.hudinative.tools.server.BundledPlugins;
import io.hudinative.tools.server.Plugin;
import io.hudinative.tools.server.ServerLauncher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "benchmark",
        sortOptions = false,
        description =
                "Times this connector beside Trino's bundled Hudi connector, on a coordinator with one worker, and on one table, which Spark writes once. docs/benchmarks.md has the method.")
public final class Benchmark implements Callable<Integer> {
    private static final List<WorkloadSetup> WORKLOADS = List.of(
            ScanWorkload.of("aggregate", Scan.NARROW),
            ScanWorkload.of("wide", Scan.WIDE),
            ScanWorkload.of("selective", Scan.SELECTIVE),
            ScanWorkload.of("count", Scan.COUNT),
            ScanWorkload.ofVariant("1% of rows in logs", "logs_1", "updated=0.5"),
            ScanWorkload.ofVariant("50% of rows in logs", "logs_50", "updated=25"),
            ScanWorkload.NO_POSITIONS,
            ScanWorkload.ofVariant("zstd", "zstd", "codec=zstd"),
            ScanWorkload.ofVariant("one file group", "one_group", "partitions=1"),
            new ScanWorkload(
                    "copy-on-write",
                    Scan.NARROW,
                    "copy-on-write",
                    table -> BenchmarkTable.variant(table.rows(), "copy_on_write", "type=COPY_ON_WRITE", "updated=0")),
            new IcebergScanWorkload(ScanWorkload.of("aggregate", Scan.NARROW)),
            new IcebergScanWorkload(ScanWorkload.NO_POSITIONS),
            new SummariesWorkload("many partitions", PartitionsWorkload::variant),
            new SummariesWorkload("few large partitions", table -> table),
            new MergeCostWorkload(),
            new PeersWorkload(),
            new S3Workload(),
            new PartitionsWorkload(),
            new DashboardWorkload(),
            new TpchWorkload(),
            new LookupWorkload(),
            new LookupFloorWorkload(),
            new LookupRequestsWorkload(),
            new KeySetsWorkload(),
            new LookupThroughputWorkload(),
            new RegionsWorkload(),
            new ListColumnsWorkload(),
            new FairnessWorkload(0),
            new FairnessWorkload(20),
            new WritesWorkload(),
            new WritesScaleWorkload(),
            new ServicesWorkload(),
            new DerivedWorkload(),
            new ReplicateWorkload(),
            new PushdownCostWorkload());
    private static final int FEWEST_ROWS = 10_000;
    private static final Duration PROFILE_TIME = Duration.ofSeconds(15);

    @Option(
            names = "--workloads",
            split = ",",
            paramLabel = "NAME",
            description =
                    "Any of aggregate, wide, selective, count, variants, copy-on-write, iceberg, summaries, merge-cost, peers, s3, partitions, dashboard, tpch, lookup, lookup-floor, lookup-requests, key-sets, lookup-throughput, regions, list-columns, fairness and pushdown-cost, which read, and of writes, writes-scale, services, derived and replicate, which write. Default: all, but replicate only if MinIO is on the PATH or in $MINIO.")
    private List<String> workloadNames = new ArrayList<>();

    @Option(names = "--rows", paramLabel = "N", description = "The table's size. Default: ${DEFAULT-VALUE}.")
    private long rows = 5_000_000;

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "Timed runs of each reader or writer in Trino. Default: from 3 to 201, by workload.")
    private Optional<Integer> rounds = Optional.empty();

    @Option(
            names = "--spark-rounds",
            paramLabel = "N",
            description =
                    "Timed runs of Spark in the workloads that write. With 0 they need no Spark at all. Default: from 1 to 3, by statement.")
    private Optional<Integer> sparkRounds = Optional.empty();

    @Option(
            names = "--warmup",
            paramLabel = "SECONDS",
            description = "Untimed running of each reader in each workload that reads. Default: ${DEFAULT-VALUE}.")
    private int warmUpSeconds = 20;

    @Option(
            names = "--profile",
            paramLabel = "DIR",
            description =
                    "After the timings of a workload that reads, run each reader alone under JFR, and save both nodes' profiles here.")
    private Optional<Path> profileFolder = Optional.empty();

    @Option(
            names = "--chart",
            paramLabel = "FILE",
            description = "Draw the peers workload's medians into this SVG file.")
    private Optional<Path> chartFile = Optional.empty();

    @Option(
            names = "--plugin",
            paramLabel = "ZIP",
            description = "Time this zip, such as an earlier build. Default: build the checkout.")
    private Optional<Path> pluginZip = Optional.empty();

    @Option(
            names = "--trino",
            paramLabel = "N",
            description =
                    "The release of Trino. Default: ${DEFAULT-VALUE}. Others have no bundled connector to run beside, so choose merge-cost.")
    private String trinoVersion = Project.TRINO_VERSION;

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
        List<WorkloadSetup> workloads = workloadNames.isEmpty()
                ? defaultWorkloads()
                : workloadNames.stream()
                        .flatMap(name -> workloads(name).stream())
                        .distinct()
                        // That workload ends with the loss of a worker, so it comes last.
                        .sorted(comparing(PushdownCostWorkload.class::isInstance))
                        .toList();
        Programs.requireAtLeast("--rows", rows, FEWEST_ROWS);
        Programs.requireAtLeast("--rounds", rounds.orElse(1), 1);
        Programs.requireAtLeast("--spark-rounds", sparkRounds.orElse(0), 0);
        Programs.requireAtLeast("--warmup", warmUpSeconds, 0);
        if (workloads.stream().anyMatch(Benchmark::lacksMinio)) {
            throw new CommandFailure("replicate needs MinIO: " + MinioServer.HOW_TO_INSTALL);
        }

        ServerLauncher launcher = new ServerLauncher();
        if (profileFolder.isPresent()) {
            Files.createDirectories(profileFolder.get());
            launcher.withJvmOptions(FlightRecording.jvmOptions());
        }
        // The heap is fixed and touched in advance, so that no contender pays for growing a heap that another let
        // shrink.
        launcher.withJvmOptions("-Xms4G", "-XX:+AlwaysPreTouch")
                .withTrinoVersion(trinoVersion)
                .withPlugin(Plugin.zip(pluginZip.isPresent() ? pluginZip.get() : Project.buildPlugin(trinoVersion)));
        if (trinoVersion.equals(Project.TRINO_VERSION)) {
            launcher.withPlugin(BundledPlugins.HUDI)
                    .withCatalog(Arena.Catalogs.LOCAL.bundled(), BundledConnector.LOCAL.catalog());
        }
        if (workloads.stream().anyMatch(WorkloadSetup::needsIceberg)) {
            IcebergCopy.install(launcher);
        }
        BenchmarkTable table = BenchmarkTable.trips(rows);
        Files.createDirectories(BenchmarkTable.LAKE);
        List<BenchmarkTable> tables = workloads.stream()
                .filter(workload -> workload instanceof Workload || sparkRounds.orElse(1) > 0)
                .flatMap(workload -> workload.tables(table).stream())
                .toList();
        for (BenchmarkTable needed : tables) {
            needed.writeIfAbsent();
            BundledConnector.LOCAL.register(needed);
        }

        try (Closer services = Closer.create()) {
            for (WorkloadSetup workload : workloads) {
                workload.addCatalogs(launcher, services);
            }
            boolean writes = workloads.stream().anyMatch(WriteWorkload.class::isInstance);
            Optional<Scratch> scratch = writes ? Optional.of(Scratch.install(launcher)) : Optional.empty();
            try (Arena arena = new Arena(launcher)) {
                System.out.println(
                        Report.setting(trinoVersion, Optional.of(table).filter(_ -> writes || !tables.isEmpty())));
                Optional<Workshop> workshop =
                        scratch.map(folders -> new Workshop(arena, folders, table, rounds, sparkRounds));
                for (WorkloadSetup workload : workloads) {
                    switch (workload) {
                        case Workload reading -> run(reading, arena, table);
                        case WriteWorkload writing -> workshop.orElseThrow().run(writing);
                    }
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
        Race race = new Race(contenders, rounds.orElse(workload.defaultRounds()) * workload.questions());
        Runnable stopSurroundings = workload.startSurroundings(arena, table);
        System.err.printf("%s: warming up for %d s%n", workload.name(), warmUpSeconds * contenders.size());
        race.warmUp(Duration.ofSeconds(warmUpSeconds), workload.questions());
        System.err.printf("%s: timing%n", workload.name());
        List<Timings> results = race.measure();
        System.out.println(workload.report(results));
        if (chartFile.isPresent() && workload instanceof PeersWorkload) {
            Files.writeString(
                    chartFile.get(),
                    Chart.of(String.format(Locale.ROOT, "%s of %,d rows", workload.description(), rows), results));
        }

        if (profileFolder.isPresent()) {
            for (Contender contender : contenders) {
                String name = String.join(" ", workload.name(), workload.description(), contender.name())
                        .replaceAll("\\W+", "-");
                System.err.printf("%s: recording %s%n", workload.name(), name);
                FlightRecording coordinator =
                        FlightRecording.start(arena.cluster().coordinator());
                FlightRecording worker = FlightRecording.start(arena.cluster().worker());
                race.repeat(contender, PROFILE_TIME);
                coordinator.stopAndSave(profileFolder.get().resolve(name + "-coordinator.jfr"));
                worker.stopAndSave(profileFolder.get().resolve(name + "-worker.jfr"));
            }
        }
        stopSurroundings.run();
    }

    private static List<WorkloadSetup> defaultWorkloads() {
        if (MinioServer.program().isEmpty()) {
            System.err.println("Leaving out replicate, which needs MinIO: " + MinioServer.HOW_TO_INSTALL);
        }
        return WORKLOADS.stream().filter(workload -> !lacksMinio(workload)).toList();
    }

    private static boolean lacksMinio(WorkloadSetup workload) {
        return workload instanceof ReplicateWorkload && MinioServer.program().isEmpty();
    }

    private static List<WorkloadSetup> workloads(String name) {
        // The former name of the aggregate's cold runs.
        String wanted = name.equals("aggregate-flushed") ? "aggregate" : name;
        List<WorkloadSetup> named = WORKLOADS.stream()
                .filter(workload -> workload.name().equals(wanted))
                .toList();
        if (named.isEmpty()) {
            throw new CommandFailure("there is no workload %s: choose from %s"
                    .formatted(
                            name,
                            WORKLOADS.stream()
                                    .map(WorkloadSetup::name)
                                    .distinct()
                                    .toList()));
        }
        return named;
    }
}
