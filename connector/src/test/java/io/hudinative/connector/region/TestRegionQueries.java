/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector.region;

import static io.hudinative.format.HudiErrorCode.HUDI_REGION_UNAVAILABLE;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.hudinative.connector.testing.Answers;
import io.hudinative.connector.testing.ExpectedRows;
import io.hudinative.connector.testing.TestLake;
import io.trino.Session;
import io.trino.testing.MaterializedResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Regions through SQL, on local folders. East is the primary, and west is local. */
final class TestRegionQueries {
    private static final String NAME = "v8_mor_trips";
    private static final TableFiles TABLE = TableFiles.of(NAME);
    private static final Answers ANSWERS = Answers.of(NAME);
    private static final TestLake LAKE = TestLake.shared();
    private static final Path ROOT = LAKE.root().resolve("regions");
    private static final Path CENTRAL_FILE = ROOT.resolve("central.json");
    private static final Session GEO = session("geo").build();

    @BeforeAll
    static void createCatalogs() throws IOException {
        Files.createDirectories(ROOT.resolve("east/lake"));
        Files.createDirectories(ROOT.resolve("west/lake"));
        configure("east", "");
        Map<String, String> common = Map.of(
                "hudi.catalog.warehouse", "local:///regions/east",
                "hudi.region.local", "west",
                "hudi.region.retry-interval", "0s");
        LAKE.addCatalog(
                "geo",
                ImmutableMap.<String, String>builder()
                        .putAll(common)
                        .put("hudi.region.locations", "east=local:///regions/east,west=local:///regions/west")
                        .put("hudi.region.failover-enabled", "true")
                        .buildOrThrow());
        LAKE.addCatalog(
                "central",
                ImmutableMap.<String, String>builder()
                        .putAll(common)
                        .put("hudi.config-file", CENTRAL_FILE.toString())
                        .put("hudi.config-refresh-period", "0s")
                        .buildOrThrow());
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_mor_trips", "v8_mor_trips", "v9_cow_replace"})
    void randomReplicasGiveSparksAnswers(String name) throws Throwable {
        TableFiles table = TableFiles.of(name);
        Answers answers = Answers.of(name);
        Map<String, String> writers = Maps.toMap(table.contents().keySet(), table::writer);
        Random random = new Random(name.hashCode());
        AtomicInteger compared = new AtomicInteger();
        for (int state = 0; state < 6; state++) {
            String copy = name + "_" + state;
            replicate(copy, table, ArrivalOrder.JITTERED.interrupt(table, writers, random));
            whileEastIsDown(() -> {
                Object whole = LAKE.query(GEO, "SELECT max(newest_whole_instant) FROM \"" + copy + "$replicas\"")
                        .getOnlyValue();
                if (whole == null) {
                    assertTrinoExceptionThrownBy(() -> LAKE.query(GEO, "TABLE " + copy))
                            .hasErrorCode(HUDI_REGION_UNAVAILABLE);
                    return;
                }
                answers.entries("as_of").stream()
                        .filter(entry -> entry.get("instant").asText().equals(whole))
                        .map(answers::rows)
                        .findFirst()
                        .or(() -> Optional.of(answers.snapshot())
                                .filter(_ ->
                                        table.commits().getLast().time().text().equals(whole)))
                        .ifPresent(rows -> {
                            rows.assertReadFrom(GEO, copy);
                            compared.incrementAndGet();
                        });
            });
            answers.snapshot().assertReadFrom(GEO, copy);
        }
        assertThat(compared).hasPositiveValue();
    }

    @Test
    void historyIsReadFromTheNearestRegionAndAfterAFailover() throws Throwable {
        TableFiles table = TableFiles.of("v9_cow_cdc_before_after");
        replicate("past", table, table);
        for (String function : List.of("incremental", "table_changes")) {
            String call = "SELECT id, name FROM TABLE(system.%s('lake', '%%s', '%s', '%s'))"
                    .formatted(
                            function,
                            table.commits().get(0).time(),
                            table.commits().get(3).time());
            MaterializedResult expected = LAKE.query(call.formatted(LAKE.table("v9_cow_cdc_before_after")));
            assertThat(explain(GEO, "ANALYZE VERBOSE " + call.formatted("past")))
                    .contains("read.regionBytes.west")
                    .doesNotContain("regionBytes.east");
            whileEastIsDown(() -> assertThat(LAKE.query(GEO, call.formatted("past")))
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(expected));
        }
    }

    @Test
    void replicasShowsEachRegion() throws Throwable {
        replicate("shown", TABLE, TABLE.withoutCommit(5));
        String sql =
                "SELECT concat_ws(' ', region, location, role, health, newest_whole_instant, CASE WHEN lag > INTERVAL '1' DAY THEN 'days' ELSE cast(to_milliseconds(lag) AS varchar) END, cast(missing_files AS varchar)) FROM \"shown$replicas\"";
        String west = "west local:///regions/west/lake/shown replica healthy "
                + TABLE.commits().get(3).time();
        assertThat(LAKE.query(GEO, sql).getOnlyColumn())
                .containsExactly(
                        "east local:///regions/east/lake/shown primary healthy %s 0 0"
                                .formatted(TABLE.commits().get(4).time()),
                        west + " days " + TABLE.dataFiles(5).size());
        whileEastIsDown(() -> assertThat(LAKE.query(GEO, sql).getOnlyColumn())
                .containsExactly("east local:///regions/east/lake/shown primary down", west + " 0"));
        assertTrinoExceptionThrownBy(() -> LAKE.query(GEO, "TABLE \"absent$replicas\""))
                .hasErrorCode(TABLE_NOT_FOUND);
    }

    @Test
    void validationFindsAReplicaThatIsBehind() {
        replicate("caught_up", TABLE, TABLE);
        replicate("behind", TABLE, TABLE.withoutCommit(5));
        String sql = "SELECT detail FROM TABLE(system.validate('lake', '%s')) WHERE kind = 'replica'";
        assertThat(LAKE.query(GEO, sql.formatted("caught_up"))).isEmpty();
        assertThat((String) LAKE.query(GEO, sql.formatted("behind")).getOnlyValue())
                .startsWith("region west is whole up to %s, and lacks %s files"
                        .formatted(
                                TABLE.commits().get(3).time(),
                                TABLE.dataFiles(5).size()));
    }

    @Test
    void explainNamesTheRegionOfTheSnapshot() throws Throwable {
        replicate("explained", TABLE, TABLE);
        assertThat(explain(GEO, "SELECT * FROM explained")).contains("as of region east");
        whileEastIsDown(
                () -> assertThat(explain(GEO, "SELECT * FROM explained")).contains("as of region west"));
    }

    @Test
    void metricsGiveBytesAndFallbacksByRegion() {
        replicate("in_sync", TABLE, TABLE);
        assertThat(explain(GEO, "ANALYZE VERBOSE SELECT * FROM in_sync"))
                .contains("read.regionBytes.west")
                .doesNotContain("regionBytes.east", "regionFallbacks");
        replicate("lagging", TABLE, TABLE.withoutCommit(5));
        assertThat(explain(GEO, "ANALYZE VERBOSE SELECT * FROM lagging"))
                .contains("read.regionBytes.west", "read.regionBytes.east", "read.regionFallbacks.west.missing");
    }

    @Test
    void sessionsChooseTheirPolicy() throws Throwable {
        replicate("chosen", TABLE, TABLE.withoutCommit(5));
        ExpectedRows earlier = ANSWERS.rows(ANSWERS.entries("as_of").getLast());
        earlier.assertReadFrom(
                session("geo", "region_policy", "pinned", "pinned_region", " West")
                        .build(),
                "chosen");
        ANSWERS.snapshot()
                .assertReadFrom(
                        session("geo", "region_policy", "bounded_staleness", "max_staleness", "1ms")
                                .build(),
                        "chosen");
        whileEastIsDown(() -> {
            assertTrinoExceptionThrownBy(() -> LAKE.query(GEO, "TABLE chosen")).hasErrorCode(HUDI_REGION_UNAVAILABLE);
            earlier.assertReadFrom(session("geo", "max_staleness", "36500d").build(), "chosen");
        });
    }

    @Test
    void aFailoverListsTablesButNotDroppedOnes() throws Throwable {
        replicate("Kept", TABLE, TABLE);
        TABLE.writeTo(ROOT.resolve("west/lake/dropped"));
        assertTrinoExceptionThrownBy(() -> LAKE.query(GEO, "TABLE dropped")).hasErrorCode(TABLE_NOT_FOUND);
        whileEastIsDown(() -> {
            assertThat(LAKE.query(GEO, "SHOW TABLES").getOnlyColumn())
                    .contains("kept")
                    .doesNotContain("dropped");
            assertTrinoExceptionThrownBy(() -> LAKE.query(GEO, "TABLE dropped")).hasErrorCode(TABLE_NOT_FOUND);
            ANSWERS.snapshot().assertReadFrom(GEO, "kept");
        });
    }

    @Test
    void oneEditPromotesAReplica() throws Throwable {
        Session central = session("central").build();
        replicate("promoted", TABLE, TABLE);
        configure("east", "");
        assertThat(explain(central, "SELECT * FROM promoted")).contains("as of region east");
        whileEastIsDown(() -> {
            assertTrinoExceptionThrownBy(() -> LAKE.query(central, "TABLE promoted"))
                    .hasErrorCode(HUDI_REGION_UNAVAILABLE);
            configure("west", "");
            ANSWERS.snapshot().assertReadFrom(central, "promoted");
            Files.writeString(CENTRAL_FILE, "{\"warehouses\": [");
            assertThat(explain(central, "SELECT * FROM promoted")).contains("as of region west");
        });
    }

    @Test
    void theCentralFileSwitchesOffOneTablesIndex() throws IOException {
        Session central = session("central")
                .setCatalogSessionProperty("central", "trust_unique_keys", "true")
                .setCatalogSessionProperty("central", "trust_key_columns", "true")
                .build();
        replicate("indexed", TABLE, TABLE);
        replicate("unindexed", TABLE, TABLE);
        configure("east", "{\"name\": \"lake.unindexed\", \"indexes\": {\"record_index\": false}}");
        String everySlice = "'plan.slicesConsidered' = LongCount{total=15}";
        String lookup = "ANALYZE VERBOSE SELECT fare FROM %s WHERE uuid = 'trip-00000'";
        assertThat(explain(central, lookup.formatted("indexed"))).doesNotContain(everySlice);
        assertThat(explain(central, lookup.formatted("unindexed"))).contains(everySlice);
    }

    private static void configure(String primary, String tables) throws IOException {
        Files.writeString(CENTRAL_FILE, """
                {"warehouses": [{"primary": "%s", "regions": {"east": "local:///regions/east", "west": "local:///regions/west"}}],
                 "tables": [%s]}
                """.formatted(primary, tables));
    }

    private static void replicate(String name, TableFiles east, TableFiles west) {
        east.writeTo(ROOT.resolve("east/lake").resolve(name));
        west.writeTo(ROOT.resolve("west/lake").resolve(name));
    }

    private static void whileEastIsDown(Executable queries) throws Throwable {
        Files.move(ROOT.resolve("east"), ROOT.resolve("lost"));
        try {
            queries.execute();
        } finally {
            Files.move(ROOT.resolve("lost"), ROOT.resolve("east"));
        }
    }

    private static String explain(Session session, String sql) {
        return (String) LAKE.query(session, "EXPLAIN " + sql).getOnlyValue();
    }

    private static Session.SessionBuilder session(String catalog, String... namesAndValues) {
        Session.SessionBuilder session = TestLake.session().setCatalog(catalog);
        for (int index = 0; index < namesAndValues.length; index += 2) {
            session.setCatalogSessionProperty(catalog, namesAndValues[index], namesAndValues[index + 1]);
        }
        return session;
    }
}
