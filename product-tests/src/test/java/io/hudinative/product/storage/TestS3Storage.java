/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.product.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hudinative.product.region.Replicator;
import io.hudinative.tools.project.Programs;
import io.hudinative.tools.project.Project;
import io.hudinative.tools.region.NetworkLink;
import io.hudinative.tools.region.S3Server;
import io.hudinative.tools.result.Rows;
import io.hudinative.tools.server.Plugin;
import io.hudinative.tools.server.PropertiesFile;
import io.hudinative.tools.server.ServerLauncher;
import io.hudinative.tools.server.TrinoServer;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the connector asks of a real S3 server, and what its caches keep from it. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
final class TestS3Storage {
    private static final Path TRIPS = Project.SAMPLE_LAKE.resolve("rides/trips");
    private static final int META_COLUMNS = 5;
    private static final Pattern LISTED_FOLDER = Pattern.compile("[?&]prefix=([^&]*)");

    @TempDir
    private static Path root;

    @AutoClose
    private static S3Server s3;

    @AutoClose
    private static NetworkLink link;

    @AutoClose
    private static TrinoServer server;

    private static Path bucket;

    @BeforeAll
    static void start() throws IOException, InterruptedException {
        bucket = Files.createDirectory(root.resolve("bucket"));
        for (String table : List.of("v6_cow_archived", "v6_mor_trips", "v9_cow_trips", "v9_mor_trips")) {
            unpack(table, table);
        }
        s3 = new S3Server("lake", bucket);
        s3.start();
        link = new NetworkLink(s3.port());
        Path mapping = Files.writeString(
                root.resolve("mapping.json"), """
                {"mappings": [
                  {"user": "owner", "accessKey": "%1$s", "secretKey": "%2$s"},
                  {"user": "planner", "prefix": "s3://lake/tests/v9_mor_trips/.hoodie/", "accessKey": "%1$s", "secretKey": "%2$s"},
                  {"accessKey": "%1$s", "secretKey": "wrong"}
                ]}
                """.formatted(S3Server.ACCESS_KEY, S3Server.SECRET_KEY));
        // The requests of a background check would count among those of the next query.
        PropertiesFile onS3 = S3Server.directoryCatalog("lake", link).with("hudi.facts.max-check-size", "0B");
        server = new ServerLauncher()
                .withQuickStart()
                .withPlugin(Plugin.packaged())
                .withCatalog("disk", PropertiesFile.directoryCatalog(bucket))
                .withCatalog("s3", onS3)
                .withCatalog("cached", onS3.with(FileCache.in(root.resolve("cache"))))
                .withCatalog(
                        "per_user",
                        onS3.with(FileCache.in(root.resolve("per-user-cache")))
                                .with("s3.security-mapping.enabled", "true")
                                .with("s3.security-mapping.config-file", mapping.toString()))
                .start();
    }

