/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.tools.region;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.Closer;
import io.hudinative.tools.server.PropertiesFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Two regions on this machine, each a bucket on its own S3 server behind its own link. East is the primary. */
public final class S3Regions implements Closeable {
    private final Closer resources = Closer.create();
    private final Site east;
    private final Site west;
    private final Path mapping;

    public record Site(String bucket, S3Server server, NetworkLink link) {}

    private record Mappings(List<Mapping> mappings) {}

    private record Mapping(String prefix, String endpoint, String region, String accessKey, String secretKey) {}

    /** The folders are the buckets' contents. */
    public S3Regions(Path eastFolder, Path westFolder) throws IOException, InterruptedException {
        try {
            east = start("east", eastFolder);
            west = start("west", westFolder);
            // A catalog has one S3 endpoint, unless Trino's security mapping gives each bucket its own.
            mapping = Files.createTempFile("s3-endpoints-", ".json");
            resources.register(() -> Files.delete(mapping));
            new ObjectMapper()
                    .writeValue(
                            mapping.toFile(),
                            new Mappings(Stream.of(east, west)
                                    .map(site -> new Mapping(
                                            "s3://" + site.bucket() + "/",
                                            site.link().endpoint(),
                                            "us-east-1",
                                            S3Server.ACCESS_KEY,
                                            S3Server.SECRET_KEY))
                                    .toList()));
        } catch (IOException | InterruptedException | RuntimeException e) {
            resources.close();
            throw e;
        }
    }

    private Site start(String bucket, Path folder) throws IOException, InterruptedException {
        S3Server server = resources.register(new S3Server(bucket, folder));
        server.start();
        return new Site(bucket, server, resources.register(new NetworkLink(server.port())));
    }

    public Site east() {
        return east;
    }

    public Site west() {
        return west;
    }

    /** Returns a catalog that uses the western bucket as a warehouse by itself. */
    public PropertiesFile westAlone() {
        return S3Server.directoryCatalog("west", west.link())
                .with("s3.security-mapping.enabled", "true")
                .with("s3.security-mapping.config-file", mapping.toString());
    }

    /** Returns a catalog with both regions, as a cluster in the west would configure it. */
    public PropertiesFile replicated() {
        return westAlone()
                .with("hudi.catalog.warehouse", "s3://east/")
                .with("hudi.region.locations", "east=s3://east/,west=s3://west/")
                .with("hudi.region.local", "west")
                .with("hudi.region.failover-enabled", "true");
    }

    @Override
    public void close() throws IOException {
        resources.close();
    }
}
