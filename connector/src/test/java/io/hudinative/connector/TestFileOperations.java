/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.connector;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.hudinative.connector.testing.QueryTrace;
import io.hudinative.connector.testing.QueryTrace.FileOperation;
import io.hudinative.connector.testing.TestLake;
import io.hudinative.format.storage.FileName;
import io.hudinative.format.storage.StoredFile;
import io.hudinative.metadata.index.RecordIndex;
import io.hudinative.metadata.testing.UnpackedTables;
import io.hudinative.split.request.Index;
import io.trino.Session;
import io.trino.spi.security.Identity;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What queries ask of storage where the key indexes are trusted. Each test starts with empty caches. */
final class TestFileOperations {
    private static final String CATALOG = "file_operations";
    private static final TestLake LAKE = TestLake.shared();

    @BeforeAll
    static void addCatalog() {
        LAKE.addCatalog(CATALOG, Map.of("hudi.trust-key-columns", "true", "hudi.trust-unique-keys", "true"));
        List.of("v9_cow_trips", "v9_mor_event_time", "v8_mor_no_metadata").forEach(LAKE::table);
    }

    @BeforeEach
    void flushCaches() {
        LAKE.query("CALL " + CATALOG + ".system.flush_caches()");
    }

    @ParameterizedTest
    @ValueSource(strings = {"v6_mor_trips", "v8_mor_trips", "v9_mor_compaction", "v9_cow_replace"})
    void scanListsNoDataFolderAndOpensOnlyLiveFiles(String table) {
        QueryTrace scan = trace("SELECT * FROM " + LAKE.table(table));

        assertThat(scan.listedFolders()).isNotEmpty().allMatch(folder -> folder.startsWith(".hoodie"));
        assertThat(scan.dataFiles())
                .containsExactlyInAnyOrderElementsOf(UnpackedTables.slices(UnpackedTables.latest(table)).stream()
                        .flatMap(slice -> slice.files().stream())
                        .map(StoredFile::path)
                        .toList());
    }

    @Test
    void tableWithoutMetadataIsListedOncePerPartition() {
        assertThat(trace("SELECT * FROM v8_mor_no_metadata").listedFolders())
                .filteredOn(folder -> !folder.startsWith(".hoodie"))
                .containsExactlyInAnyOrder("", "chennai", "san_francisco", "sao_paulo");
    }