    @ParameterizedTest
    @CsvSource({
        "v6_cow_archived, id = 0",
        "v6_mor_trips, uuid = 'trip-00008'",
        "v9_cow_trips, uuid = 'trip-00000'",
        "v9_mor_trips, uuid = 'trip-00008'"
    })
    void aWarmQueryMakesAtMostThreeRequestsBesideThoseForData(String table, String key)
            throws IOException, SQLException {
        String scan = "SELECT * FROM tests." + table;
        String lookup = scan + " WHERE " + key;
        long cold = link.requests();
        assertScanIsRight("hudi", "s3", table);
        // The first lookup learns that the key columns spell the keys, so only the second can use the bloom filters.
        for (int time = 0; time < 2; time++) {
            assertThat(server.query("s3", lookup).values()).hasSize(1);
        }

        for (String sql : List.of(scan, lookup)) {
            long before = link.requests();
            server.query("s3", sql);
            List<NetworkLink.Request> overhead = link.requestsAfter(before).stream()
                    .filter(request -> !request.readsData())
                    .toList();
            assertThat(overhead).as(sql).hasSizeBetween(1, 3);
        }
        assertThat(link.requestsAfter(cold).stream()
                        .flatMap(request ->
                                LISTED_FOLDER.matcher(request.target()).results())
                        .map(folder -> URLDecoder.decode(folder.group(1), UTF_8)))
                .isNotEmpty()
                .allMatch(folder -> folder.startsWith("tests/" + table + "/.hoodie/"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_mor_trips", "v9_cow_trips"})
    void theFileCacheServesASecondScan(String table) throws IOException, SQLException {
        long cold = link.requests();
        assertScanIsRight("hudi", "cached", table);
        assertThat(link.requestsAfter(cold)).anyMatch(NetworkLink.Request::readsData);

        server.flushCaches("cached");
        long warm = link.requests();
        assertScanIsRight("hudi", "cached", table);
        assertThat(link.requestsAfter(warm)).isNotEmpty().noneMatch(NetworkLink.Request::readsData);
    }

    @Test
    void theFileCacheHidesNoCommit() throws IOException, SQLException {
        Replicator writer = new Replicator(TRIPS, bucket.resolve("tests/growing"), root.resolve("unused"), root, 0);
        String scan = "SELECT trip_id, fare, tip, status FROM tests.growing";
        Set<Set<List<String>>> states = new HashSet<>();
        while (writer.committed() < writer.commits()) {
            writer.commit();
            Rows rows = server.query("cached", scan);
            assertThat(rows.matches(server.query("disk", scan))).isTrue();
            states.add(Set.copyOf(rows.values()));
        }
        assertThat(states).hasSize(writer.commits());
    }

    @Test
    void theFileCacheHidesNoRewriteOfTheProperties() throws IOException, InterruptedException, SQLException {
        Path properties = unpack("v6_mor_trips", "rewritten").resolve(".hoodie/hoodie.properties");
        assertScanIsRight("hudi", "cached", "rewritten");

        // The same length and time, as after two writes in one second.
        FileTime time = Files.getLastModifiedTime(properties);
        Files.writeString(
                properties, Files.readString(properties).replace("hoodie.table.version=6", "hoodie.table.version=2"));
        Files.setLastModifiedTime(properties, time);
        assertThatThrownBy(() -> server.query("cached", "SELECT * FROM tests.rewritten"))
                .hasMessageContaining("version 2");
    }

    /** The planner's key is right for the table's metadata alone, so only the reads of data can stop that user. */
    @ParameterizedTest
    @ValueSource(strings = {"stranger", "planner"})
    void noCacheServesAUserWhoseKeyIsWrong(String user) throws IOException, SQLException {
        String scan = "SELECT * FROM tests.v9_mor_trips";
        for (String sql : List.of(scan, scan + " WHERE uuid = 'trip-00008'")) {
            assertThat(server.queryAs("owner", "per_user", sql).values()).isNotEmpty();
            assertThatThrownBy(() -> server.queryAs(user, "per_user", sql)).hasStackTraceContaining("Status Code: 403");
        }

        long bytes = link.dataBytes();
        assertScanIsRight("owner", "per_user", "v9_mor_trips");
        assertThat(link.dataBytes()).as("the owner's files are in the cache").isEqualTo(bytes);
    }

    private static void assertScanIsRight(String user, String catalog, String table) throws IOException, SQLException {
        Rows rows = new Rows(server.queryAs(user, catalog, "SELECT * FROM tests." + table).values().stream()
                .map(row -> row.subList(META_COLUMNS, row.size()))
                .toList());
        assertThat(rows.matches(Rows.recordedBySpark(root.resolve(table), "snapshot")))
                .as("%s", rows)
                .isTrue();
    }

    private static Path unpack(String testTable, String name) throws IOException, InterruptedException {
        Path source = Project.ROOT.resolve("test-tables").resolve(testTable);
        Path folder = Files.createDirectories(bucket.resolve("tests").resolve(name));
        Programs.run(
                "unpacking " + testTable,
                new ProcessBuilder("tar", "-xJf", source.resolve("table.tar.xz").toString(), "-C", folder.toString()));
        Files.copy(source.resolve("answers.json"), Rows.recordOf(root.resolve(name)));
        return folder;
    }
}
