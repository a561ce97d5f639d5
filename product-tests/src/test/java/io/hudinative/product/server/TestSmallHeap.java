/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.server;

import static java.lang.Math.toIntExact;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.hudinative.tools.project.Programs;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.region.NetworkLink;
import io.hudinative.tools.region.S3Server;
import io.hudinative.tools.server.Plugin;
import io.hudinative.tools.server.PropertiesFile;
import io.hudinative.tools.server.ServerLauncher;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Large work on a server with 1 GB of heap, and a store that hangs. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
@Tag("slow")
final class TestSmallHeap {
    @TempDir
    private static Path lake;

    @AutoClose
    private static S3Server s3;

    @AutoClose
    private static NetworkLink link;

    @AutoClose
    private static TrinoServer server;

    @BeforeAll
    static void start() throws IOException, InterruptedException {
        s3 = new S3Server("lake", lake);
        s3.start();
        link = new NetworkLink(s3.port());
        PropertiesFile onS3 = S3Server.directoryCatalog("lake", link).with("hudi.facts.max-check-size", "0B");
        server = new ServerLauncher()
                .withQuickStart()
                .withJvmOptions("-Xmx1G")
                .withPlugin(Plugin.packaged())
                .withCatalog("hudi", PropertiesFile.directoryCatalog(lake))
                .withCatalog("crowded", PropertiesFile.directoryCatalog(lake).with("hudi.cache.max-size", "4MB"))
                .withCatalog("s3", onS3)
                .withCatalog("impatient", onS3.with("hudi.storage-timeout", "2s"))
                .withCatalog("shared", onS3.with("hudi.facts.location", "s3://lake/facts"))
                .start();
    }

    private static String value(String catalog, String sql) throws SQLException {
        return server.query(catalog, sql).values().getFirst().getFirst();
    }

    @Test
    void aRankingOfLongTextsHoldsLittle() throws IOException, SQLException {
        List<String> names = IntStream.range(1000, 2000)
                .mapToObj(number -> number + "x".repeat(4000))
                .toList();
        BuiltTables.create(lake.resolve("built/long_texts"), 512, names);
        assertThat(server.query("hudi", "SELECT name FROM built.long_texts ORDER BY name LIMIT 1000").values().stream()
                        .map(List::getFirst))
                .containsExactlyElementsOf(IntStream.range(0, 1000)
                        .mapToObj(row -> names.get(row / 512))
                        .toList());
    }

    /** Statistics of many columns make each entry large. Without a path, it stands for a write that left no file. */
    @Test
    void commitFilesOf75MegabytesAreStreamed() throws IOException, SQLException {
        Path table = lake.resolve("built/large_commits");
        BuiltTables.create(table, 1, List.of("one"));
        String columns = IntStream.range(0, 100)
                .mapToObj(column -> "\"c%s\": \"%s\"".formatted(column, "v".repeat(240)))
                .collect(joining(","));
        BuiltTables.addCommits(table, 24, 3000, _ -> "{\"columnStats\": {%s}}".formatted(columns));
        assertThat(Files.size(table.resolve(".hoodie/20260102000000000.commit")))
                .isGreaterThan(75_000_000);
        assertThat(value("hudi", "SELECT name FROM built.large_commits")).isEqualTo("one");
    }

    @Test
    void commitsThatListMoreFilesThanFitAreRefused() throws IOException, SQLException {
        Path table = lake.resolve("built/many_writes");
        BuiltTables.create(table, 1, List.of("one"));
        BuiltTables.addCommits(
                table,
                100,
                50_000,
                "{\"fileId\": \"g%1$s\", \"path\": \"g%1$s_0-0-0_20260102000000000.parquet\"}"::formatted);
        assertThatThrownBy(() -> value("hudi", "SELECT name FROM built.many_writes"))
                .hasMessageContaining("hoodie.keep.max.commits");
        assertThat(value("hudi", "SELECT 1")).isEqualTo("1");
    }

    /** The second count would fail if it read a file. */
    @Test
    void aCountOf9000SlicesGetsWarmAlthoughTheCacheIsFull() throws IOException, SQLException {
        Path file = BuiltTables.create(lake.resolve("built/many_slices"), 9000, List.of("one", "two"));
        String count = "SELECT count(*) FROM built.many_slices";
        assertThat(value("crowded", count)).isEqualTo("18000");
        FileTime time = Files.getLastModifiedTime(file);
        Files.write(file, new byte[toIntExact(Files.size(file))]);
        Files.setLastModifiedTime(file, time);
        assertThat(value("crowded", count)).isEqualTo("18000");
    }

