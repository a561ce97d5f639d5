/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.testing;

import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import io.hudinative.commit.table.LockedTable;
import io.hudinative.metadata.index.ColumnStatsIndex;
import io.hudinative.metadata.index.IndexDefinition;
import io.hudinative.metadata.index.MetadataTimeline;
import io.hudinative.metadata.snapshot.Snapshot;
import io.hudinative.metadata.testing.TestTables;
import io.hudinative.metadata.timeline.TimelineInstant;
import io.trino.Session;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.security.Identity;
import io.trino.testing.QueryRunner;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One schema of a catalog that takes writes, with what the tests of writes do to it again and again. */
public record Warehouse(QueryRunner runner, Session session, Path folder) {
    /** The option that takes Hudi's waits for clock skew out of a table's commits. */
    public static final String NO_WAITS = "('%s', '0')".formatted(LockedTable.CLOCK_SKEW);

    private static final Supplier<QueryRunner> CLUSTER = Suppliers.memoize(() -> {
        try {
            return TestLake.shared().startCluster(2);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    });

    /** Adds a catalog with a warehouse of its own, and the schema {@code shop}, to the shared single node. */
    public static Warehouse of(String catalog, Map<String, String> properties) {
        return of(TestLake.shared().runner(), catalog, properties);
    }

    /** The same on a coordinator with two workers. */
    public static Warehouse onCluster(String catalog, Map<String, String> properties) {
        return of(CLUSTER.get(), catalog, properties);
    }

    public static Warehouse of(QueryRunner runner, String catalog, Map<String, String> properties) {
        Map<String, String> all = new HashMap<>(Map.of(
                "hudi.writes.enabled",
                "true",
                "hudi.catalog.warehouse",
                "local:///" + catalog,
                "hudi.facts.max-size",
                "0B"));
        all.putAll(properties);
        // A region whose root is absent counts as down.
        Splitter.on(',')
                .omitEmptyStrings()
                .split(all.getOrDefault("hudi.region.locations", ""))
                .forEach(region -> TestLake.shared()
                        .root()
                        .resolve(region.replaceFirst(".*:///", ""))
                        .toFile()
                        .mkdirs());
        TestLake.shared().addCatalog(runner, catalog, all);
        Warehouse warehouse = new Warehouse(
                runner,
                TestLake.session().setCatalog(catalog).setSchema("shop").build(),
                TestLake.shared().root().resolve(catalog).resolve("shop"));
        warehouse.run("CREATE SCHEMA IF NOT EXISTS shop");
        return warehouse;
    }

    public Warehouse as(String user) {
        return new Warehouse(
                runner,
                Session.builder(session)
                        .setIdentity(Identity.ofUser(user))
                        .setOriginalIdentity(Identity.ofUser(user))
                        .build(),
                folder);
    }

    public Warehouse with(String property, String value) {
        return new Warehouse(
                runner,
                Session.builder(session)
                        .setCatalogSessionProperty(session.getCatalog().orElseThrow(), property, value)
                        .build(),
                folder);
    }

    /** Returns a {@code WITH} clause of these properties and of Hudi's options, which are given as {@code ('key', 'value')}. */
    public static String properties(String properties, String... options) {
        return "WITH (%sextra_properties = map_from_entries(ARRAY[%s]))"
                .formatted(
                        properties.isEmpty() ? "" : properties + ", ",
                        Stream.concat(Stream.of(NO_WAITS), Stream.of(options)).collect(joining(", ")));
    }

    /** Creates a table of the columns id, ts, note and city, which has the key id, is ordered by ts and is partitioned by city. */
    public String orders(String name, String type, String... options) {
        run("CREATE TABLE %s (id bigint, ts bigint, note varchar, city varchar) %s"
                .formatted(
                        name,
                        properties(
                                "table_type = '%s', primary_key = ARRAY['id'], ordering_fields = ARRAY['ts'], partitioned_by = ARRAY['city']"
                                        .formatted(type),
                                options)));
        return name;
    }

    public void run(String... statements) {
        Stream.of(statements).forEach(sql -> runner.execute(session, sql));
    }

    /** Returns each row as its values with spaces between them, sorted. */
    public List<String> rows(String sql) {
        return runner.execute(session, sql).getMaterializedRows().stream()
                .map(row -> row.getFields().stream().map(String::valueOf).collect(joining(" ")))
                .sorted()
                .toList();
    }

    public String value(String sql) {
        return Iterables.getOnlyElement(rows(sql));
    }

    public long number(String sql) {
        return Long.parseLong(value(sql));
    }

    public void refuses(String sql, ErrorCodeSupplier code, String message) {
        assertTrinoExceptionThrownBy(() -> run(sql)).hasErrorCode(code).hasMessageContaining(message);
    }

    /** Checks a table's rows, and that its listing, statistics and indexes agree with its files. */
    public void holds(String table, String... rows) {
        assertThat(rows("TABLE " + table)).containsExactlyInAnyOrder(rows);
        isValid(table);
    }

    /** Checks the table itself. Its replicas may be behind. */
    public void isValid(String table) {
        assertThat(rows("SELECT * FROM TABLE(system.validate('shop', '%s'))".formatted(table)))
                .allMatch(finding -> finding.startsWith("replica "));
    }

    public String lastCommit(String table) {
        return value("SELECT max(instant) FROM \"%s$history\" WHERE state = 'COMPLETED' AND action LIKE '%%commit'"
                .formatted(table));
    }

    /** Returns the paths of a table's files below its folder. */
    public List<String> files(String table) {
        Path root = folder.resolve(table);
        try (Stream<Path> paths = Files.exists(root) ? Files.walk(root) : Stream.empty()) {
            return paths.filter(Files::isRegularFile)
                    .map(path -> root.relativize(path).toString())
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the columns that a table lists as having statistics. */
    public List<String> statisticsColumns(String table) {
        Snapshot snapshot = snapshot(table);
        return IndexDefinition.read(snapshot.table(), snapshot.properties())
                .get(ColumnStatsIndex.PARTITION)
                .sourceFields();
    }

    public Snapshot snapshot(String table) {
        return TestTables.latest(TestTables.access(folder.resolve(table)));
    }

    /** Leaves only the plan of a compaction, as Spark does when it schedules one. */
    public void scheduleCompaction(String table) {
        run("ALTER TABLE %s EXECUTE compact".formatted(table));
        String compaction = lastCommit(table);
        files(table).stream()
                .filter(path -> path.contains(compaction) && !path.endsWith(".compaction.requested"))
                .forEach(path -> assertThat(
                                folder.resolve(table).resolve(path).toFile().delete())
                        .isTrue());
    }

    public List<TimelineInstant> pendingInMetadataTable(String table) {
        Snapshot snapshot = snapshot(table);
        return MetadataTimeline.load(snapshot.table(), snapshot.properties()).timeline().instants().stream()
                .filter(instant -> !instant.completed())
                .toList();
    }
}
