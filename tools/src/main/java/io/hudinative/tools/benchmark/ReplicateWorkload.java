/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.benchmark;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import com.google.common.io.Closer;
import io.hudinative.tools.project.TemporaryFolder;
import io.hudinative.tools.region.MinioServer;
import io.hudinative.tools.region.NetworkLink;
import io.hudinative.tools.region.S3Server;
import io.hudinative.tools.server.ServerLauncher;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Times replicate after a commit to one partition, and counts its S3 requests, on the table and on a tenth of it. */
final class ReplicateWorkload implements WriteWorkload {
    private static final String PRIMARY = "replicate_east";
    private static final String REPLICA = "replicate_west";
    private static final String REGIONS = "replicate_regions";
    private static final String CHANGED_ROWS = "city = 'city_00' AND " + Trips.inFirstLots(1);

    /** Only the catalog that replicates uses this link, so the commits and the checks are not counted. */
    private NetworkLink countingLink;

    @Override
    public String name() {
        return "replicate";
    }

    @Override
    public void addCatalogs(ServerLauncher launcher, Closer services) throws IOException, InterruptedException {
        // The replica's lock needs conditional writes, which S3Proxy does not obey.
        MinioServer minio = services.register(new MinioServer(
                TemporaryFolder.createIn(BenchmarkTable.LAKE.getParent(), "minio-"), List.of("east", "west")));
        NetworkLink link = services.register(new NetworkLink(minio.port()));
        countingLink = services.register(new NetworkLink(minio.port()));
        launcher.withCatalog(PRIMARY, S3Server.directoryCatalog("east", link).withWrites())
                .withCatalog(REPLICA, S3Server.directoryCatalog("west", link))
                .withCatalog(
                        REGIONS,
                        S3Server.directoryCatalog("east", countingLink)
                                .withWrites()
                                .with("hudi.region.locations", "east=s3://east/,west=s3://west/")
                                .with("hudi.region.local", "east"));
    }

    @Override
    public void run(Workshop workshop) throws IOException, InterruptedException, SQLException {
        workshop.execute("CREATE SCHEMA %s.%s".formatted(PRIMARY, workshop.schema()));
        StringBuilder counts = new StringBuilder();
        Series.run(
                "replicate on S3, after a commit that updates 5% of one partition",
                List.of(side(workshop, workshop.trips(), counts), side(workshop, workshop.tenthOfTrips(), counts)));
        System.out.printf(
                "Its requests to both buckets:%n%n| Table | Run | Files written | Requests | For each file | By kind |%n|---|---|---:|---:|---:|---|%n%s%n",
                counts);
    }

    private Side side(Workshop workshop, Trips trips, StringBuilder counts) throws SQLException {
        TrinoWriter writer = new TrinoWriter(
                workshop, trips.label(), trips, PRIMARY, trips.name(), TrinoWriter.hudiProperties("city"));
        writer.create();
        Traffic whole = replicate(workshop, writer);
        List<Traffic> runs = new ArrayList<>();
        return new Side(
                writer.name(),
                workshop.rounds(5),
                _ -> writer.updateWhere(CHANGED_ROWS),
                _ -> runs.add(replicate(workshop, writer)),
                last -> {
                    workshop.checkTrips(
                            workshop.in(REPLICA, writer.tableName()),
                            Trips.updatedTimes(trips.table(), "if(%s, %d, 0)".formatted(CHANGED_ROWS, last + 1)));
                    counts.append(whole.line(writer.name(), "The whole table"))
                            .append(runs.getFirst().line(writer.name(), "A commit, cold"));
                    if (last > 0) {
                        List<Traffic> warm = runs.stream()
                                .skip(1)
                                .sorted(comparingInt(run -> run.requests().size()))
                                .toList();
                        counts.append(warm.get(warm.size() / 2).line(writer.name(), "A commit, warm median"));
                    }
                });
    }

    private Traffic replicate(Workshop workshop, TrinoWriter writer) throws SQLException {
        long before = countingLink.requests();
        workshop.execute("ALTER TABLE %s EXECUTE replicate".formatted(workshop.in(REGIONS, writer.tableName())));
        return new Traffic(countingLink.requestsAfter(before));
    }

    private record Traffic(List<NetworkLink.Request> requests) {
        /** Trino's JDBC driver drops the figures that a procedure returns, so the requests have to tell. */
        long filesWritten() {
            return requests.stream()
                    .filter(request -> request.method().equals("PUT"))
                    .map(request -> request.target().replaceFirst("\\?.*", ""))
                    .distinct()
                    .count();
        }

        String line(String table, String run) {
            long files = filesWritten();
            Map<String, Integer> kinds = new TreeMap<>();
            requests.forEach(request ->
                    kinds.merge(request.target().contains("list-type=") ? "LIST" : request.method(), 1, Integer::sum));
            return String.format(
                    Locale.ROOT,
                    "| %s | %s | %d | %d | %.1f | %s |%n",
                    table,
                    run,
                    files,
                    requests.size(),
                    (double) requests.size() / files,
                    kinds.entrySet().stream()
                            .map(kind -> kind.getValue() + " " + kind.getKey())
                            .collect(joining(", ")));
        }
    }
}