    @Test
    void aChangeFeedsRequestsGrowInStepWithItsCommits() throws IOException, InterruptedException, SQLException {
        List<Long> requests = new ArrayList<>();
        for (int commits : List.of(10, 20, 40)) {
            repeatAnUpdate(unpack("v6_mor_event_time", "feed_" + commits), commits);
            long before = link.requests();
            assertThat(Long.parseLong(value(
                            "s3",
                            "SELECT count(*) FROM TABLE(system.table_changes('built', 'feed_%s', '0'))"
                                    .formatted(commits))))
                    .isPositive();
            requests.add(link.requests() - before);
        }
        // Twice as many further commits would take four times as many requests if each looked at all earlier logs.
        assertThat(requests.get(2) - requests.get(1))
                .as("%s", requests)
                .isLessThan(5 * (requests.get(1) - requests.get(0)) / 2);
    }

    /** Adds commits that each write a copy of one log under their own instant. */
    private static void repeatAnUpdate(Path table, int commits) throws IOException {
        String group = "f0300193-be32-4987-84ad-950b246a6aa5-0";
        String log = "east/.%s_20261225121610258.log.".formatted(group);
        String content = Files.readString(table.resolve(log + "1_1-51-92"), ISO_8859_1);
        assertThat(content).contains("20261225121617615");
        MoreFiles.deleteRecursively(table.resolve(".hoodie/metadata"), RecursiveDeleteOption.ALLOW_INSECURE);
        Files.writeString(
                table.resolve(".hoodie/hoodie.properties"),
                "\nhoodie.table.metadata.partitions=\n",
                StandardOpenOption.APPEND);
        for (int commit = 0; commit < commits; commit++) {
            String instant = "20261226000000%03d".formatted(commit);
            String path = log + (10 + commit) + "_0-0-0";
            Files.writeString(table.resolve(path), content.replace("20261225121617615", instant), ISO_8859_1);
            Files.writeString(
                    table.resolve(".hoodie/" + instant + ".deltacommit"), """
                    {"operationType": "UPSERT", "partitionToWriteStats": {"east": [{"fileId": "%s", "path": "%s",
                      "prevCommit": "20261225121610258", "totalWriteBytes": %3$s, "fileSizeInBytes": %3$s}]}}
                    """.formatted(group, path, content.length()));
        }
    }

    @Test
    void aRequestThatHangsEndsInAnErrorThatNamesItsFile() throws IOException, InterruptedException, SQLException {
        unpack("v6_mor_event_time", "hanging");
        String scan = "SELECT count(name) FROM built.hanging";
        String rows = value("s3", scan);
        link.setDelay(Duration.ofSeconds(20));
        try {
            assertThatThrownBy(() -> value("impatient", scan))
                    .hasMessageContainingAll("Cannot read", "s3://lake/", "no answer within 2");
        } finally {
            link.setDelay(Duration.ZERO);
        }
        assertThat(value("s3", scan)).isEqualTo(rows);
    }

    @Test
    void factsOnS3OutliveWhatTheNodeHoldsInMemory() throws IOException, InterruptedException, SQLException {
        unpack("v9_mor_trips", "shared");
        String sql = "SELECT sum(seats) FROM built.shared";
        String sum = value("shared", sql);
        try (Connection connection = server.connect("shared");
                Statement statement = connection.createStatement()) {
            statement.execute("CALL system.flush_caches(keep_facts => true)");
        }
        long before = link.requests();
        assertThat(value("shared", sql)).isEqualTo(sum);
        assertThat(link.requestsAfter(before))
                .anyMatch(request -> request.target().endsWith(".fact"))
                .noneMatch(request -> request.target().matches("/lake/built/shared/[^.].*"));
    }

    private static Path unpack(String testTable, String name) throws IOException, InterruptedException {
        Path folder = Files.createDirectories(lake.resolve("built").resolve(name));
        Path archive = Project.ROOT.resolve("test-tables").resolve(testTable).resolve("table.tar.xz");
        Programs.run(
                "unpacking " + testTable,
                new ProcessBuilder("tar", "-xJf", archive.toString(), "-C", folder.toString()));
        return folder;
    }
}
