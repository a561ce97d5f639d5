/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.testing;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import com.google.common.io.Resources;
import io.hudinative.connector.HudiPlugin;
import io.hudinative.metadata.testing.TestTables;
import io.trino.Session;
import io.trino.spi.type.TimeZoneKey;
import io.trino.testing.DistributedQueryRunner;
import io.trino.testing.MaterializedResult;
import io.trino.testing.QueryRunner;
import io.trino.testing.TestingSession;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** A Trino in this process, over a warehouse in a temporary folder. All test classes share it, so name tables apart. */
public final class TestLake {
    public static final String SCHEMA = "lake";

    private static final Supplier<TestLake> SHARED = Suppliers.memoize(TestLake::new);

    private final Path root;
    private final QueryRunner runner;
    private final Set<String> unpacked = new HashSet<>();

    private TestLake() {
        try {
            root = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "lake-");
            Files.createDirectories(root.resolve("warehouse").resolve(SCHEMA));
            // Another module's tests find the resource in a jar.
            Path rules = Files.write(
                    root.resolve("access-rules.json"),
                    Resources.toByteArray(Resources.getResource("access-rules.json")));
            runner = DistributedQueryRunner.builder(session().build())
                    .setWorkerCount(0)
                    .setSystemAccessControl("file", Map.of("security.config-file", rules.toString()))
                    .build();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        runner.installPlugin(new HudiPlugin());
        addCatalog("hudi", Map.of());
    }

    public static TestLake shared() {
        return SHARED.get();
    }

    /** In the catalog {@code hudi} and the schema {@link #SCHEMA}. */
    public static Session.SessionBuilder session() {
        return TestingSession.testSessionBuilder()
                .setCatalog("hudi")
                .setSchema(SCHEMA)
                .setTimeZoneKey(TimeZoneKey.UTC_KEY);
    }

    /** As {@link #session}, with the key indexes, buckets and time folders believed unchecked. */
    public static Session.SessionBuilder trustingSession() {
        return session()
                .setCatalogSessionProperty("hudi", "trust_key_columns", "true")
                .setCatalogSessionProperty("hudi", "trust_unique_keys", "true")
                .setCatalogSessionProperty("hudi", "trust_time_folders", "true");
    }

    /** Another catalog over the same warehouse, unless the properties name another. */
    public void addCatalog(String name, Map<String, String> properties) {
        addCatalog(runner, name, properties);
    }

    /** A coordinator that only plans, and workers, over the same warehouse. The caller closes it. */
    public QueryRunner startCluster(int workers) throws Exception {
        QueryRunner cluster = DistributedQueryRunner.builder(session().build())
                .setWorkerCount(workers)
                .addCoordinatorProperty("node-scheduler.include-coordinator", "false")
                .build();
        cluster.installPlugin(new HudiPlugin());
        // The nodes are in one process, and would share a folder of facts.
        addCatalog(cluster, "hudi", Map.of("hudi.facts.max-size", "0B"));
        return cluster;
    }

    public void addCatalog(QueryRunner target, String name, Map<String, String> properties) {
        target.createCatalog(
                name,
                "hudi_native",
                ImmutableMap.<String, String>builder()
                        .put("fs.local.enabled", "true")
                        .put("local.location", root.toString())
                        .put("hudi.catalog.type", "directory")
                        .put("hudi.catalog.warehouse", "local:///warehouse")
                        // The reads of a background check would show among those of the next query that a test traces.
                        .put("hudi.facts.max-check-size", "0B")
                        .put("hudi.facts.location", root.resolve("facts").toString())
                        .putAll(properties)
                        .buildKeepingLast());
    }

    public QueryRunner runner() {
        return runner;
    }

    /** What {@code local:///} stands for. */
    public Path root() {
        return root;
    }

    public Path folder(String table) {
        return root.resolve("warehouse").resolve(SCHEMA).resolve(table);
    }

    /** Makes one of the test tables available under its own name, and returns that. Do not change its files. */
    public synchronized String table(String name) {
        if (unpacked.add(name)) {
            TestTables.unpack(name, folder(name));
        }
        return name;
    }

    /** A copy of a test table, to change at will. */
    public Path copy(String name, String newName) {
        return TestTables.unpack(name, folder(newName));
    }

    public MaterializedResult query(String sql) {
        return runner.execute(sql);
    }

    public MaterializedResult query(Session session, String sql) {
        return runner.execute(session, sql);
    }
}
