/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.MoreCollectors;
import io.hudinative.product.project.Scripts;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.region.NetworkLink;
import io.hudinative.tools.region.S3Server;
import io.hudinative.tools.result.Rows;
import io.hudinative.tools.server.Plugin;
import io.hudinative.tools.server.PropertiesFile;
import io.hudinative.tools.server.ServerLauncher;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Hudi 0.15 writes a table to HDFS, and pauses after each commit. The tests follow that table's life, in order. */
@Tag("slow")
@Timeout(value = 20, unit = TimeUnit.MINUTES)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class TestHdfs {
    private static final String SCAN = "SELECT id, ts, reading FROM grid.meters";
    /** Each commit changes or deletes this row. */
    private static final String KEY = "meter-30";

    @TempDir
    private static Path root;

    @AutoClose
    private static HdfsCluster hdfs;

    @AutoClose
    private static S3Server replica;

    @AutoClose
    private static NetworkLink replicaLink;

    @AutoClose
    private static TrinoServer server;

    /** The table's path on HDFS. Spark's results lie beside the same path on the local disk. */
    private static Path table;

    private record Reading(String catalog, int pause, Rows scan, Rows lookup) {}

    @BeforeAll
    static void start() throws IOException, InterruptedException {
        Path warehouse = root.resolve("warehouse");
        table = Files.createDirectories(warehouse.resolve("grid")).resolve("meters");
        hdfs = new HdfsCluster(root);
        replica = new S3Server("west", Files.createDirectory(root.resolve("west")));
        replica.start();
        replicaLink = new NetworkLink(replica.port());
        PropertiesFile onHdfs = PropertiesFile.fromEtc("examples/hdfs_directory.properties")
                .with("hudi.catalog.warehouse", hdfs.uri() + warehouse);
        server = new ServerLauncher()
                .withQuickStart()
                .withPlugin(Plugin.packaged())
                .withCatalog("hdfs", onHdfs)
                .withCatalog("cached", onHdfs.with(FileCache.in(root.resolve("cache"))))
                .withCatalog(
                        "geo",
                        S3Server.directoryCatalog("west", replicaLink)
                                .with(onHdfs)
                                .with("hudi.region.locations", "east=" + hdfs.uri() + warehouse + ",west=s3://west/")
                                .with("hudi.region.local", "west")
                                .with("hudi.region.failover-enabled", "true")
                                .with("hudi.region.timeout", "30s"))
                .start();
    }

    @Test
    @Order(1)
    void eachAppendShowsInTheNextQuery() throws IOException, InterruptedException, SQLException {
        List<Reading> readings = new ArrayList<>();
        List<Path> logs = new ArrayList<>();
        ProcessBuilder writer = Scripts.script(
                "spark-oracle",
                "--hudi",
                "0.15.0",
                "lake",
                Project.ROOT.resolve("product-tests/scenarios/hdfs/meters.sql").toString(),
                "--set",
                "name_node=" + hdfs.uri(),
                "--out",
                table.getParent().toString());
        try (SteppedProgram spark = new SteppedProgram(writer, root.resolve("spark.log"), "paused")) {
            for (int pause = 0; spark.awaitStep(); pause++) {
                // The replica stays at the first pause, so its log is a true but short beginning of the primary's.
                Path copy = root.resolve(pause == 0 ? "west/grid/meters" : "copy-" + pause);
                hdfs.download(table.toString(), copy);
                logs.add(onlyLog(copy));
                for (String catalog : List.of("hdfs", "cached", "geo")) {
                    readings.add(new Reading(
                            catalog,
                            pause,
                            server.query(catalog, SCAN),
                            server.query(catalog, SCAN + " WHERE id = '" + KEY + "'")));
                }
                spark.proceed("");
            }
            assertThat(Rows.recordOf(table)).as(spark.output()).exists();
        }

        assertThat(logs)
                .hasSize(3)
                .extracting(Path::getFileName)
                .containsOnly(logs.getFirst().getFileName());
        assertThat(logs).extracting(Files::size).isSorted().doesNotHaveDuplicates();
        for (Reading reading : readings) {
            List<List<String>> expected = sparkRowsAt(reading.pause());
            assertThat(reading.scan().values())
                    .as("%s at pause %s", reading.catalog(), reading.pause())
                    .containsExactlyInAnyOrderElementsOf(expected);
            assertThat(reading.lookup().values())
                    .as("%s at pause %s", reading.catalog(), reading.pause())
                    .isEqualTo(
                            expected.stream().filter(row -> row.contains(KEY)).toList());
        }
    }

    @Test
    @Order(2)
    void aLaggingReplicaServesTheBaseFileAndNotItsShortLog() throws IOException, SQLException {
        server.flushCaches("geo");
        long before = replicaLink.requests();
        assertThat(server.query("geo", SCAN).values()).containsExactlyInAnyOrderElementsOf(sparkRowsAt(2));
        assertThat(replicaLink.requestsAfter(before).stream().filter(NetworkLink.Request::readsData))
                .isNotEmpty()
                .allMatch(request -> request.target().endsWith(".parquet"));
    }

    @Test
    @Order(3)
    void theReplicaStandsInOnceItHasCaughtUp() throws IOException, InterruptedException, SQLException {
        Path latest = root.resolve("latest");
        hdfs.download(table.toString(), latest);
        hdfs.kill();
        assertThatThrownBy(() -> server.query("geo", SCAN)).hasMessageContaining("Region east is down");

        Files.move(root.resolve("west/grid/meters"), root.resolve("outdated"));
        Files.move(latest, root.resolve("west/grid/meters"));
        server.flushCaches("geo");
        assertThat(server.query("geo", SCAN).values()).containsExactlyInAnyOrderElementsOf(sparkRowsAt(2));
        assertThat(server.query("geo", "SELECT region, health FROM grid.\"meters$replicas\"")
                        .values())
                .containsExactly(List.of("east", "down"), List.of("west", "healthy"));
    }

    private static List<List<String>> sparkRowsAt(int pause) throws IOException {
        return Rows.recordedBySpark(table, "pause_" + pause).values();
    }

    private static Path onlyLog(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.getFileName().toString().matches("\\..*\\.log\\.[-_\\d]+"))
                    .collect(MoreCollectors.onlyElement());
        }
    }
}