    @Test
    void filesIndexCanBeSwitchedOff() {
        QueryTrace indexed = trace("SELECT * FROM v9_mor_event_time");
        QueryTrace listed = trace(only(), "SELECT * FROM v9_mor_event_time");

        assertThat(listed.listedFolders()).contains("east", "west");
        assertThat(listed.rows()).containsExactlyInAnyOrderElementsOf(indexed.rows());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "uuid = 'trip-01500' | 1",
                "_hoodie_record_key = 'trip-00051' | 1",
                "uuid IN ('trip-00001', 'trip-02999', 'absent') | 2"
            })
    void keyLookupOpensOnlyTheGroupsOfItsKeys(String filter, int rows) {
        QueryTrace lookup = trace(
                only(Index.FILES_INDEX, Index.RECORD_INDEX),
                "SELECT \"$path\", fare FROM v9_cow_trips WHERE " + filter);

        assertThat(lookup.rows()).hasSize(rows);
        assertThat(lookup.dataFiles()).isEqualTo(paths(lookup));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {"uuid = | 'trip-01500'", "seats >= | 10", "upper(city) = | 'CHENNAI'"})
    void preparedStatementPrunesAsALiteralDoes(String comparison, String value) {
        String sql = "SELECT fare FROM v9_cow_trips WHERE " + comparison;
        assertThat(trace("EXECUTE IMMEDIATE '%s ?' USING %s".formatted(sql, value))
                        .dataFiles())
                .hasSizeBetween(1, 6)
                .isEqualTo(trace(sql + value).dataFiles());
    }

    @Test
    void absentKeyOfACopyOnWriteTableOpensNoDataFile() {
        QueryTrace lookup = trace(
                only(Index.FILES_INDEX, Index.RECORD_INDEX), "SELECT fare FROM v9_cow_trips WHERE uuid = 'trip-02011'");
        assertThat(lookup.rows()).isEmpty();
        assertThat(lookup.dataFiles()).isEmpty();
    }

    @Test
    void lookupWithoutIndexesOpensEveryGroup() {
        QueryTrace lookup = trace(only(Index.FILES_INDEX), "SELECT fare FROM v9_cow_trips WHERE uuid = 'trip-01500'");

        assertThat(lookup.rows()).hasSize(1);
        assertThat(lookup.dataFiles()).hasSize(18);
    }

    @Test
    void keyLookupOpensOneBaseFileAndItsLogs() {
        QueryTrace lookup = trace("SELECT \"$path\", name FROM v9_mor_event_time WHERE id = 4");
        String fileId = FileName.parse(Path.of(Iterables.getOnlyElement(paths(lookup)))
                        .getFileName()
                        .toString())
                .orElseThrow()
                .fileId();

        assertThat(lookup.rows().getFirst().getField(1)).isEqualTo("item-4-v1");
        assertThat(lookup.dataFiles()).hasSizeGreaterThan(1).allMatch(path -> path.contains(fileId));
    }

    @Test
    void keysThatTheIndexLostAreFoundUnlessMissesAreTrusted() {
        List<String> live = trace("SELECT _hoodie_record_key FROM v9_mor_event_time").rows().stream()
                .map(row -> (String) row.getField(0))
                .toList();
        Set<String> indexed = new RecordIndex(UnpackedTables.latest("v9_mor_event_time")
                        .index(RecordIndex.PARTITION)
                        .orElseThrow())
                .lookup(live)
                .keySet();
        Set<String> lost = Sets.difference(Set.copyOf(live), indexed);
        String sql = "SELECT name FROM v9_mor_event_time WHERE id IN (%s)".formatted(String.join(", ", lost));

        assertThat(lost).isNotEmpty();
        assertThat(trace(sql).rows()).hasSameSizeAs(lost);
        assertThat(trace(session().setCatalogSessionProperty(CATALOG, "trust_record_index_misses", "true"), sql)
                        .dataFiles())
                .isEmpty();
    }

    @Test
    void secondAbsentKeyOnMergeOnReadOpensNoDataFile() {
        trace(only(Index.FILES_INDEX, Index.RECORD_INDEX), "SELECT name FROM v9_mor_event_time WHERE id = 1000");

        QueryTrace second = trace(
                only(Index.FILES_INDEX, Index.RECORD_INDEX), "SELECT name FROM v9_mor_event_time WHERE id = 1001");

        assertThat(second.rows()).isEmpty();
        assertThat(second.dataFiles()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"uuid > 'trip-02990'", "seats >= 10", "tip < -1.00", "day > DATE '2025-01-01'"})
    void statisticsSkipTheFilesWithoutMatches(String filter) {
        QueryTrace scan = trace(
                only(Index.FILES_INDEX, Index.COLUMN_STATS),
                "SELECT \"$path\", fare FROM v9_cow_trips WHERE " + filter);

        assertThat(scan.dataFiles()).isNotEmpty().hasSizeLessThan(7).isEqualTo(paths(scan));
        assertThat(scan.count("plan.slicesDropped.column_stats"))
                .isEqualTo(18 - scan.dataFiles().size());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "city = 'chennai'",
                "city < 'd'",
                "city LIKE '%nna%'",
                "upper(city) = 'CHENNAI'",
                "length(city) = 7 AND fare >= 0",
                "substr(city, 2, 1) = 'h' AND fare + seats >= 0"
            })
    void conditionOnPartitionColumnSkipsOtherPartitions(String filter) {
        QueryTrace scan = trace(only(Index.FILES_INDEX), "SELECT fare FROM v9_cow_trips WHERE " + filter);

        assertThat(scan.rows()).hasSize(1000);
        assertThat(scan.dataFiles()).hasSize(6).allMatch(path -> path.startsWith("chennai/"));
    }

    @Test
    void conditionThatAlsoNeedsRowsSkipsNoPartition() {
        assertThat(trace("SELECT fare FROM v9_cow_trips WHERE upper(city) = 'CHENNAI' OR uuid = 'trip-00001'")
                        .rows())
                .hasSize(1001);
    }

    @Test
    void readOptimizedViewOpensNoLog() {
        QueryTrace scan = trace(
                session().setCatalogSessionProperty(CATALOG, "read_optimized", "true"),
                "SELECT name FROM v9_mor_event_time");

        assertThat(scan.rows()).hasSize(84);
        assertThat(scan.dataFiles()).isNotEmpty().allMatch(path -> path.endsWith(".parquet"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "v9_cow_trips WHERE uuid = 'trip-01500'",
                "v9_cow_trips WHERE seats >= 10",
                "v9_mor_event_time",
                "v8_mor_no_metadata"
            })
    void warmQueryAsksOnlyWhetherTheTableChanged(String from) {
        trace("SELECT * FROM " + from);

        QueryTrace warm = trace("SELECT * FROM " + from);

        assertThat(warm.operations())
                .filteredOn(operation -> !operation.data())
                .containsExactlyInAnyOrder(
                        new FileOperation("newStream", ".hoodie/hoodie.properties"),
                        new FileOperation("listFiles", ".hoodie/timeline"));
        assertThat(warm.listedFolders()).containsExactly(".hoodie/timeline");
        assertThat(warm.count("read.logBytesMerged")).isZero();
    }

    @Test
    void flushMakesTheNextQueryColdAgain() {
        QueryTrace cold = trace("SELECT * FROM v9_mor_event_time");

        flushCaches();
        QueryTrace again = trace("SELECT * FROM v9_mor_event_time");

        assertThat(again.operations()).hasSameElementsAs(cold.operations());
        assertThat(again.count("read.logBytesMerged")).isPositive().isEqualTo(cold.count("read.logBytesMerged"));
    }

    @Test
    void userWithOtherCredentialsGetsNothingFromTheCache() {
        QueryTrace cold = trace("SELECT * FROM v9_mor_event_time");

        QueryTrace other = trace(
                session()
                        .setIdentity(Identity.forUser("other")
                                .withExtraCredentials(Map.of("token", "own"))
                                .build()),
                "SELECT * FROM v9_mor_event_time");

        assertThat(other.operations()).hasSameElementsAs(cold.operations());
    }

    private static Set<String> paths(QueryTrace trace) {
        return trace.rows().stream()
                .map(row -> QueryTrace.belowTable((String) row.getField(0)))
                .collect(toImmutableSet());
    }

    private static Session.SessionBuilder session() {
        return TestLake.session().setCatalog(CATALOG);
    }

    private static Session.SessionBuilder only(Index... enabled) {
        Session.SessionBuilder session = session();
        for (Index index : Index.values()) {
            session.setCatalogSessionProperty(
                    CATALOG,
                    index.label() + "_enabled",
                    Boolean.toString(List.of(enabled).contains(index)));
        }
        return session;
    }

    private static QueryTrace trace(String sql) {
        return trace(session(), sql);
    }

    private static QueryTrace trace(Session.SessionBuilder session, String sql) {
        return QueryTrace.of(LAKE.runner(), session.build(), sql);
    }
}
